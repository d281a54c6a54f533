//! `revoke`: takes grants back.

use std::process::ExitCode;

use super::grant::{GrantArgs, print_held};
use super::options::FolderArgs;
use super::print;
use crate::config::Config;
use crate::setup::grants::{self, secrets};
use crate::setup::survey;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  mcp-wasm-host revoke --dir tools files --write ~/project/out
  mcp-wasm-host revoke --dir tools files")]
pub struct Args {
    /// The component: its file's name without the extension
    name: String,
    #[command(flatten)]
    folder: FolderArgs,
    #[command(flatten)]
    grants: GrantArgs,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    // Grants outlive their component and their folder, so neither has to exist.
    let folder = args.folder.locate()?;
    let mut known = survey::component_names(&folder).unwrap_or_default();
    known.extend(Config::load(&folder)?.components.into_keys());
    let name = grants::find_component(&args.name, &known, format!("in {:?} or its configuration", folder.dir))?;

    let revoked = grants::revoke(&folder, &name, &args.grants.parse()?)?;
    for grant in &revoked.removed {
        print(&format!("Revoked {grant}"))?;
    }
    print_held(&folder, &name, &revoked.remaining)?;
    for key in secrets::load(&folder)?.components.remove(&name.to_lowercase()).unwrap_or_default().keys() {
        print(&format!("It keeps the secret {key}; to remove it: {}", folder.command("secret remove", &[&name, key])))?;
    }
    Ok(ExitCode::SUCCESS)
}
