//! Writes the lists of what is served, and the status resource.

use serde_json::{Value, json};

use crate::catalog::{Catalog, STATUS_URI, Served};
use crate::loader::Tool;
use crate::tool::{Caller, Revision, mark_uncacheable, stamp_result};

pub fn list(method: &str, catalog: &Catalog, revision: Revision, caller: Option<&Caller>) -> String {
    let resources = |is_template| {
        let wanted = catalog.resources.all().filter(move |served| served.item.is_template == is_template);
        wanted.filter(|served| served.component.is_visible_to(caller)).map(|served| served.item.definition.clone())
    };
    let (key, items): (_, Value) = match method {
        "tools/list" => return result("tools", &definitions(catalog.visible_tools(caller), revision), revision),
        "prompts/list" => {
            let prompts = catalog.prompts.iter().filter(|(_, served)| served.component.is_visible_to(caller));
            let named = prompts.map(|(name, served)| {
                let mut definition = served.item.definition.clone();
                definition["name"] = name.as_str().into();
                definition
            });
            ("prompts", named.collect())
        }
        "resources/list" => {
            let description = "Which components are served, why any failed to load, and the latest changes.";
            let status = json!({ "uri": STATUS_URI, "name": "status", "description": description, "mimeType": "application/json" });
            ("resources", resources(false).chain([status]).collect())
        }
        _ => ("resourceTemplates", resources(true).collect()),
    };
    result(key, &items.to_string(), revision)
}

/// A JSON array, joined from text that was written at load.
pub fn definitions<'a>(tools: impl Iterator<Item = (&'a String, &'a Served<Tool>)>, revision: Revision) -> String {
    let mut json = String::from("[");
    for (name, served) in tools {
        if json.len() > 1 {
            json.push(',');
        }
        served.item.write_definition(name, revision, &mut json);
    }
    json + "]"
}

/// A result that clients could cache, whose member `key` is the JSON text `items`.
pub fn result(key: &str, items: &str, revision: Revision) -> String {
    let mut rest = json!({});
    mark_uncacheable(&mut rest, revision);
    stamp_result(&mut rest, revision);
    let separator = if revision.is_stateless() { "," } else { "" };
    format!(r#"{{"{key}":{items}{separator}{}"#, &rest.to_string()[1..])
}

pub fn status(catalog: &Catalog, revision: Revision, caller: Option<&Caller>) -> String {
    let text = format!("{:#}", catalog.status(caller));
    result(
        "contents",
        &json!([{ "uri": STATUS_URI, "mimeType": "application/json", "text": text }]).to_string(),
        revision,
    )
}
