//! Finds and runs the programs of a toolchain.

use std::process::{Command, Output, Stdio};

use super::BuildError;
use crate::setup::files::naming;

pub struct Program {
    /// The names that it may have, best first.
    pub names: &'static [&'static str],
    /// How to get it.
    pub advice: &'static str,
}

impl Program {
    /// Everything that it prints goes to stderr, since stdout may belong to the protocol.
    pub fn command(&self) -> Result<Command, BuildError> {
        let path = self.names.iter().find_map(|name| which::which(name).ok());
        let mut command =
            Command::new(path.ok_or(BuildError::NoToolchain { program: self.names[0], advice: self.advice })?);
        command.stdin(Stdio::null()).stdout(std::io::stderr()).stderr(Stdio::inherit());
        Ok(command)
    }
}

/// Gives the command's stdout, if that was piped.
pub fn run(command: &mut Command) -> Result<Vec<u8>, BuildError> {
    let program = std::path::PathBuf::from(command.get_program());
    let Output { status, stdout, .. } = command.output().map_err(naming(&program))?;
    if !status.success() {
        return Err(BuildError::Failed {
            program: program.file_stem().unwrap_or_default().display().to_string(),
            status,
        });
    }
    Ok(stdout)
}
