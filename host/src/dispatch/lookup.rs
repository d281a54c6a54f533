//! Finds the component that serves a target.

use std::sync::Arc;

use serde_json::Value;

use super::{CallError, Dispatcher, Target};
use crate::catalog::{Catalog, Progress, Served};
use crate::loader::{Component, Prompt, Tool};
use crate::tool::text::shortened;
use crate::tool::{Caller, Object};

pub struct Found {
    pub component: Arc<Component>,
    pub item: Item,
}

pub enum Item {
    Tool(Arc<Tool>),
    Prompt(Arc<Prompt>),
    /// The template that matched, and its variables.
    Resource(Option<(String, Object)>),
    /// The request, naming a prompt as its component does.
    Completion(String),
}

impl Dispatcher {
    /// What is loaded is called at once. Only a name that is not known yet waits for the first scan.
    pub(super) async fn look_up(&self, target: &Target, caller: Option<&Caller>) -> Result<Found, CallError> {
        let mut catalog = self.catalogs.current();
        loop {
            match find(&catalog, target, caller) {
                Ok(found) if found.component.is_superseded() => {}
                Err(_) if catalog.progress == Progress::Scanning => {}
                answer => return answer,
            }
            let seen = catalog.version;
            drop(catalog);
            catalog = self.catalogs.first(|next| next.version > seen).await;
        }
    }
}

fn find(catalog: &Catalog, target: &Target, caller: Option<&Caller>) -> Result<Found, CallError> {
    fn found<T>(served: &Served<T>, item: Item) -> Found {
        Found { component: served.component.clone(), item }
    }
    let prompt = |name: &str| {
        let served = catalog.prompts.get(name).filter(|served| served.component.is_visible_to(caller));
        served.ok_or_else(|| {
            CallError::Invalid(format!("Unknown prompt `{}`; list the prompts again.", shortened(name, 200)))
        })
    };
    match target {
        Target::Tool { name, .. } => {
            let served = catalog.tools.get(name).filter(|served| served.component.is_visible_to(caller));
            served
                .map(|served| found(served, Item::Tool(served.item.clone())))
                .ok_or_else(|| unknown_tool(catalog, name, caller))
        }
        Target::Prompt { name, .. } => prompt(name).map(|served| found(served, Item::Prompt(served.item.clone()))),
        Target::Resource { uri } => {
            let matched = catalog.resources.find(uri).map_err(|reason| {
                tracing::warn!(uri = &*shortened(uri, 200), reason, "a resource is not served");
                // The reason names components that this caller may not be meant to know of.
                no_resource(uri, if caller.is_some() { "the server's log says why" } else { &reason })
            })?;
            let matched = matched.filter(|matched| matched.served.component.is_visible_to(caller));
            let matched = matched.ok_or_else(|| no_resource(uri, "list the resources and their templates"))?;
            let template = matched.variables.map(|variables| (matched.served.item.uri.clone(), variables));
            Ok(found(matched.served, Item::Resource(template)))
        }
        Target::Completion { request } => {
            let reference = &request["ref"];
            if let (Some("ref/prompt"), Some(name)) = (reference["type"].as_str(), reference["name"].as_str()) {
                let (served, mut request) = (prompt(name)?, request.clone());
                request["ref"]["name"] = Value::from(served.item.declared_name.as_str());
                return Ok(found(served, Item::Completion(request.to_string())));
            }
            let mut resources = catalog.resources.all().filter(|served| served.component.is_visible_to(caller));
            let served = resources.find(|served| reference["uri"] == served.item.uri.as_str());
            let unknown = || CallError::Invalid("`ref` names no prompt or resource template; list them again.".into());
            served.map(|served| found(served, Item::Completion(request.to_string()))).ok_or_else(unknown)
        }
    }
}

pub fn no_resource(uri: &str, advice: &str) -> CallError {
    let uri = shortened(uri, 2000).into_owned();
    CallError::NoResource { reason: format!("Resource not found: {uri}; {advice}."), uri }
}

fn unknown_tool(catalog: &Catalog, name: &str, caller: Option<&Caller>) -> CallError {
    let advice = match catalog.similar_tools(name, caller) {
        _ if catalog.progress < Progress::Scanned => {
            "some components are still compiling, so try again soon.".to_owned()
        }
        similar if similar.is_empty() => "list the tools again.".to_owned(),
        similar => format!("did you mean `{}`?", similar.join("` or `")),
    };
    CallError::Invalid(format!("Unknown tool `{}`; {advice}", shortened(name, 200)))
}
