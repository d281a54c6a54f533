//! Stand-ins for argument names such as `$filter` or `ids[]`, for which Claude's API refuses the whole conversation.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::excerpt;
use super::json::{Document, Kind, Unreadable, span};
use super::keywords::entries;
use super::merge::remark;

const MAX_LENGTH: usize = 64;

/// The published name of each top-level property that needs one, by its declared name.
#[derive(Debug, Default)]
pub struct Aliases(HashMap<String, String>);

pub fn is_legal(name: &str) -> bool {
    (1..=MAX_LENGTH).contains(&name.len()) && name.chars().all(is_legal_character)
}

fn is_legal_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_.-".contains(character)
}

impl Aliases {
    pub fn new(published: &Value) -> Self {
        let names = || entries(published, "properties").map(|(name, _)| name);
        let mut taken: HashSet<_> = names().cloned().collect();
        let mut aliases = HashMap::new();
        let mut number = 1;
        for name in names().filter(|name| !is_legal(name)) {
            let stem: String = name.chars().map(|c| if is_legal_character(c) { c } else { '_' }).collect();
            let stem = Some(stem.trim_matches('_')).filter(|stem| !stem.is_empty()).unwrap_or("argument");
            let stem = &stem[..stem.len().min(MAX_LENGTH - 8)];
            let mut alias = stem.to_owned();
            while !taken.insert(alias.clone()) {
                number += 1;
                alias = format!("{stem}_{number}");
            }
            aliases.insert(name.clone(), alias);
        }
        Self(aliases)
    }

    pub fn publish(&self, root: &mut Value, warnings: &mut Vec<String>) {
        let Some(Value::Object(properties)) = root.get_mut("properties").filter(|_| !self.0.is_empty()) else { return };
        let renamed = std::mem::take(properties).into_iter().map(|(name, mut property)| {
            let (Some(alias), Some(keywords)) = (self.0.get(&name), property.as_object_mut()) else {
                return (name, property);
            };
            let name = excerpt(&name, 100);
            warnings.push(format!("the argument `{name}` is published as `{alias}`, since clients refuse its name"));
            remark(keywords, &format!("Stands for `{name}`."));
            (alias.clone(), property)
        });
        *properties = renamed.collect();
        for name in root.get_mut("required").and_then(Value::as_array_mut).into_iter().flatten() {
            if let Some(alias) = name.as_str().and_then(|name| self.0.get(name)) {
                *name = alias.as_str().into();
            }
        }
    }

    /// The arguments under their declared names.
    pub fn restore<'a>(&self, json: &'a str) -> Result<Cow<'a, str>, Unreadable> {
        if self.0.is_empty() {
            return Ok(Cow::Borrowed(json));
        }
        let Kind::Object(members) = Document::parse(json)?.root.kind else { return Ok(Cow::Borrowed(json)) };
        let declared: HashMap<&str, &str> = self.0.iter().map(|(name, alias)| (&**alias, &**name)).collect();
        let (mut restored, mut copied) = (String::new(), 0);
        for member in &members {
            if let Some(name) = declared.get(&*member.name) {
                let key = span(json, member.key);
                restored += &json[copied..key.start];
                restored += &Value::from(*name).to_string();
                copied = key.end;
            }
        }
        Ok(if copied == 0 { Cow::Borrowed(json) } else { Cow::Owned(restored + &json[copied..]) })
    }
}
