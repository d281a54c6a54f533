//! Finds what keeps tools from working, and how to fix it.

mod clients;
mod folder;
mod leftovers;

use std::path::Path;

pub use clients::ClientCheck;
pub use folder::check_folder;
pub use leftovers::find_leftovers;

use crate::config::{Home, Size, disk};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Fine,
    /// May be what the person wants.
    Warning,
    Problem,
}

#[derive(Debug)]
pub struct Finding {
    pub severity: Severity,
    pub text: String,
    /// Nothing where the text is an error that names its own next step.
    pub fix: Option<String>,
}

impl Severity {
    fn says(self, text: impl ToString) -> Finding {
        Finding { severity: self, text: text.to_string(), fix: None }
    }
}

impl Finding {
    fn fix(self, fix: impl Into<Option<String>>) -> Self {
        Self { fix: fix.into(), ..self }
    }
}

/// Whether the host can keep its compiled code and its data.
pub fn check_home(home: &Home) -> Vec<Finding> {
    let mut findings = vec![Severity::Fine.says(concat!("mcp-wasm-host ", env!("CARGO_PKG_VERSION")))];
    for (what, path) in [("cache", &home.cache), ("data folder", &home.data)] {
        findings.push(match disk::create_private_dir(path).and_then(|()| tempfile::tempfile_in(path)) {
            Ok(_) => Severity::Fine.says(format!("the {what} is {} ({})", path.display(), size_of_tree(path))),
            Err(error) => Severity::Problem
                .says(format!("cannot write to the {what}, {}: {error}", path.display()))
                .fix("make it a folder that you own, or set MCP_WASM_HOST_HOME to another place".to_owned()),
        });
    }
    findings
}

fn size_of_tree(path: &Path) -> Size {
    let files = walkdir::WalkDir::new(path).into_iter().filter_map(|entry| entry.ok()?.metadata().ok());
    Size(files.filter(|file| file.is_file()).map(|file| file.len() as usize).sum())
}
