//! `call`: runs one tool as a client would, and shows what it cost.

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context as _, bail};
use serde_json::Value;

use super::options::{FolderArgs, RunArgs};
use crate::catalog::Catalog;
use crate::config::{Policy, Size};
use crate::dispatch::{Context, Dispatcher, Reply, Target};
use crate::reload;
use crate::tool::text::{printable, without_bom};
use crate::tool::{Notice, Object, Revision};

const EXAMPLES: &str = r#"Examples:
  mcp-wasm-host call --dir tools-wasm get_current_time timezone=Asia/Tokyo
  mcp-wasm-host call --dir tools-wasm word_count '{"text": "hello"}'
  mcp-wasm-host call --dir tools-wasm format_json - < arguments.json"#;

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    folder: FolderArgs,
    /// The tool's name, as `list` shows it
    tool: String,
    /// KEY=VALUE pairs, one JSON object, or `-` to read that object from stdin
    arguments: Vec<String>,
    /// Print the whole MCP result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    run: RunArgs,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let folder = args.folder.existing()?;
    let policy = Policy::load(&folder, args.run.overrides()?)?;
    let (server, arguments) = (policy.config.server.clone(), arguments(&args.arguments)?);
    let catalogs = reload::start_unwatched(folder, policy, args.run.raw_schemas)?;
    let catalog = catalogs.scanned().await;
    if !catalog.tools.contains_key(&args.tool) {
        show_load_errors(&catalog);
    }
    call_and_show(&Dispatcher::new(catalogs, &server), &args.tool, arguments, args.json).await
}

pub async fn call_and_show(
    dispatcher: &Arc<Dispatcher>,
    tool: &str,
    arguments: String,
    as_json: bool,
) -> anyhow::Result<ExitCode> {
    let context = Context { notices: Some(Arc::new(show_notice)), ..Context::new(Revision::NEWEST_WITH_HANDSHAKE) };
    let target = Arc::new(Target::Tool { name: tool.into(), arguments });
    let started = Instant::now();
    let Reply::Done(done) = dispatcher.call(target, context).await? else {
        bail!("`{tool}` asks for input, which needs an MCP client; call it from one");
    };
    let elapsed = started.elapsed();
    for printed in [&done.printed.stdout, &done.printed.stderr].into_iter().filter(|printed| !printed.is_empty()) {
        eprintln!("{}", printable(printed.trim_end()));
    }
    super::print(&if as_json { done.json } else { readable(&serde_json::from_str(&done.json)?) })?;
    eprintln!("{elapsed:.1?}, {} fuel, {} of memory", done.usage.fuel, Size(done.usage.memory));
    Ok(if done.is_error { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Each value of a pair is sent as a string. Repair then reads it as the type that the schema asks for.
pub fn arguments(words: &[String]) -> anyhow::Result<String> {
    let json = match words {
        [only] if only == "-" => {
            std::io::read_to_string(std::io::stdin()).context("cannot read the arguments from stdin")?
        }
        [only] if only.trim_start().starts_with('{') => only.clone(),
        pairs => {
            let pair = |word: &String| {
                let (key, value) =
                    word.split_once('=').with_context(|| format!("{word:?} is neither KEY=VALUE nor a JSON object"))?;
                Ok((key.to_owned(), value.into()))
            };
            return Ok(Value::Object(pairs.iter().map(pair).collect::<anyhow::Result<_>>()?).to_string());
        }
    };
    let json = without_bom(&json).trim();
    serde_json::from_str::<Object>(json).context("the arguments are not a JSON object")?;
    Ok(json.to_owned())
}

/// The tool may be in a file that did not load.
fn show_load_errors(catalog: &Catalog) {
    for component in catalog.report().components {
        if let Some(error) = component.error {
            eprintln!("{}", printable(&format!("{} did not load: {error}", component.file)));
        }
    }
}

fn show_notice(notice: Notice) {
    let line = match notice {
        Notice::Progress { progress, total, message } => {
            format!(
                "progress {progress}{} {}",
                total.map(|total| format!("/{total}")).unwrap_or_default(),
                message.unwrap_or_default()
            )
        }
        Notice::Log { level, data, .. } => {
            format!("{level:?}: {}", data.as_str().map_or_else(|| data.to_string(), str::to_owned))
        }
    };
    eprintln!("{}", printable(line.trim_end()));
}

fn readable(result: &Value) -> String {
    let blocks = result["content"].as_array().into_iter().flatten().map(|block| {
        match (block["text"].as_str(), block["data"].as_str()) {
            (Some(text), _) => text.to_owned(),
            (_, Some(base64)) => format!(
                "[{}, {}; --json prints it]",
                block["mimeType"].as_str().unwrap_or_default(),
                Size(base64.len() / 4 * 3)
            ),
            _ => block.to_string(),
        }
    });
    blocks.collect::<Vec<_>>().join("\n")
}
