//! An immutable snapshot of what is served, and of what failed to load.

mod names;
mod report;
mod resources;
mod search;
mod uri_template;

use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;

pub use report::{Change, ComponentReport, Report, ToolReport};
pub use resources::{Match, Resources, STATUS_URI};

use crate::loader::{Component, Prompt, Tool};
use crate::tool::Caller;
use search::SearchIndex;

/// Something that is served, and the component that serves it.
pub struct Served<T> {
    pub component: Arc<Component>,
    pub item: Arc<T>,
}

impl<T> Clone for Served<T> {
    fn clone(&self) -> Self {
        Self { component: self.component.clone(), item: self.item.clone() }
    }
}

/// One name in the tools folder. It has both a component and an error when its newest version failed to load.
#[derive(Clone)]
pub struct Entry {
    pub name: Arc<str>,
    pub file: Arc<str>,
    pub component: Option<Arc<Component>>,
    pub error: Option<Arc<str>>,
}

/// For each list, how often it has changed since clients could first see it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Lists {
    pub tools: u64,
    pub prompts: u64,
    pub resources: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    #[default]
    Scanning,
    /// The first scan is taking so long that lists no longer wait for it.
    Overdue,
    Scanned,
}

#[derive(Default)]
pub struct Catalog {
    pub version: u64,
    pub progress: Progress,
    /// By published name, in that order.
    pub tools: IndexMap<String, Served<Tool>>,
    pub prompts: IndexMap<String, Served<Prompt>>,
    pub resources: Resources,
    pub list_changes: Lists,
    /// With the folder, the configuration or several components at once.
    pub problems: Vec<String>,
    /// How often each outcome of a [`Change`] has happened since the start.
    pub change_counts: HashMap<&'static str, u64>,
    entries: Vec<Entry>,
    changes: VecDeque<Change>,
    fingerprints: Lists,
    index: OnceLock<SearchIndex>,
}

impl Catalog {
    pub fn next(
        &self,
        entries: Vec<Entry>,
        mut problems: Vec<String>,
        changes: VecDeque<Change>,
        progress: Progress,
    ) -> Self {
        let components: Vec<_> = entries.iter().filter_map(|entry| entry.component.as_ref()).collect();
        let tools = names::publish(served(&components, |component| &component.tools), |tool| &tool.name, &mut problems);
        let prompts =
            names::publish(served(&components, |component| &component.prompts), |prompt| &prompt.name, &mut problems);
        let resources = Resources::new(served(&components, |component| &component.resources), &mut problems);
        let fingerprints = Lists {
            tools: fingerprint(tools.iter(), |tool| tool.fingerprint),
            prompts: fingerprint(prompts.iter(), |prompt| prompt.definition.to_string()),
            resources: fingerprint(resources.all().map(|served| (&served.item.uri, served)), |item| {
                item.definition.to_string()
            }),
        };
        // No list is sent during the first scan, so nothing that it finds is a change.
        let changed = |list: fn(&Lists) -> u64| {
            list(&self.list_changes)
                + u64::from(self.progress > Progress::Scanning && list(&self.fingerprints) != list(&fingerprints))
        };
        let list_changes = Lists {
            tools: changed(|lists| lists.tools),
            prompts: changed(|lists| lists.prompts),
            resources: changed(|lists| lists.resources),
        };
        let (version, index, change_counts) = (self.version + 1, OnceLock::new(), HashMap::new());
        Self {
            version,
            progress,
            tools,
            prompts,
            resources,
            list_changes,
            problems,
            change_counts,
            entries,
            changes,
            fingerprints,
            index,
        }
    }

    pub fn components(&self) -> impl Iterator<Item = &Arc<Component>> {
        self.entries.iter().filter_map(|entry| entry.component.as_ref())
    }

    pub fn visible_tools<'a>(
        &'a self,
        caller: Option<&'a Caller>,
    ) -> impl Iterator<Item = (&'a String, &'a Served<Tool>)> {
        self.tools.iter().filter(move |(_, served)| served.component.is_visible_to(caller))
    }

    /// The best matches first.
    pub fn search<'a>(
        &'a self,
        query: &str,
        caller: Option<&'a Caller>,
    ) -> impl Iterator<Item = (&'a String, &'a Served<Tool>)> {
        let build =
            || SearchIndex::new(self.tools.iter().map(|(name, served)| (name.as_str(), served.item.description())));
        let found = self.index.get_or_init(build).search(query, self.tools.len());
        let found = found.into_iter().filter_map(|position| self.tools.get_index(position));
        found.filter(move |(_, served)| served.component.is_visible_to(caller))
    }

    /// Names that a model may have meant by one that is not served.
    pub fn similar_tools(&self, name: &str, caller: Option<&Caller>) -> Vec<String> {
        let is_similar = |(published, served): &(&String, &Served<Tool>)| {
            served.item.name == name
                || served.item.declared_name == name
                || (name.len() <= 64 && strsim::jaro(published, name) > 0.85)
        };
        self.visible_tools(caller).filter(is_similar).take(5).map(|(published, _)| published.clone()).collect()
    }
}

fn served<T>(components: &[&Arc<Component>], items: impl Fn(&Component) -> &Vec<Arc<T>>) -> Vec<Served<T>> {
    let mut all = Vec::new();
    for &component in components {
        all.extend(items(component).iter().map(|item| Served { component: component.clone(), item: item.clone() }));
    }
    all
}

fn fingerprint<'a, T: 'a, H: Hash>(
    list: impl Iterator<Item = (&'a String, &'a Served<T>)>,
    content: impl Fn(&T) -> H,
) -> u64 {
    let mut hasher = DefaultHasher::new();
    for (name, served) in list {
        (name, content(&served.item), &served.component.settings.scopes).hash(&mut hasher);
    }
    hasher.finish()
}
