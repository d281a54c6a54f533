//! Turns the components' needs into a bundle's user settings, and into the flags that pass the answers on.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::PackError;
use crate::catalog::Report;
use crate::setup::grants::{EditError, Grant, needs};
use crate::tool::{Need, NeedKind, Object, legal_name};

#[derive(Debug, Default)]
pub struct UserSettings {
    /// The manifest's `user_config`.
    pub fields: Object,
    pub arguments: Vec<String>,
    pub env: Object,
    /// The hosts that are granted by installing.
    pub hosts: BTreeSet<String>,
    /// A sentence for each need.
    pub access: Vec<String>,
    pub notes: Vec<String>,
}

impl UserSettings {
    pub fn for_needs(report: &Report) -> Result<Self, PackError> {
        let mut settings = Self::default();
        for component in &report.components {
            for need in &component.needs {
                let bad_need = |reason| PackError::BadNeed { component: component.name.clone(), reason };
                settings.add(&component.name, need).map_err(bad_need)?;
            }
        }
        Ok(settings)
    }

    fn add(&mut self, component: &str, need: &Need) -> Result<(), String> {
        // These words become arguments, where they must not pass for a flag or for one of the bundle's variables.
        let mut words = [component].into_iter().chain(need.value.as_deref());
        if let Some(word) = words.find(|word| word.starts_with('-') || word.contains("${")) {
            return Err(format!("{word:?} may not start with `-` or hold `${{`"));
        }
        let declared = need.value.as_deref().map(|value| needs::as_declared(need.kind, value)).transpose();
        let wish = format!("{component} asks {}", needs::describe(need));
        let reason = format!("{wish}: {:?}", need.reason);
        let (kind, value) = match (need.kind, declared.map_err(|error| error.to_string())?) {
            (_, Some(Grant::Net(host))) => {
                self.hosts.insert(if host.to_string() == "*" {
                    "any public host".to_owned()
                } else {
                    host.to_string()
                });
                ("net", host.to_string())
            }
            (NeedKind::Net, None) => {
                let field = json!({ "type": "string", "title": format!("Host for {component}"), "required": false });
                ("net", self.field(&format!("{component}_net"), field, &reason))
            }
            (NeedKind::Read | NeedKind::Write, _) => {
                let verb = if need.kind == NeedKind::Write { "change" } else { "read" };
                let title = format!("Folder that {component} may {verb}");
                let mut field = json!({ "type": "directory", "title": title, "required": true });
                match &need.value {
                    Some(path) => field["default"] = json!(path),
                    None => field["multiple"] = json!(true),
                }
                (need.kind.as_str(), self.field(&format!("{component}_{}", need.kind.as_str()), field, &reason))
            }
            (_, Some(Grant::Env(variable))) => {
                self.variable(&variable, need.kind == NeedKind::Secret, &reason);
                ("env", variable)
            }
            _ => return Err(EditError::UnknownNeed.to_string()),
        };
        self.arguments.extend(["--allow".to_owned(), component.to_owned(), kind.to_owned(), value]);
        self.access.push(reason);
        Ok(())
    }

    /// The server has one environment, so components that name the same variable share its setting.
    fn variable(&mut self, name: &str, is_secret: bool, reason: &str) {
        if self.env.contains_key(name) {
            let field =
                self.fields.values_mut().find(|field| field["title"] == name).expect("each variable has a field");
            field["description"] = json!(format!("{} {reason}", field["description"].as_str().unwrap_or_default()));
            field["sensitive"] = json!(is_secret || field["sensitive"] == true);
            self.notes.push(format!("several components ask for {name}, and all of them will see the one value"));
            return;
        }
        let field = json!({ "type": "string", "title": name, "required": true, "sensitive": is_secret });
        let placeholder = self.field(name, field, reason);
        self.env.insert(name.to_owned(), placeholder.into());
    }

    /// Adds a setting and gives its placeholder. Its key depends on little, since an upgrade keeps answers by key.
    fn field(&mut self, name: &str, mut field: Value, description: &str) -> String {
        let plain = legal_name(name).to_lowercase().replace('-', "_");
        let mut keys = [plain.clone()].into_iter().chain((2..).map(|number| format!("{plain}_{number}")));
        let key = keys.find(|key| !self.fields.contains_key(key)).expect("there are only so many fields");
        field["description"] = json!(description);
        self.fields.insert(key.clone(), field);
        format!("${{user_config.{key}}}")
    }
}
