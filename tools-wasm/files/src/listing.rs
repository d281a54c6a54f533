//! Lists folders through WASI itself.
//!
//! `std::fs::read_dir` also asks the host for every entry's inode, which makes a walk many times slower.

use std::path::Path;

use wasip2::filesystem::preopens;
use wasip2::filesystem::types::{Descriptor, DescriptorFlags, DescriptorType, OpenFlags, PathFlags};

pub struct Folder(Descriptor);

pub struct Entry {
    pub name: String,
    /// False for a link to a folder, so that a walk cannot loop.
    pub is_folder: bool,
}

impl Folder {
    /// Opens a path through the innermost granted folder that holds it.
    pub fn open(path: &Path) -> Option<Self> {
        let holding = preopens::get_directories().into_iter().filter(|(_, granted)| path.starts_with(granted));
        let (descriptor, granted) = holding.max_by_key(|(_, granted)| granted.len())?;
        Self(descriptor).inside(path.strip_prefix(granted).ok()?)
    }

    pub fn inside(&self, relative: &Path) -> Option<Self> {
        let path = relative.to_str().map(|path| if path.is_empty() { "." } else { path })?;
        self.0.open_at(PathFlags::SYMLINK_FOLLOW, path, OpenFlags::DIRECTORY, DescriptorFlags::READ).ok().map(Self)
    }

    /// The entries by name, and how many others could not be read, such as names that are not Unicode.
    pub fn entries(&self) -> (Vec<Entry>, usize) {
        let Ok(stream) = self.0.read_directory() else { return (Vec::new(), 1) };
        let (mut entries, mut unreadable) = (Vec::new(), 0);
        while let Some(read) = stream.read_directory_entry().transpose() {
            match read {
                Ok(entry) => {
                    entries.push(Entry { name: entry.name, is_folder: entry.type_ == DescriptorType::Directory })
                }
                Err(_) => unreadable += 1,
            }
        }
        entries.sort_unstable_by(|first, second| first.name.cmp(&second.name));
        (entries, unreadable)
    }
}
