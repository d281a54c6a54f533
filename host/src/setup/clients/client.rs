//! The clients that `install` knows, and where each keeps its configuration.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::config::FolderError;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Client {
    ClaudeDesktop,
    ClaudeCode,
    Cursor,
    Vscode,
}

impl Client {
    pub const ALL: [Self; 4] = [Self::ClaudeDesktop, Self::ClaudeCode, Self::Cursor, Self::Vscode];

    /// As on the command line.
    pub fn id(self) -> &'static str {
        match self {
            Self::ClaudeDesktop => "claude-desktop",
            Self::ClaudeCode => "claude-code",
            Self::Cursor => "cursor",
            Self::Vscode => "vscode",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::ClaudeDesktop => "Claude Desktop",
            Self::ClaudeCode => "Claude Code",
            Self::Cursor => "Cursor",
            Self::Vscode => "VS Code",
        }
    }

    /// What makes the client read its file again.
    pub fn next_step(self) -> &'static str {
        match self {
            Self::ClaudeDesktop => {
                "Quit Claude Desktop from its menu (closing the window is not enough) and reopen it."
            }
            Self::ClaudeCode => "Start a new Claude Code session; /mcp shows its servers.",
            Self::Cursor => "Restart Cursor; its MCP settings show its servers.",
            Self::Vscode => "In VS Code, \"MCP: List Servers\" shows its servers.",
        }
    }

    /// Whether its file may hold comments and trailing commas.
    pub fn allows_comments(self) -> bool {
        matches!(self, Self::Cursor | Self::Vscode)
    }

    /// The object that holds the entries. VS Code also reads two files in the other clients' format.
    pub(super) fn servers_key(self, file: &Path) -> &'static str {
        let is_portable = file.ends_with(".mcp.json") || file.ends_with("mcp-config.json");
        if self == Self::Vscode && !is_portable { "servers" } else { "mcpServers" }
    }
}

impl FromStr for Client {
    type Err = &'static str;

    fn from_str(id: &str) -> Result<Self, Self::Err> {
        Self::ALL.into_iter().find(|client| client.id().eq_ignore_ascii_case(id)).ok_or("not a known client")
    }
}

/// All that decides where a client's file is.
#[derive(Debug)]
pub struct Machine {
    /// As in [`std::env::consts::OS`].
    os: &'static str,
    home: PathBuf,
    variables: BTreeMap<&'static str, PathBuf>,
    /// The folders in `%LOCALAPPDATA%\Packages`.
    packages: Vec<PathBuf>,
}

impl Machine {
    pub fn this() -> Result<Self, FolderError> {
        let variable = |name| Some((name, PathBuf::from(std::env::var_os(name).filter(|value| !value.is_empty())?)));
        let names = ["APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR"];
        let variables: BTreeMap<_, _> = names.into_iter().filter_map(variable).collect();
        let listing = variables.get("LOCALAPPDATA").and_then(|local| local.join("Packages").read_dir().ok());
        let mut packages: Vec<_> = listing.into_iter().flatten().flatten().map(|package| package.path()).collect();
        packages.sort();
        Ok(Self {
            os: std::env::consts::OS,
            home: std::env::home_dir().ok_or(FolderError::NoHome)?,
            variables,
            packages,
        })
    }

    /// The file that the client reads for all of the user's projects.
    pub fn config_file(&self, client: Client, exists: impl Fn(&Path) -> bool) -> PathBuf {
        let applications = match self.os {
            "macos" => self.below_home(&["Library", "Application Support"]),
            "windows" => self.variable_or("APPDATA", &["AppData", "Roaming"]),
            _ => self.variable_or("XDG_CONFIG_HOME", &[".config"]),
        };
        match client {
            Client::ClaudeCode => self.variable_or("CLAUDE_CONFIG_DIR", &[]).join(".claude.json"),
            Client::Cursor => self.below_home(&[".cursor", "mcp.json"]),
            Client::Vscode => applications.join("Code").join("User").join("mcp.json"),
            Client::ClaudeDesktop => {
                // Windows shows a packaged app its private copy of %APPDATA%, and the real one where that has no
                // file. A new private file would hide the servers in the real one.
                let is_claude = |name: &std::ffi::OsStr| name.to_string_lossy().starts_with("Claude_");
                let packages = self.packages.iter().filter(|package| package.file_name().is_some_and(is_claude));
                let private =
                    packages.filter(|_| self.os == "windows").map(|root| root.join("LocalCache").join("Roaming"));
                let files: Vec<_> = private
                    .chain([applications])
                    .map(|base| base.join("Claude").join("claude_desktop_config.json"))
                    .collect();
                files.iter().find(|file| exists(file)).unwrap_or(&files[0]).clone()
            }
        }
    }

    fn below_home(&self, parts: &[&str]) -> PathBuf {
        parts.iter().fold(self.home.clone(), |path, part| path.join(part))
    }

    fn variable_or(&self, name: &str, below_home: &[&str]) -> PathBuf {
        self.variables.get(name).cloned().unwrap_or_else(|| self.below_home(below_home))
    }
}

#[cfg(test)]
mod tests {
    use super::Client::*;
    use super::*;

    fn machine(os: &'static str, variables: &[(&'static str, &str)]) -> Machine {
        let variables = variables.iter().map(|(name, value)| (*name, value.into())).collect();
        Machine { os, home: "/me".into(), variables, packages: Vec::new() }
    }

    #[test]
    fn each_client_has_its_file_on_each_system() {
        let moved = [("APPDATA", "/roaming"), ("XDG_CONFIG_HOME", "/xdg"), ("CLAUDE_CONFIG_DIR", "/claude")];
        for (client, os, variables, expected) in [
            (ClaudeDesktop, "macos", &moved[..], "/me/Library/Application Support/Claude/claude_desktop_config.json"),
            (ClaudeDesktop, "windows", &moved, "/roaming/Claude/claude_desktop_config.json"),
            (ClaudeDesktop, "windows", &[], "/me/AppData/Roaming/Claude/claude_desktop_config.json"),
            (ClaudeDesktop, "linux", &[], "/me/.config/Claude/claude_desktop_config.json"),
            (ClaudeCode, "windows", &[], "/me/.claude.json"),
            (ClaudeCode, "macos", &moved, "/claude/.claude.json"),
            (Cursor, "windows", &moved, "/me/.cursor/mcp.json"),
            (Vscode, "macos", &[], "/me/Library/Application Support/Code/User/mcp.json"),
            (Vscode, "windows", &moved, "/roaming/Code/User/mcp.json"),
            (Vscode, "linux", &moved, "/xdg/Code/User/mcp.json"),
        ] {
            assert_eq!(machine(os, variables).config_file(client, |_| false), Path::new(expected), "{client:?} {os}");
        }
    }

    #[test]
    fn the_packaged_claude_desktop_comes_first_but_never_hides_a_file_in_use() {
        let plain = Path::new("/roaming/Claude/claude_desktop_config.json");
        let packaged = Path::new("/packages/Claude_x1/LocalCache/Roaming/Claude/claude_desktop_config.json");
        let mut windows = machine("windows", &[("APPDATA", "/roaming")]);
        windows.packages = vec!["/packages/Calculator_1".into(), "/packages/Claude_x1".into()];
        for (existing, expected) in [(&[plain, packaged][..], packaged), (&[plain], plain), (&[], packaged)] {
            assert_eq!(windows.config_file(ClaudeDesktop, |file| existing.contains(&file)), expected, "{existing:?}");
        }
    }
}
