//! Recognizes a tool's source, and lists its files.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};

use super::BuildError;
use crate::setup::files::naming;
use crate::setup::share::file_named;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Rust,
    Python,
    JavaScript,
    TypeScript,
    Go,
    C,
    Zig,
}

impl Language {
    /// The extension of a language whose source files the host serves as they are.
    pub fn script_extension(self) -> Option<&'static str> {
        match self {
            Self::Python => Some("py"),
            Self::JavaScript => Some("js"),
            Self::TypeScript => Some("ts"),
            Self::Rust | Self::Go | Self::C | Self::Zig => None,
        }
    }

    fn of_file(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "py" => Some(Self::Python),
            "js" => Some(Self::JavaScript),
            "ts" => Some(Self::TypeScript),
            "c" => Some(Self::C),
            "zig" => Some(Self::Zig),
            _ => None,
        }
    }

    fn of_folder(path: &Path) -> Option<Self> {
        let markers = [("Cargo.toml", Self::Rust), ("go.mod", Self::Go), ("main.zig", Self::Zig)];
        let marked = markers.into_iter().find(|(file, _)| path.join(file).is_file()).map(|(_, language)| language);
        let mut files = std::fs::read_dir(path).ok()?.flatten();
        marked.or_else(|| files.any(|file| Self::of_file(&file.path()) == Some(Self::C)).then_some(Self::C))
    }
}

/// The source of one component: a folder, or a single file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Project {
    /// Absolute.
    pub path: PathBuf,
    pub name: String,
    pub language: Language,
}

impl Project {
    pub fn at(given: &Path) -> Result<Self, BuildError> {
        let path = dunce::canonicalize(given).map_err(|_| BuildError::Missing(given.into()))?;
        // A link is known by its own name; `.` has none.
        let named = if given.file_name().is_some() { given } else { &path };
        let (language, name) = match path.is_dir() {
            true => (Language::of_folder(&path), named.file_name()),
            false => (Language::of_file(&path), named.file_stem()),
        };
        let (language, name) = language.zip(name).ok_or_else(|| BuildError::UnknownLanguage(given.into()))?;
        Ok(Self { name: name.to_string_lossy().into_owned(), path, language })
    }

    /// Each of `sources` is a name in the tools folder, or a path. With none, the projects in its subfolders.
    pub fn find(tools: &Path, sources: &[PathBuf]) -> Result<Vec<Self>, BuildError> {
        let locate = |source: &PathBuf| {
            let is_name = source.file_name() == Some(source.as_os_str());
            let script = || file_named(tools, source.to_str()?).filter(|file| Language::of_file(file).is_some());
            let inside = Some(tools.join(source)).filter(|path| path.exists()).or_else(script).filter(|_| is_name);
            Self::at(inside.as_ref().unwrap_or(source))
        };
        if sources.is_empty() { Ok(Self::all_in(tools)?) } else { sources.iter().map(locate).collect() }
    }

    fn all_in(tools: &Path) -> io::Result<Vec<Self>> {
        let entries = std::fs::read_dir(tools).map_err(naming(tools))?.flatten();
        let visible = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with(['.', '_']));
        let folders = visible.map(|entry| entry.path()).filter(|path| path.is_dir());
        let mut projects: Vec<_> = folders.filter_map(|path| Self::at(&path).ok()).collect();
        projects.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(projects)
    }

    /// Where it goes in a tools folder. A script's build would take the script's name, so it goes in a subfolder.
    pub fn output_in(&self, folder: &Path) -> PathBuf {
        folder.join(if self.is_served_in(folder) { "dist" } else { "" }).join(format!("{}.wasm", self.name))
    }

    /// Whether it is a script of this tools folder, and so needs no build.
    pub fn is_served_in(&self, folder: &Path) -> bool {
        let resolve = |file| dunce::canonicalize(file).ok();
        self.language.script_extension().is_some()
            && file_named(folder, &self.name).and_then(resolve).is_some_and(|file| file == self.path)
    }

    /// The files that a person edits.
    pub fn sources(&self) -> impl Iterator<Item = DirEntry> {
        let is_source = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_output = ["target", "zig-out", "Cargo.lock"].contains(&name.as_ref()) || name.ends_with(".wasm");
            entry.depth() == 0 || !(name.starts_with('.') || name.ends_with('~') || is_output)
        };
        let entries = WalkDir::new(&self.path).follow_links(true).sort_by_file_name().into_iter();
        entries.filter_entry(is_source).flatten().filter(|entry| entry.file_type().is_file())
    }

    /// Differs after any save.
    pub fn fingerprint(&self) -> Vec<(PathBuf, u64, SystemTime)> {
        let stamp = |entry: DirEntry| {
            let metadata = entry.metadata().ok()?;
            Some((entry.into_path(), metadata.len(), metadata.modified().ok()?))
        };
        self.sources().filter_map(stamp).collect()
    }

    pub(super) fn mentions(&self, file: &str, text: &str) -> bool {
        std::fs::read_to_string(self.path.join(file)).is_ok_and(|contents| contents.contains(text))
    }
}
