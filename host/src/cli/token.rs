//! `token`: prints the entry that lets a client reach `--http`.

use std::process::ExitCode;

use serde_json::json;

use super::options::FolderArgs;
use crate::mcp::http;

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  mcp-wasm-host token --dir tools-wasm")]
pub struct Args {
    #[command(flatten)]
    folder: FolderArgs,
    /// The address that the server was given
    #[arg(long, value_name = "ADDR", default_value = http::DEFAULT_ADDRESS)]
    http: String,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let token = http::token(&args.folder.existing()?)?;
    let url = format!("http://{}/mcp", args.http);
    let entry = json!({ "type": "http", "url": url, "headers": { "Authorization": format!("Bearer {token}") } });
    super::print(&format!("{:#}", json!({ "mcpServers": { "mcp-wasm-host": entry } })))?;
    Ok(ExitCode::SUCCESS)
}
