//! Proves an entry by starting it as a client would and listing its tools.

use std::io;
use std::time::Duration;

use rmcp::ServiceExt;
use rmcp::transport::TokioChildProcess;

use super::Entry;
use crate::tool::text::printable;

/// Clients give up at about this time.
const PATIENCE: Duration = Duration::from_secs(60);
const QUOTED_LINES: usize = 8;

/// What the official SDKs pass on to a server.
const INHERITED: &[&str] = if cfg!(windows) {
    &["APPDATA", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATH", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERPROFILE"]
} else {
    &["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"]
};

#[derive(Debug, thiserror::Error)]
pub enum ProbeError {
    #[error("cannot start {0:?}: {1}")]
    Start(String, io::Error),
    #[error("the server did not list its tools ({cause}); its log ends:\n{log}")]
    Failed { cause: String, log: String },
}

/// The names of the tools.
pub async fn probe(entry: &Entry) -> Result<Vec<String>, ProbeError> {
    let (server, log) = start(entry).map_err(|error| ProbeError::Start(entry.command.clone(), error))?;
    let conversation = async {
        let client = ().serve(server).await.map_err(|error| error.to_string())?;
        let tools = client.list_all_tools().await.map_err(|error| error.to_string());
        client.cancel().await.map_err(|error| error.to_string())?;
        Ok(tools?.into_iter().map(|tool| tool.name.into_owned()).collect())
    };
    let outcome = tokio::time::timeout(PATIENCE, conversation).await;
    outcome.unwrap_or_else(|_| Err(format!("no answer in {} s", PATIENCE.as_secs()))).map_err(|cause| {
        let log = std::fs::read(log.path()).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let lines: Vec<_> = log.lines().collect();
        let log = printable(&lines[lines.len().saturating_sub(QUOTED_LINES)..].join("\n")).into_owned();
        ProbeError::Failed { cause, log }
    })
}

fn start(entry: &Entry) -> io::Result<(TokioChildProcess, tempfile::NamedTempFile)> {
    let mut command = tokio::process::Command::new(&entry.command);
    command.args(&entry.args).current_dir(std::path::MAIN_SEPARATOR_STR).env_clear();
    command.envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    command.envs(entry.env.iter().filter_map(|(name, value)| Some((name, value.as_str()?))));
    let log = tempfile::NamedTempFile::new()?;
    let (server, _) = TokioChildProcess::builder(command).stderr(log.reopen()?).spawn()?;
    Ok((server, log))
}
