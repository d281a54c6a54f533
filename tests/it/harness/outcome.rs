//! What a tool call or a command gave, with assertions that show all of it when they fail.

use std::fmt::Debug;
use std::io::{Seek, Write};
use std::process::Command;

use super::*;

/// The `result` of `tools/call`.
#[derive(Debug)]
pub struct ToolResult(pub Value);

impl ToolResult {
    pub fn is_error(&self) -> bool {
        self.0["isError"] == true
    }

    /// The text blocks, one a line, whether or not the call failed.
    pub fn all_text(&self) -> String {
        let blocks = self.0["content"].as_array().unwrap_or_else(|| panic!("no content in {}", self.0));
        blocks.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n")
    }

    /// The whole result of a call that must have succeeded.
    #[track_caller]
    pub fn success(&self) -> &Value {
        assert!(!self.is_error(), "the call failed: {}", tail(&self.all_text()));
        &self.0
    }

    /// The first block's text, of a call that must have succeeded.
    #[track_caller]
    pub fn text(&self) -> String {
        self.success()["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {}", self.0)).to_owned()
    }

    /// The structured content of a call that must have succeeded.
    #[track_caller]
    pub fn structured(&self) -> Value {
        self.success()["structuredContent"].clone()
    }

    #[track_caller]
    pub fn assert_error_mentions<S: AsRef<str> + Debug>(&self, phrases: impl IntoIterator<Item = S>) {
        assert!(self.is_error(), "expected an error, got {}", tail(&self.0.to_string()));
        assert_mentions(&self.all_text(), phrases);
    }
}

/// A command that has ended.
#[derive(Debug)]
pub struct Finished {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    /// The stdout of a command that must have succeeded.
    #[track_caller]
    pub fn success(&self) -> &str {
        assert_eq!(self.code, Some(0), "the command failed:\n{}\n{}", tail(&self.stdout), tail(&self.stderr));
        &self.stdout
    }

    /// Stdout, parsed, whatever the exit code.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("stdout is not JSON ({error}): {self:?}"))
    }

    /// Asserts an exit code above zero, and that stdout and stderr together hold every phrase.
    #[track_caller]
    pub fn assert_failure_mentions<S: AsRef<str> + Debug>(&self, phrases: impl IntoIterator<Item = S>) {
        assert!(self.code.is_some_and(|code| code != 0), "expected a failure: {self:?}");
        assert_mentions(&format!("{}\n{}", self.stdout, self.stderr), phrases);
    }
}

/// Runs a command to its end with an empty stdin.
#[track_caller]
pub fn run(command: &mut Command) -> Finished {
    run_with_input(command, "")
}

/// Runs a command to its end. Its stdin is a file that holds `input`.
#[track_caller]
pub fn run_with_input(command: &mut Command, input: impl AsRef<[u8]>) -> Finished {
    let mut stdin = tempfile::tempfile().unwrap();
    stdin.write_all(input.as_ref()).unwrap();
    stdin.rewind().unwrap();
    let output = command.stdin(stdin).output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Finished { code: output.status.code(), stdout, stderr }
}
