//! What a component last said of itself, so that a start can list its tools without running it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::code::digest;
use crate::config::{Settings, disk};
use crate::sandbox::{Runner, Sandbox};
use crate::tool::Description;

/// A component that waits for its first call holds its file in memory, which costs more than mapped code does.
pub const MAX_WAITING_BYTES: usize = 1 << 20;

#[derive(Serialize, Deserialize)]
pub struct Remembered {
    conditions: String,
    pub description: Description,
    pub warnings: Vec<String>,
}

/// All that the answer of a guest that looks at nothing can depend on, besides its code.
fn conditions(runner: &Runner, settings: &Settings) -> String {
    format!("{} {} {}", runner.ctx, settings.limits.memory.0, settings.env.len())
}

impl Remembered {
    pub fn new(description: Description, warnings: Vec<String>, runner: &Runner, settings: &Settings) -> Self {
        Self { conditions: conditions(runner, settings), description, warnings }
    }

    pub fn holds_for(&self, runner: &Runner, settings: &Settings) -> bool {
        self.conditions == conditions(runner, settings)
    }
}

/// Where one file's definitions are kept.
pub struct Place(PathBuf);

impl Place {
    /// Another version of the host may derive other tools from the same code, and a smaller server may not start it.
    pub fn of(sandbox: &Sandbox, file: &str, code_digest: &str) -> Option<Self> {
        let key = format!("{}/{}/{file}/{code_digest}", env!("CARGO_PKG_VERSION"), sandbox.memory_limit().0);
        sandbox.definitions_file(&digest(key)).map(Self)
    }

    pub fn read(&self) -> Option<Remembered> {
        postcard::from_bytes(&disk::read_checked(&self.0)?).ok()
    }

    /// A failure only costs the next start some time.
    pub fn write(&self, remembered: &Remembered) {
        _ = disk::write_checked(&self.0, &postcard::to_extend(remembered, Vec::new()).expect("it is plain text"));
    }
}
