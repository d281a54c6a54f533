//! How each server is started, and on which files.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::client::{Client, Era, Exchange, Wire};

pub const TEXT: &str = "The quick brown fox";

/// A server that can be started again and again.
#[derive(Clone)]
pub struct Server {
    pub name: &'static str,
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub environment: Vec<(&'static str, PathBuf)>,
    pub folder: PathBuf,
    /// Its echo tool.
    pub tool: String,
}

impl Server {
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).envs(self.environment.clone()).env_remove("RUST_BACKTRACE");
        command
    }

    pub fn with(mut self, arguments: &[&str]) -> Self {
        self.arguments.extend(arguments.iter().map(|argument| argument.to_string()));
        self
    }

    pub fn calling(self, tool: &str) -> Self {
        Self { tool: tool.into(), ..self }
    }

    /// Looks for the end of the text, which a server that cut it would lack.
    pub fn echo(&self, era: Era, text: &str) -> Exchange {
        Exchange::call(era, &self.tool, json!({ "text": text }), &text[text.len() - TEXT.len()..])
    }

    /// Returns once it has answered a call.
    pub fn start(&self, wire: Wire, era: Era) -> Client {
        let mut client = Client::start(self.command(), wire, era);
        client.until(&self.echo(era, TEXT));
        client
    }
}

/// The name that stands for `zzz` in copy number `index` of a guest.
fn tag(index: usize) -> String {
    [index / 676, index / 26 % 26, index % 26].map(|letter| char::from(b'a' + letter as u8)).iter().collect()
}

pub fn replaced(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let mut copy = bytes.to_vec();
    let places: Vec<_> = memchr::memmem::find_iter(bytes, old).collect();
    assert!(!places.is_empty(), "the guest does not hold {old}");
    places.into_iter().for_each(|at| copy[at..at + old.len()].copy_from_slice(new.as_bytes()));
    copy
}

pub struct Lab {
    pub root: PathBuf,
    /// What `make bench` built.
    pub built: PathBuf,
    scratch: TempDir,
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

impl Lab {
    pub fn new() -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap();
        let lab = Self { built: root.join("target/bench"), root, scratch: TempDir::new().unwrap() };
        std::fs::create_dir(lab.scratch.path().join("data")).unwrap();
        std::os::unix::fs::symlink(lab.root.join("target/interpreters"), lab.scratch.path().join("data/interpreters"))
            .unwrap();
        for name in ["WASSETTE", "HYPER_MCP"].into_iter().filter(|name| variable(name).is_none()) {
            println!("{name} does not name that peer's executable, so it is left out.");
        }
        lab
    }

    pub fn guest(&self, file: &str) -> Vec<u8> {
        let path = if self.built.join(file).exists() {
            self.built.join(file)
        } else {
            self.root.join("tests/bench/guests").join(file)
        };
        std::fs::read(&path).unwrap_or_else(|error| panic!("{path:?}: {error}; run `make bench`"))
    }

    pub fn folder(&self) -> PathBuf {
        tempfile::Builder::new().prefix("tools").tempdir_in(&self.scratch).unwrap().keep()
    }

    /// A folder of distinct copies of a guest, and the last one's echo tool.
    fn copies(&self, guest: &str, count: usize) -> (PathBuf, String) {
        let (folder, bytes) = (self.folder(), self.guest(guest));
        for tag in (0..count).map(tag) {
            // componentize-py also has the name in its snapshot, in forms that must agree.
            let copy = if count == 1 { bytes.clone() } else { replaced(&bytes, "zzz-", &format!("{tag}-")) };
            std::fs::write(folder.join(format!("{tag}.wasm")), copy).unwrap();
        }
        (folder, format!("{}-echo", if count == 1 { "zzz".into() } else { tag(count - 1) }))
    }

    fn server(&self, name: &'static str, program: PathBuf, (folder, tool): (PathBuf, String)) -> Server {
        let environment = vec![("HOME", self.folder()), ("MCP_WASM_HOST_HOME", self.scratch.path().to_owned())];
        Server { name, program, arguments: Vec::new(), environment, folder, tool }
    }

    fn ours_on(&self, served: (PathBuf, String)) -> Server {
        let folder = served.0.to_str().unwrap().to_owned();
        self.server("ours", variable("HOST").expect("HOST names the host's executable"), served)
            .with(&["--dir", &folder])
    }

    pub fn ours(&self, guest: &str, copies: usize) -> Server {
        self.ours_on(self.copies(guest, copies))
    }

    /// Each file is a guest and the name that it gets.
    pub fn ours_with(&self, files: &[(&str, &str)]) -> Server {
        let folder = self.folder();
        files.iter().for_each(|(guest, name)| std::fs::write(folder.join(name), self.guest(guest)).unwrap());
        self.ours_on((folder, "echo".into()))
    }

    pub fn wassette(&self, guest: &str, copies: usize) -> Option<Server> {
        let server = self.server("Wassette", variable("WASSETTE")?, self.copies(guest, copies));
        let folder = server.folder.to_str().unwrap().to_owned();
        Some(server.with(&["run", "--disable-builtin-tools", "--component-dir", &folder]))
    }

    pub fn hyper_mcp(&self, copies: usize) -> Option<Server> {
        let server = self.server("hyper-mcp", variable("HYPER_MCP")?, self.copies("extism-echo.wasm", copies));
        let plugin =
            |tag: String| (tag.clone(), json!({ "url": format!("file://{}/{tag}.wasm", server.folder.display()) }));
        let config = server.folder.join("config.json");
        std::fs::write(&config, json!({ "plugins": (0..copies).map(tag).map(plugin).collect::<Value>() }).to_string())
            .unwrap();
        let tool = format!("{}-{}", tag(copies - 1), server.tool);
        Some(server.calling(&tool).with(&["-c", config.to_str().unwrap()]))
    }

    pub fn toolchain(&self, program: &str) -> PathBuf {
        variable("TOOLCHAINS").expect("TOOLCHAINS names the folder of toolchains").join(program)
    }

    fn script(&self, name: &'static str, program: PathBuf, argument: &str) -> Server {
        self.server(name, program, (PathBuf::new(), "echo".into())).with(&[argument])
    }

    pub fn typescript_sdk(&self) -> Server {
        let file = self.root.join("tests/bench/peers/typescript-sdk.mjs");
        self.script("TypeScript SDK", self.toolchain("node/bin/node"), file.to_str().unwrap())
    }

    pub fn python_sdk(&self) -> Server {
        self.script(
            "Python SDK",
            self.toolchain("venv/bin/python"),
            self.root.join("tests/bench/guests/tools.py").to_str().unwrap(),
        )
    }

    pub fn bare_loop(&self) -> Server {
        self.script("bare loop", std::env::current_exe().unwrap(), crate::bare::ARGUMENT)
    }
}
