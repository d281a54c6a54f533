//! Walks a folder for the paths that match a glob.

use std::collections::VecDeque;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use globset::{GlobBuilder, GlobMatcher};
use mcp_wasm_sdk::prelude::*;

use crate::listing::{Entry, Folder};
use crate::{absolute, explain};

/// Below the host's default timeout, so that a huge tree gives part of an answer instead of none.
const TIME_ALLOWED: Duration = Duration::from_secs(20);

#[data]
#[derive(Default)]
struct Found {
    matches: Vec<Match>,
    /// Whether there may be more matches than those listed.
    truncated: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

#[data]
struct Match {
    path: String,
    kind: Kind,
    /// In bytes.
    size: u64,
    /// ISO 8601, in UTC.
    #[serde(skip_serializing_if = "Option::is_none")]
    modified: Option<String>,
}

#[data]
#[serde(rename_all = "lowercase")]
enum Kind {
    File,
    Directory,
    Symlink,
    Other,
}

/// Find files and folders by name, shallowest first, with their kind, size and modification time.
#[tool(read_only, open_world = false)]
fn search_files(
    /// The folder to search: an absolute path, or one that starts with ~.
    directory: &str,
    /// A glob, relative to the folder: "*.md" looks in the folder itself, "**/*.{js,ts}" at every depth.
    /// Letter case matters only if the pattern has a capital.
    #[arg(min_length = 1)]
    pattern: &str,
    /// The most matches to list.
    #[arg(default = 20, min = 1, max = 1000)]
    max_results: usize,
) -> Result<Found> {
    let (root, glob) = (absolute(directory)?, Glob::new(pattern)?);
    // The standard library has the better errors.
    let refusal = || explain(&root, fs::read_dir(&root).err().unwrap_or(io::ErrorKind::Other.into()));
    let opened = Folder::open(&root).ok_or_else(refusal)?;
    let deadline = Instant::now() + TIME_ALLOWED;
    let (mut found, mut unreadable) = (Found::default(), 0);
    let mut queue = VecDeque::from([(PathBuf::new(), 0)]);

    'walk: while let Some((folder, depth)) = queue.pop_front() {
        let (entries, skipped) = opened.inside(&folder).map_or((Vec::new(), 1), |folder| folder.entries());
        unreadable += skipped;
        for Entry { name, is_folder } in entries {
            let relative = folder.join(name);
            if glob.matches(&relative, is_folder) {
                if found.matches.len() == max_results {
                    found.cut(format!(
                        "The list was cut at {max_results} matches; raise max_results or narrow the pattern."
                    ));
                    break 'walk;
                }
                match describe(&root.join(&relative)) {
                    Ok(described) => found.matches.push(described),
                    Err(_) => unreadable += 1,
                }
            }
            if is_folder && glob.may_match_inside(&relative, depth) {
                queue.push_back((relative, depth + 1));
            }
        }
        if !queue.is_empty() && Instant::now() > deadline {
            found.cut(format!("The search stopped after {TIME_ALLOWED:?}; search a smaller folder."));
            break;
        }
    }

    if unreadable > 0 {
        found.notes.push(format!("{unreadable} entries could not be read and were skipped."));
    }
    if found.matches.is_empty() && !pattern.contains("**") {
        found.notes.push(format!("Nothing matched. To look in subfolders too, use \"**/{pattern}\"."));
    }
    Ok(found)
}

impl Found {
    fn cut(&mut self, reason: String) {
        self.truncated = true;
        self.notes.push(reason);
    }
}

fn describe(path: &Path) -> io::Result<Match> {
    let metadata = fs::symlink_metadata(path)?;
    let kind = match metadata.file_type() {
        kind if kind.is_file() => Kind::File,
        kind if kind.is_dir() => Kind::Directory,
        kind if kind.is_symlink() => Kind::Symlink,
        _ => Kind::Other,
    };
    let modified = metadata.modified().ok().and_then(|time| jiff::Timestamp::try_from(time).ok());
    let path = path.to_string_lossy().into_owned();
    Ok(Match { path, kind, size: metadata.len(), modified: modified.map(|time| format!("{time:.0}")) })
}

/// A pattern that also knows which folders cannot hold a match.
struct Glob {
    whole: GlobMatcher,
    /// One for each leading part that stands for exactly one name.
    leading: Vec<GlobMatcher>,
    max_depth: usize,
    only_folders: bool,
}

impl Glob {
    fn new(written: &str) -> Result<Self> {
        let pattern = written.trim_start_matches("./").trim_end_matches('/');
        let leaves_folder =
            written.starts_with('/') || written.starts_with("~/") || pattern.split('/').any(|part| part == "..");
        ensure!(
            !leaves_folder,
            "the pattern is relative to `directory`; put the folder there, and use one such as \"**/*.md\""
        );
        let ignore_case = !pattern.contains(char::is_uppercase);
        let compile = |glob: &str| {
            let built = GlobBuilder::new(glob).literal_separator(true).case_insensitive(ignore_case).build();
            built.map(|glob| glob.compile_matcher())
        };
        let (folders, _) = pattern.rsplit_once('/').unwrap_or_default();
        let simple = folders.split_terminator('/').take_while(|part| !part.contains("**") && !part.contains('{'));
        Ok(Self {
            whole: compile(pattern)?,
            leading: simple.map_while(|part| compile(part).ok()).collect(),
            max_depth: if pattern.contains("**") { usize::MAX } else { pattern.matches('/').count() },
            only_folders: written.ends_with('/'),
        })
    }

    fn matches(&self, relative: &Path, is_folder: bool) -> bool {
        (is_folder || !self.only_folders) && self.whole.is_match(relative)
    }

    fn may_match_inside(&self, folder: &Path, depth: usize) -> bool {
        let name = folder.file_name().unwrap_or_default();
        depth < self.max_depth && self.leading.get(depth).is_none_or(|part| part.is_match(name))
    }
}
