//! `add`: takes a component into the tools folder, or restores the folder from its lock file.

use std::process::ExitCode;

use super::options::FolderArgs;
use crate::setup::grants::needs;
use crate::setup::share::{Collection, Digest, Installed, Request, Source};
use crate::tool::text::{printable, shortened};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  mcp-wasm-host add --dir tools ghcr.io/acme/weather:1.0
  mcp-wasm-host add --dir tools https://example.com/weather.wasm --name forecast
  mcp-wasm-host add --dir tools")]
pub struct Args {
    /// A registry reference, an https:// URL or a file
    source: Option<String>,
    #[command(flatten)]
    folder: FolderArgs,
    /// The component's name [default: the last part of the source]
    #[arg(long, requires = "source")]
    name: Option<String>,
    /// Accept only the file with this SHA-256
    #[arg(long, value_name = "sha256:HEX", requires = "source", value_parser = |text: &str| Digest::try_from(text.to_owned()))]
    digest: Option<Digest>,
    /// Give this source the grants, secrets and store that the name already has
    #[arg(long, requires = "source")]
    trust: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    // Not by clap, whose error would repeat a URL's password.
    let Some(source) = args.source.as_deref().map(str::parse::<Source>).transpose()? else {
        let mut collection = Collection::open(args.folder.existing()?)?;
        let requests = collection.locked(&[])?;
        anyhow::ensure!(!requests.is_empty(), "the folder's lock file lists nothing to restore; give a source to add");
        return Ok(install_all(&mut collection, &requests).await);
    };
    let name = args.name.unwrap_or_else(|| source.name_and_extension().0);
    let request = Request { name, source, digest: args.digest, is_trusted: args.trust };
    Ok(install_all(&mut Collection::open(args.folder.locate()?)?, &[request]).await)
}

/// One failure does not stop the others.
pub async fn install_all(collection: &mut Collection, requests: &[Request]) -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    for request in requests {
        eprintln!("Getting {} from {}", printable(&request.name), request.source);
        match collection.install(request).await {
            Ok(installed) => report(collection, &request.name, &installed),
            Err(error) => {
                eprintln!("error: {}: {}", printable(&request.name), printable(&error.to_string()));
                status = ExitCode::FAILURE;
            }
        }
    }
    status
}

fn report(collection: &Collection, name: &str, installed: &Installed) {
    let Installed { file, digest, component, set_aside } = installed;
    let Some(component) = component else { return println!("{name} is up to date ({digest})") };
    if let Some(copy) = set_aside {
        println!("Kept the file that was there as {}", copy.display());
    }
    let tools: Vec<_> = component.tools.iter().map(|tool| tool.name.as_str()).collect();
    println!("Installed {} ({digest})\nTools: {}", file.display(), printable(&tools.join(", ")));
    if component.needs.is_empty() {
        println!("It asks for no grants.");
    }
    for need in &component.needs {
        // The reason is the component's own text. Quoted, it cannot pass for ours.
        println!("It asks {}: {:?}", needs::describe(need), shortened(&need.reason, 300));
        if collection.policy.settings(name).meets(need) {
            println!("  Already granted.");
        } else if let Some(command) = needs::command(&collection.folder, name, need) {
            println!("  Not granted. To allow it: {command}");
        }
    }
}
