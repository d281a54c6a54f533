//! The catalog as people read it, for `list`, `doctor` and the status resource.

use serde::Serialize;
use serde_json::Value;

use super::{Catalog, Entry};
use crate::tool::{Caller, Need, Revision};

#[derive(Debug, Serialize)]
pub struct Report {
    pub version: u64,
    pub tools: Vec<ToolReport>,
    pub components: Vec<ComponentReport>,
    pub problems: Vec<String>,
    pub changes: Vec<Change>,
}

#[derive(Debug, Serialize)]
pub struct ToolReport {
    pub name: String,
    pub component: String,
    /// What the definition costs in a model's context.
    pub characters: usize,
    pub warnings: Vec<String>,
    pub definition: Value,
}

#[derive(Debug, Serialize)]
pub struct ComponentReport {
    pub name: String,
    pub file: String,
    /// `serving`, `failed`, `loading`, or `stale` when an older version serves because the newest failed.
    pub state: &'static str,
    pub error: Option<String>,
    pub warnings: Vec<String>,
    pub digest: Option<String>,
    pub tools: usize,
    pub needs: Vec<Need>,
    pub unmet: Vec<Need>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Change {
    pub time: jiff::Timestamp,
    pub file: String,
    /// `loaded`, `reloaded`, `regranted`, `failed` or `removed`.
    pub outcome: &'static str,
    pub tools: usize,
    pub milliseconds: f64,
}

impl Catalog {
    pub fn report(&self) -> Report {
        let tools = self.tools.iter().map(|(name, served)| {
            let mut json = String::new();
            served.item.write_definition(name, Revision::ALL[0], &mut json);
            ToolReport {
                name: name.clone(),
                component: served.component.name().to_string(),
                characters: json.chars().count(),
                warnings: served.item.warnings.clone(),
                definition: serde_json::from_str(&json).unwrap_or_default(),
            }
        });
        Report {
            version: self.version,
            tools: tools.collect(),
            components: self.entries.iter().map(ComponentReport::from).collect(),
            problems: self.problems.clone(),
            changes: self.changes.iter().cloned().collect(),
        }
    }

    /// The [`ComponentReport::state`] of each component.
    pub fn states(&self) -> impl Iterator<Item = &'static str> {
        self.entries.iter().map(Entry::state)
    }

    /// An authenticated caller learns only of the components that it may use.
    pub fn status(&self, caller: Option<&Caller>) -> Value {
        let is_visible =
            |entry: &&Entry| caller.is_none() || entry.component.as_ref().is_some_and(|it| it.is_visible_to(caller));
        let components: Vec<_> = self.entries.iter().filter(is_visible).map(ComponentReport::from).collect();
        let is_shown =
            |change: &&Change| caller.is_none() || components.iter().any(|component| component.file == change.file);
        let changes: Vec<_> = self.changes.iter().filter(is_shown).collect();
        let problems = if caller.is_none() { &self.problems[..] } else { &[] };
        serde_json::json!({ "version": self.version, "components": components, "problems": problems, "changes": changes })
    }
}

impl Entry {
    fn state(&self) -> &'static str {
        match (&self.component, &self.error) {
            (Some(_), None) => "serving",
            (Some(_), Some(_)) => "stale",
            (None, Some(_)) => "failed",
            (None, None) => "loading",
        }
    }
}

impl From<&Entry> for ComponentReport {
    fn from(entry: &Entry) -> Self {
        let component = entry.component.as_deref();
        let warnings = component.into_iter().flat_map(|component| {
            let refusals =
                component.settings.refused.iter().map(|(_, reason)| format!("a grant is not in force: {reason}"));
            component.warnings.iter().cloned().chain(refusals)
        });
        Self {
            name: entry.name.to_string(),
            file: entry.file.to_string(),
            state: entry.state(),
            error: entry.error.as_deref().map(str::to_owned),
            warnings: warnings.collect(),
            digest: component.map(|component| format!("sha256:{}", component.code.digest)),
            tools: component.map_or(0, |component| component.tools.len()),
            needs: component.map(|component| component.needs.clone()).unwrap_or_default(),
            unmet: component.into_iter().flat_map(|component| component.unmet_needs().cloned()).collect(),
        }
    }
}
