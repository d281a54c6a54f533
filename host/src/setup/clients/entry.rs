//! How a client starts this server: a command, its arguments and its environment.

use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::config::{Folder, expand_home};
use crate::tool::Object;

const PROGRAM: &str = "mcp-wasm-host";

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Entry {
    pub command: String,
    #[serde(default)]
    pub args: Vec<String>,
    #[serde(default)]
    pub env: Object,
}

impl Entry {
    /// Starts this executable on the folder, from any working directory and with any `PATH`.
    pub fn new(folder: &Folder, flags: Vec<String>) -> io::Result<Self> {
        // Clients pass on few variables. Without these the server would not find the grants made in this shell.
        let mut env = Object::new();
        let is_set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        if is_set(&"MCP_WASM_HOST_HOME") {
            let root = folder.home.config.parent().unwrap_or(&folder.home.config);
            env.insert("MCP_WASM_HOST_HOME".into(), root.to_string_lossy().into());
        } else if cfg!(target_os = "linux") {
            for name in ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"].into_iter().filter(is_set) {
                env.insert(name.into(), std::env::var(name).map_err(io::Error::other)?.into());
            }
        }
        Ok(Self { command: executable()?.display().to_string(), args: [folder.arguments(), flags].concat(), env })
    }

    /// The entry, if it starts this host under any path.
    pub(super) fn ours(value: Value) -> Option<Self> {
        let entry: Self = serde_json::from_value(value).ok()?;
        let command = Path::new(&entry.command);
        let has_our_name = command.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(PROGRAM));
        (has_our_name || executable().is_ok_and(|this| this == command)).then_some(entry)
    }

    /// Adds the flags and variables of `old` that this entry does not set.
    pub(super) fn keeping(mut self, old: &Self) -> Self {
        let own: Vec<_> = self.flags().map(flag_name).collect();
        let kept: Vec<_> = old.flags().filter(|flag| !own.contains(&flag_name(flag))).flatten().cloned().collect();
        self.args.extend(kept);
        let mut env = old.env.clone();
        env.extend(self.env);
        Self { env, ..self }
    }

    /// Each flag with its values.
    fn flags(&self) -> impl Iterator<Item = &[String]> {
        self.args.chunk_by(|_, next| !next.starts_with("--"))
    }

    pub fn value_of(&self, name: &str) -> Option<&str> {
        match self.flags().find(|flag| flag_name(flag) == name)? {
            [joined] => Some(joined.split_once('=')?.1),
            [_, value, ..] => Some(value),
            [] => None,
        }
    }

    /// The folder that it serves, unless that depends on where the client starts it.
    pub fn folder(&self) -> Option<Folder> {
        let dir = Some(expand_home(Path::new(self.value_of("--dir")?))).filter(|dir| dir.is_absolute())?;
        Folder::new(&dir, self.value_of("--profile").map(str::to_owned), self.value_of("--config").map(Path::new)).ok()
    }

    pub fn serves(&self, folder: &Folder) -> bool {
        self.folder().is_some_and(|own| own.dir == folder.dir)
    }

    /// Whether its folder is gone, or was never named by an absolute path.
    pub fn is_stray(&self) -> bool {
        !self.has_placeholders() && self.folder().is_none_or(|own| !own.dir.is_dir())
    }

    /// Whether the client fills in part of it, such as `${workspaceFolder}`.
    pub fn has_placeholders(&self) -> bool {
        self.args.iter().chain([&self.command]).any(|word| word.contains("${"))
    }
}

fn flag_name(flag: &[String]) -> &str {
    flag[0].split('=').next().unwrap_or_default()
}

/// By its link on `PATH` if it has one, since a package manager keeps that link and moves what it points to.
fn executable() -> io::Result<PathBuf> {
    let real = dunce::canonicalize(std::env::current_exe()?)?;
    let is_this = |link: &PathBuf| link.is_absolute() && dunce::canonicalize(link).is_ok_and(|target| target == real);
    Ok(which::which_global(PROGRAM).ok().filter(is_this).unwrap_or(real))
}
