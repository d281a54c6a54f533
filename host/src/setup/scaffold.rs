//! Starts a tool from a template.

use std::io;
use std::path::{Path, PathBuf};

use super::build::{self, BuildError, Language, Project};
use super::files::replace_file;
use super::{embedded, share};

#[derive(Debug, thiserror::Error)]
pub enum ScaffoldError {
    #[error("the name {0:?} must start with a letter, and have at most 64 letters, digits, `-` or `_`")]
    BadName(String),
    #[error("{0:?} already has that name; choose another")]
    Taken(PathBuf),
    #[error(transparent)]
    Build(#[from] BuildError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Writes a script into `folder`, or a compiled language's project into a subfolder.
pub fn create(folder: &Path, name: &str, language: Language) -> Result<Project, ScaffoldError> {
    if crate::tool::legal_name(name) != name || !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        return Err(ScaffoldError::BadName(name.into()));
    }
    let subfolder = Some(folder.join(name)).filter(|path| path.exists());
    if let Some(taken) = subfolder.or_else(|| share::file_named(folder, name)) {
        return Err(ScaffoldError::Taken(taken));
    }
    let template = match language {
        Language::Python => "guest-sdk/python/template.py",
        Language::JavaScript => "guest-sdk/js/template.js",
        Language::TypeScript => "guest-sdk/js/template.ts",
        Language::Rust => "templates/rust/",
        Language::Go => "templates/go/",
        Language::C => "templates/c/",
        Language::Zig => "templates/zig/",
    };
    let path = folder.join(name).with_extension(language.script_extension().unwrap_or_default());
    for (file, contents) in embedded::files(&[template]) {
        match &file[template.len()..] {
            "" => replace_file(&path, contents)?,
            file => {
                // The suffix keeps a package called `time` or `serde` apart from the library of that name.
                let text = String::from_utf8_lossy(contents).replace("{name}", &format!("{name}-tool"));
                replace_file(&path.join(file), text.as_bytes())?;
            }
        }
    }
    match language {
        Language::Rust => replace_file(&path.join(".gitignore"), b"/target\n")?,
        // The types of the API, for editors.
        Language::JavaScript | Language::TypeScript => {
            let mut types = embedded::files(&["guest-sdk/js/_mcp-wasm.d.ts"]);
            types.try_for_each(|(_, contents)| replace_file(&folder.join("_mcp-wasm.d.ts"), contents))?;
        }
        _ => {}
    }
    let project = Project::at(&path)?;
    build::prepare(&project)?;
    Ok(project)
}
