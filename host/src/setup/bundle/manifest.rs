//! Writes a bundle's manifest.json, in version 0.3 of the MCPB format.

use serde_json::{Value, json};

use super::contents::{Contents, TOOLS};
use super::settings::UserSettings;
use crate::catalog::{Report, ToolReport};
use crate::tool::legal_name;

/// What the person who installs the bundle is told about it.
#[derive(Debug)]
pub struct About {
    pub name: String,
    pub version: String,
    pub author: String,
    pub description: Option<String>,
}

impl About {
    /// The same in every version, so that an upgrade finds the stores.
    pub fn profile(&self) -> String {
        legal_name(&format!("bundle-{}", self.name))
    }
}

pub fn manifest(about: &About, report: &Report, contents: &Contents, settings: &UserSettings) -> Value {
    let components: Vec<_> = report.components.iter().map(|component| component.name.as_str()).collect();
    let mut description = about.description.clone().unwrap_or(format!("Sandboxed tools: {}.", components.join(", ")));
    // The short description is the one text that is sure to be shown before installing.
    if !settings.hosts.is_empty() {
        description += &format!(" Connects to {}.", Vec::from_iter(settings.hosts.iter().cloned()).join(", "));
    }
    let access: String = settings.access.iter().map(|line| format!("\n- {}", escape_markdown(line))).collect();
    let reach = if access.is_empty() { "no files, hosts or variables." } else { "only this:\n" };
    let long_description =
        format!("{}\n\nThe tools run in a sandbox, and reach {reach}{access}", escape_markdown(&description));

    let folder = ["--dir".to_owned(), format!("${{__dirname}}/{TOOLS}"), "--profile".to_owned(), about.profile()];
    let describe = |tool: &ToolReport| {
        let text = tool.definition["description"].as_str().and_then(|text| text.lines().next());
        json!({ "name": tool.name, "description": text.unwrap_or_default() })
    };
    json!({
        "manifest_version": "0.3",
        "name": legal_name(&about.name),
        "display_name": about.name,
        "version": about.version,
        "description": description,
        "long_description": long_description,
        "author": { "name": about.author },
        "server": {
            "type": "binary",
            "entry_point": contents.entry_point,
            "mcp_config": {
                "command": format!("${{__dirname}}/{}", contents.entry_point),
                "args": ([&folder[..], &settings.arguments].concat()),
                "env": settings.env,
            },
        },
        "tools": report.tools.iter().map(describe).collect::<Vec<_>>(),
        // Components may bring prompts, which are not listed here.
        "prompts_generated": true,
        "compatibility": { "platforms": [contents.platform] },
        "user_config": settings.fields,
    })
}

/// A component's text must not hide the lines after it, and `*.example.com` must keep its star.
fn escape_markdown(text: &str) -> String {
    text.chars().flat_map(|c| r"\`*_[]<>~&".contains(c).then_some('\\').into_iter().chain([c])).collect()
}
