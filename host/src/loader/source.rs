//! Finds the files of a tools folder that are served, and tells cheaply when one may have changed.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::LoadError;
use crate::config::{Home, Size};
use crate::tool::text::without_bom;

pub const LIBRARY_FOLDER: &str = "_lib";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Language {
    Python,
    /// TypeScript too.
    JavaScript,
}

impl Language {
    pub const ALL: [Self; 2] = [Self::Python, Self::JavaScript];

    /// As `setup` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Python => "python",
            Self::JavaScript => "js",
        }
    }

    pub fn of(file: &str) -> Option<Self> {
        let file = file.to_lowercase();
        match file.rsplit_once('.')?.1 {
            "py" => Some(Self::Python),
            "js" | "ts" if !file.ends_with(".d.ts") => Some(Self::JavaScript),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Source {
    pub path: PathBuf,
    pub file: String,
    /// The component's name: the file's stem.
    pub name: String,
    /// Nothing for WebAssembly.
    pub language: Option<Language>,
    pub bytes: u64,
    pub is_symlink: bool,
    /// Changes when the file, or one that it is loaded with, does.
    pub stamp: u64,
    /// The `NAME.toml` beside it.
    pub(super) descriptions: Option<PathBuf>,
}

impl Source {
    pub(super) fn at(path: PathBuf) -> Option<Self> {
        let file = path.file_name()?.to_string_lossy().into_owned();
        let (name, extension) = file.rsplit_once('.')?;
        let language = Language::of(&file);
        if language.is_none() && !extension.eq_ignore_ascii_case("wasm") {
            return None;
        }
        let (stamp, bytes) = stamp_and_size(&path);
        Some(Self { name: name.to_owned(), language, bytes, is_symlink: false, stamp, descriptions: None, file, path })
    }
}

/// The servable files by lower-case name. More than one under a name is an error for the caller to report.
pub fn list_sources(dir: &Path, home: &Home) -> io::Result<BTreeMap<String, Vec<Source>>> {
    let (mut sources, mut descriptions, mut helpers) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
    for entry in std::fs::read_dir(dir)? {
        let entry = entry?;
        let (path, file) = (entry.path(), entry.file_name().to_string_lossy().to_lowercase());
        if file.starts_with('_') && (file == LIBRARY_FOLDER || Language::of(&file).is_some()) {
            helpers.insert(file, tree_stamp(&path));
        } else if file.starts_with(['.', '_']) {
        } else if let Some(name) = file.strip_suffix(".toml") {
            descriptions.insert(name.to_owned(), path);
        } else if let Some(source) = Source::at(path) {
            sources.push(Source { is_symlink: entry.file_type().is_ok_and(|kind| kind.is_symlink()), ..source });
        }
    }
    sources.sort_by(|a, b| a.file.cmp(&b.file));
    let mut surroundings = [None, None];
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for mut source in sources {
        let name = source.name.to_lowercase();
        source.descriptions = descriptions.get(&name).cloned();
        let companions = match source.language {
            Some(language) => *surroundings[language as usize]
                .get_or_insert_with(|| hash((&helpers, home.find_interpreter(language.name()).as_deref().map(stamp)))),
            None => source.descriptions.as_deref().map(stamp).unwrap_or_default(),
        };
        source.stamp = hash((source.stamp, companions));
        by_name.entry(name).or_default().push(source);
    }
    Ok(by_name)
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn stamp_and_size(path: &Path) -> (u64, u64) {
    let Ok(metadata) = std::fs::metadata(path) else { return (0, 0) };
    // These move even when a tool keeps the size and the modification time.
    #[cfg(unix)]
    let identity = {
        use std::os::unix::fs::MetadataExt;
        (metadata.dev(), metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let identity = metadata.created().ok();
    (hash((metadata.len(), metadata.modified().ok(), identity)), metadata.len())
}

pub(super) fn stamp(path: &Path) -> u64 {
    stamp_and_size(path).0
}

/// For a folder, its entries count too. Going deeper would make each idle rescan walk every package.
pub(super) fn tree_stamp(path: &Path) -> u64 {
    let entries = std::fs::read_dir(path).into_iter().flatten().flatten();
    entries.fold(stamp(path), |sum, entry| sum.wrapping_add(stamp(&entry.path())))
}

/// Refuses what is not a regular file before opening it, since opening a FIFO would wait for good.
pub(super) fn read_bytes(path: &Path, limit: Size) -> Result<Vec<u8>, LoadError> {
    let unreadable = |error: io::Error| LoadError::Unreadable(path.into(), error.into());
    let metadata = std::fs::metadata(path).map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(LoadError::NotAFile(path.into()));
    }
    if metadata.len() > limit.0 as u64 {
        return Err(LoadError::TooLarge(path.into(), limit));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    std::fs::File::open(path).and_then(|file| file.take(limit.0 as u64).read_to_end(&mut bytes)).map_err(unreadable)?;
    Ok(bytes)
}

pub(super) fn read_text(path: &Path) -> Result<String, LoadError> {
    let text = String::from_utf8(read_bytes(path, Size::mib(8))?).map_err(|_| LoadError::NotText(path.into()))?;
    Ok(without_bom(&text).to_owned())
}
