//! `secret`: stores values that a component sees as environment variables.

use std::io::{IsTerminal, Read};
use std::process::ExitCode;

use anyhow::{Context, bail};

use super::grant::component_in;
use super::options::FolderArgs;
use super::print;
use crate::config::Folder;
use crate::setup::grants::{check_variable, secrets};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  mcp-wasm-host secret set --dir tools weather API_TOKEN
  mcp-wasm-host secret set --dir tools weather API_TOKEN < token.txt
  mcp-wasm-host secret list --dir tools
  mcp-wasm-host secret remove --dir tools weather API_TOKEN")]
pub struct Args {
    action: Action,
    /// The component: its file's name without the extension
    name: Option<String>,
    /// The variable's name
    key: Option<String>,
    /// Caught here, because clap's own refusal would print it.
    #[arg(hide = true)]
    value: Vec<String>,
    #[command(flatten)]
    folder: FolderArgs,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Action {
    /// Read the value from a prompt or from stdin, and store it
    Set,
    /// Show the names of the secrets, never their values
    List,
    /// Delete a secret
    Remove,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    if !args.value.is_empty() {
        bail!("a value on the command line stays in the shell's history; leave it out and type it, or pipe it in");
    }
    match (args.action, args.name, args.key) {
        (Action::Set, Some(name), Some(key)) => {
            let folder = args.folder.existing()?;
            let name = component_in(&folder, &name)?;
            check_variable(&key)?;
            secrets::set(&folder, &name, &key, &read_value(&key)?)?;
            print(&format!("Stored {key} for {name} in {}", folder.secrets_file().display()))?;
        }
        (Action::Remove, Some(name), Some(key)) => {
            secrets::remove(&args.folder.locate()?, &name, &key)?;
            print(&format!("Removed {key} from {name}"))?;
        }
        (Action::List, name, None) => list(&args.folder.locate()?, name.as_deref())?,
        (Action::List, ..) => bail!("`secret list` takes at most a component's name"),
        _ => bail!("name the component and the variable, as in `secret set --dir tools weather API_TOKEN`"),
    }
    Ok(ExitCode::SUCCESS)
}

pub fn prompt_for_value(key: &str) -> std::io::Result<String> {
    rpassword::prompt_password(format!("Value of {key} (not shown): "))
}

fn read_value(key: &str) -> anyhow::Result<Vec<u8>> {
    if std::io::stdin().is_terminal() {
        return Ok(prompt_for_value(key)?.into_bytes());
    }
    let mut value = Vec::new();
    std::io::stdin().take(secrets::MAX_BYTES as u64 + 1).read_to_end(&mut value).context("cannot read stdin")?;
    Ok(value)
}

fn list(folder: &Folder, only: Option<&str>) -> anyhow::Result<()> {
    let mut stored = secrets::load(folder)?.components;
    if let Some(name) = only {
        stored.retain(|component, _| *component == name.to_lowercase());
        if stored.is_empty() {
            component_in(folder, name)?;
        }
    }
    if stored.is_empty() {
        eprintln!("No secrets are stored.");
    }
    for (component, values) in &stored {
        values.keys().try_for_each(|key| print(&format!("{component}\t{key}")))?;
    }
    Ok(())
}
