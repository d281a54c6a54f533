//! `push`: publishes a component to an OCI registry.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;

use crate::setup::share;
use crate::tool::text::shell_word;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  mcp-wasm-host push tools/weather.wasm ghcr.io/acme/weather:1.0
  mcp-wasm-host push --dir tools weather localhost:5000/weather")]
pub struct Args {
    /// The .wasm file, or with --dir a component's name
    file: PathBuf,
    /// REGISTRY/REPOSITORY[:TAG]
    reference: String,
    /// The tools folder that holds the component
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    dir: Option<PathBuf>,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let reference = share::parse_reference(&args.reference)?;
    let named = args.dir.and_then(|dir| share::file_named(&dir, args.file.to_str()?));
    let file = named.unwrap_or(args.file);

    let spinner = indicatif::ProgressBar::new_spinner().with_message(format!("Uploading to {reference}"));
    spinner.enable_steady_tick(Duration::from_millis(100));
    let pushed = share::push(&file, &reference).await;
    spinner.finish_and_clear();

    let digest = pushed.with_context(|| format!("cannot push {file:?} to {reference}"))?;
    println!("Pushed {reference} ({digest})");
    println!("To use it: mcp-wasm-host add --dir FOLDER {}", shell_word(&reference.to_string()));
    Ok(ExitCode::SUCCESS)
}
