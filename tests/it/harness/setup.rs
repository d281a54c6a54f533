//! A temporary tools folder and home, with the settings that servers and commands in it are given.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::{DirBuilderExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use super::*;

/// Clones share the folders, which are removed when the last clone is dropped.
#[derive(Clone)]
pub struct Setup {
    root: PathBuf,
    flags: Vec<String>,
    environment: Vec<(String, OsString)>,
    ulimit: Option<String>,
    pub(super) transport: Transport,
    pub(super) peer: Peer,
    _folder: Arc<tempfile::TempDir>,
}

impl Setup {
    /// An empty tools folder. The home has the built interpreters, and a compile cache that all tests share.
    pub fn empty() -> Self {
        let folder = tempfile::Builder::new().prefix("mcp-test-").tempdir().unwrap();
        let setup = Self {
            root: folder.path().canonicalize().unwrap(),
            flags: Vec::new(),
            environment: Vec::new(),
            ulimit: None,
            transport: Transport::Pipes,
            peer: Peer::new(LEGACY),
            _folder: Arc::new(folder),
        };
        let (cache, interpreters) = (repository("target/test-cache"), setup.home().join("data/interpreters"));
        for folder in [&setup.dir(), &setup.files(), &cache, &interpreters] {
            fs::DirBuilder::new().recursive(true).mode(0o700).create(folder).unwrap();
        }
        symlink(cache, setup.home().join("cache")).unwrap();
        for name in ["python.wasm", "js.wasm"] {
            let built = repository("target/interpreters").join(name);
            if built.exists() {
                symlink(built, interpreters.join(name)).unwrap();
            }
        }
        setup
    }

    /// Adds a file, such as a script or a [`mirror`], to the tools folder.
    pub fn file(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        self.put(name, contents);
        self
    }

    /// Gives every server and command `--config` with this TOML. See [`Self::expand`] for placeholders.
    pub fn config(self, toml: &str) -> Self {
        self.set_config(toml);
        self
    }

    /// Adds flags for the server. See [`Self::expand`] for placeholders.
    pub fn flags<S: AsRef<str>>(mut self, flags: impl IntoIterator<Item = S>) -> Self {
        let flags: Vec<_> = flags.into_iter().map(|flag| self.expand(flag.as_ref())).collect();
        self.flags.extend(flags);
        self
    }

    /// Sets a variable for every server and command.
    pub fn env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.environment.push((name.to_owned(), value.into()));
        self
    }

    /// Runs every server and command under the shell's `ulimit` with these options.
    pub fn ulimit(mut self, options: &str) -> Self {
        self.ulimit = Some(options.to_owned());
        self
    }

    pub fn transport(mut self, transport: Transport) -> Self {
        self.transport = transport;
        self
    }

    /// The MCP revision that the client speaks; [`LEGACY`] unless set.
    pub fn revision(mut self, revision: &str) -> Self {
        self.peer.revision = revision.to_owned();
        self
    }

    /// The capabilities that the client declares; none unless set.
    pub fn capabilities(mut self, capabilities: Value) -> Self {
        self.peer.capabilities = capabilities;
        self
    }

    /// Starts from an empty compile cache of its own.
    pub fn cold_cache(self) -> Self {
        fs::remove_file(self.home().join("cache")).unwrap();
        self
    }

    pub fn without_interpreters(self) -> Self {
        fs::remove_dir_all(self.home().join("data/interpreters")).unwrap();
        self
    }

    /// The temporary folder that holds all the others. It is also the working directory.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The tools folder.
    pub fn dir(&self) -> PathBuf {
        self.root.join("tools")
    }

    /// `MCP_WASM_HOST_HOME`.
    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    /// An empty folder that is safe to grant. It is also the user's `HOME`.
    pub fn files(&self) -> PathBuf {
        self.root.join("files")
    }

    pub fn config_file(&self) -> PathBuf {
        self.root.join("config.toml")
    }

    /// Replaces `{root}`, `{dir}`, `{home}` and `{files}` with those paths.
    pub fn expand(&self, text: &str) -> String {
        [("{root}", self.root.clone()), ("{dir}", self.dir()), ("{home}", self.home()), ("{files}", self.files())]
            .iter()
            .fold(text.to_owned(), |text, (placeholder, path)| text.replace(placeholder, path.to_str().unwrap()))
    }

    /// Atomically adds or replaces a file of the tools folder, or any file if `name` is absolute. Makes its parents.
    pub fn put(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.dir().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let staged = tempfile::NamedTempFile::new_in(&self.root).unwrap();
        fs::write(&staged, contents).unwrap();
        staged.persist(path).unwrap();
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.dir().join(name)).unwrap();
    }

    /// Atomically replaces the file of [`Self::config`].
    pub fn set_config(&self, toml: &str) {
        self.put(self.config_file(), self.expand(toml));
    }

    /// Any program, in this setup's environment.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        if let Some(options) = &self.ulimit {
            command = Command::new("/bin/sh");
            // With that signal ignored, a write past `ulimit -f` fails as it does on a full disk.
            let script = format!("trap '' XFSZ; ulimit {options} && exec \"$@\"");
            command.args(["-c", &script, "sh"]).arg(program.as_ref());
        }
        // The machine's own settings must not send a test's traffic or files elsewhere.
        for (name, _) in std::env::vars_os() {
            let upper = name.to_string_lossy().to_uppercase();
            if upper.ends_with("_PROXY") || upper.starts_with("XDG_") || upper == "RUST_LOG" {
                command.env_remove(name);
            }
        }
        command.current_dir(&self.root).env("MCP_WASM_HOST_HOME", self.home()).env("HOME", self.files());
        command.envs(self.environment.iter().cloned());
        command
    }

    /// The binary with exactly these arguments, after [`Self::expand`].
    pub fn bare_command<S: AsRef<str>>(&self, arguments: impl IntoIterator<Item = S>) -> Command {
        let mut command = self.program(binary());
        command.args(arguments.into_iter().map(|argument| self.expand(argument.as_ref())));
        command
    }

    /// The binary with these arguments, then `--dir`, and `--config` if there is one.
    pub fn command<S: AsRef<str>>(&self, arguments: impl IntoIterator<Item = S>) -> Command {
        let mut command = self.bare_command(arguments);
        command.arg("--dir").arg(self.dir());
        if self.config_file().exists() {
            command.arg("--config").arg(self.config_file());
        }
        command
    }

    /// Runs [`Self::command`] to its end.
    pub fn run<S: AsRef<str>>(&self, arguments: impl IntoIterator<Item = S>) -> Finished {
        run(&mut self.command(arguments))
    }

    /// The command that serves this setup.
    pub fn serve_command(&self) -> Command {
        let mut command = self.command(&self.flags);
        if self.transport == Transport::Http {
            command.args(["--http", "127.0.0.1:0"]);
        }
        command
    }

    /// Starts a server and says nothing to it yet.
    pub fn spawn(&self) -> TestHost {
        TestHost::spawn(self)
    }

    /// Starts a server and completes the handshake.
    pub fn start(&self) -> TestHost {
        let host = self.spawn();
        host.handshake();
        host
    }
}
