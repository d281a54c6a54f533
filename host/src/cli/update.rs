//! `update`: gets what each added component's source holds now.

use std::process::ExitCode;

use super::add::install_all;
use super::options::FolderArgs;
use crate::setup::share::Collection;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  mcp-wasm-host update --dir tools
  mcp-wasm-host update --dir tools weather

To move to another tag, add it: mcp-wasm-host add --dir tools ghcr.io/acme/weather:2.0")]
pub struct Args {
    /// The components to update [default: all in the lock file]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    folder: FolderArgs,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut collection = Collection::open(args.folder.existing()?)?;
    let mut requests = collection.locked(&args.names)?;
    if requests.is_empty() {
        println!("Nothing to update: no component of this folder came from `add`.");
    }
    requests.iter_mut().for_each(|request| request.digest = None);
    Ok(install_all(&mut collection, &requests).await)
}
