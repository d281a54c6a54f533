//! `uninstall`: takes this server out of a client's configuration.

use std::process::ExitCode;

use super::install::{ClientConfigArg, client_parser, print_next_step};
use super::options::FolderArgs;
use super::print;
use crate::config::Home;
use crate::setup::clients::{self, Client};

#[derive(Debug, clap::Args)]
#[command(mut_arg("dir", |dir| dir.required(false)), after_help = "Examples:
  mcp-wasm-host uninstall claude-desktop
  mcp-wasm-host uninstall cursor --dir tools")]
pub struct Args {
    #[arg(value_parser = client_parser(), ignore_case = true)]
    client: Client,
    #[command(flatten)]
    folder: Option<FolderArgs>,
    #[command(flatten)]
    file: ClientConfigArg,
    /// The entry's name in the client
    #[arg(long)]
    name: Option<String>,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (path, folder) = (args.file.or_usual(args.client)?, args.folder.map(|folder| folder.locate()).transpose()?);
    let (names, saved) =
        clients::uninstall(args.client, &path, args.name.as_deref(), folder.as_ref(), &Home::locate()?)?;
    if names.is_empty() {
        let of_folder = folder.map(|folder| format!(" for {}", folder.dir.display())).unwrap_or_default();
        print(&format!("{} has no such entry{of_folder}; nothing was changed", path.display()))?;
        return Ok(ExitCode::SUCCESS);
    }
    names.iter().try_for_each(|name| print(&format!("Removed {name:?} from {}", path.display())))?;
    print_next_step(args.client, &saved)?;
    Ok(ExitCode::SUCCESS)
}
