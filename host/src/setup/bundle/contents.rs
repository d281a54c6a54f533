//! Chooses the files of a bundle: only what a server reads, so that sources, notes and `.env` files stay behind.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::PackError;
use crate::config::Folder;
use crate::loader::{LIBRARY_FOLDER, Language, Source};
use crate::setup::survey;
use crate::setup::user_file::cannot;

pub const TOOLS: &str = "tools";

pub struct Contents {
    /// Each file's source, by its name in the bundle.
    pub files: BTreeMap<String, PathBuf>,
    pub entry_point: String,
    /// As Node names it.
    pub platform: &'static str,
}

impl Contents {
    pub fn gather(folder: &Folder, host: &Path) -> Result<Self, PackError> {
        let platform = platform_of(host)?;
        let entry_point = format!("server/mcp-wasm-host{}", if platform == "win32" { ".exe" } else { "" });
        let mut files = BTreeMap::from([(entry_point.clone(), host.to_owned())]);

        let sources = survey::sources(folder)?;
        let languages: Vec<_> = sources.iter().filter_map(|source| source.language).collect();
        for language in languages.iter().map(|language| language.name()) {
            let interpreter = folder.home.find_interpreter(language).unwrap_or(folder.home.interpreter_file(language));
            files.insert(format!("server/interpreters/{language}.wasm"), interpreter);
        }
        for file in files_in(&folder.dir, 1).map_err(cannot("read", &folder.dir))? {
            let name = name_of(&file);
            let is_helper = name.starts_with('_')
                && Language::of(&name).is_some_and(|language| languages.contains(&language))
                && is_inside(&file, &folder.dir);
            let is_descriptions = |source: &Source| {
                source.language.is_none()
                    && format!("{}.toml", source.name.to_lowercase()) == name.to_lowercase()
                    && !is_inside(&file, &folder.config_file())
            };
            if is_helper || sources.iter().any(|source| source.file == name || is_descriptions(source)) {
                files.insert(format!("{TOOLS}/{name}"), file);
            }
        }
        let library = folder.dir.join(LIBRARY_FOLDER);
        if !languages.is_empty() && library.is_dir() {
            let found = files_in(&library, usize::MAX).map_err(cannot("read", &library))?;
            for file in found.into_iter().filter(|file| is_inside(file, &library)) {
                let parts = file.iter().skip(folder.dir.iter().count()).map(|part| part.to_string_lossy());
                files.insert(format!("{TOOLS}/{}", parts.collect::<Vec<_>>().join("/")), file);
            }
        }
        Ok(Self { files, entry_point, platform })
    }
}

/// A server would not follow a link that leads out, and what it leads to may be private.
fn is_inside(file: &Path, place: &Path) -> bool {
    matches!([file, place].map(dunce::canonicalize), [Ok(file), Ok(place)] if file.starts_with(&place))
}

fn files_in(folder: &Path, depth: usize) -> io::Result<Vec<PathBuf>> {
    // pip writes the paths of this machine into all three. Its `bin` scripts are of no use to a guest.
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = name_of(entry.path());
        let is_private =
            ["__pycache__", "direct_url.json"].contains(&name.as_str()) || (entry.depth() == 1 && name == "bin");
        entry.depth() == 0 || !(name.starts_with('.') || is_private)
    };
    let entries = WalkDir::new(folder).max_depth(depth).into_iter().filter_entry(is_wanted);
    let paths = entries.map(|entry| entry.map(walkdir::DirEntry::into_path)).collect::<Result<Vec<_>, _>>()?;
    Ok(paths.into_iter().filter(|path| path.is_file()).collect())
}

fn name_of(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// By the magic number of ELF, PE, or thin or universal Mach-O.
fn platform_of(executable: &Path) -> Result<&'static str, PackError> {
    let mut magic = Vec::new();
    let read = std::fs::File::open(executable).and_then(|file| file.take(4).read_to_end(&mut magic));
    read.map_err(cannot("read", executable))?;
    match magic[..] {
        [0x7f, b'E', b'L', b'F'] => Ok("linux"),
        [b'M', b'Z', ..] => Ok("win32"),
        [0xcf, 0xfa, 0xed, 0xfe] | [0xca, 0xfe, 0xba, 0xbe] => Ok("darwin"),
        _ => Err(PackError::NotAnExecutable(executable.into())),
    }
}
