//! Routes a URI to the component that serves it. One that two components claim is served by neither.

use std::collections::BTreeMap;

use super::Served;
use super::uri_template::UriTemplate;
use crate::loader::Resource;
use crate::tool::Object;

pub const STATUS_URI: &str = "mcp-wasm-host://status";

#[derive(Default)]
pub struct Resources {
    fixed: BTreeMap<String, Served<Resource>>,
    templates: Vec<(UriTemplate, Served<Resource>)>,
}

pub struct Match<'a> {
    pub served: &'a Served<Resource>,
    /// For a template.
    pub variables: Option<Object>,
}

impl Resources {
    pub(super) fn new(all: Vec<Served<Resource>>, problems: &mut Vec<String>) -> Self {
        let mut claims = BTreeMap::<_, Vec<_>>::new();
        for served in all {
            let (uri, component) = (&served.item.uri, served.component.name());
            match served.item.is_template.then(|| UriTemplate::parse(uri)).transpose() {
                _ if uri.to_lowercase().starts_with("mcp-wasm-host:") => {
                    problems
                        .push(format!("the resource {uri} of `{component}` is left out: that scheme is the host's"));
                }
                Ok(template) => {
                    let shape = template.as_ref().map_or_else(|| uri.clone(), UriTemplate::shape);
                    claims.entry(shape).or_default().push((template, served));
                }
                Err(error) => problems.push(format!("the resource {uri} of `{component}` is left out: {error}")),
            }
        }
        let mut resources = Self::default();
        for claimants in claims.into_values() {
            match <[_; 1]>::try_from(claimants) {
                Ok([(Some(template), served)]) => resources.templates.push((template, served)),
                Ok([(None, served)]) => _ = resources.fixed.insert(served.item.uri.clone(), served),
                Err(claimants) => {
                    let names: Vec<_> =
                        claimants.iter().map(|(_, served)| format!("`{}`", served.component.name())).collect();
                    let (uri, names) = (&claimants[0].1.item.uri, names.join(" and "));
                    problems
                        .push(format!("the resource {uri} is not served, since {names} claim it; change all but one"));
                }
            }
        }
        resources.templates.sort_by_key(|(template, _)| std::cmp::Reverse(template.specificity()));
        resources
    }

    pub fn all(&self) -> impl Iterator<Item = &Served<Resource>> {
        self.fixed.values().chain(self.templates.iter().map(|(_, served)| served))
    }

    /// The error names two components that both match, since a more specific claim must not shadow another's.
    pub fn find(&self, uri: &str) -> Result<Option<Match<'_>>, String> {
        let fixed = self.fixed.get(uri).map(|served| Match { served, variables: None });
        let templates = self
            .templates
            .iter()
            .filter_map(|(template, served)| Some(Match { served, variables: Some(template.matches(uri)?) }));
        let mut matches = fixed.into_iter().chain(templates);
        let Some(best) = matches.next() else { return Ok(None) };
        let owner = best.served.component.name();
        match matches.find(|other| other.served.component.name() != owner) {
            Some(other) => {
                Err(format!("`{owner}` and `{}` both claim it, so neither serves it", other.served.component.name()))
            }
            None => Ok(Some(best)),
        }
    }
}
