//! `install`: adds this server to a client's configuration.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};

use super::options::FolderArgs;
use super::print;
use crate::config::{Folder, Overrides, Policy, expand_home};
use crate::setup::clients::{self, Client, ClientFile, Entry, Machine, Plan, Saved};
use crate::setup::grants::needs;
use crate::setup::survey;
use crate::tool::text::printable;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  mcp-wasm-host install claude-desktop --dir tools
  mcp-wasm-host install vscode --dir tools --client-config .vscode/mcp.json
  mcp-wasm-host install cursor --dir tools --compact -- --timeout 45s
  mcp-wasm-host install --print --dir tools")]
pub struct Args {
    #[arg(value_parser = client_parser(), ignore_case = true, required_unless_present = "print")]
    client: Option<Client>,
    #[command(flatten)]
    folder: FolderArgs,
    #[command(flatten)]
    file: ClientConfigArg,
    /// The entry's name in the client [default: mcp-wasm-host]
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    name: Option<String>,
    /// Print the entry as JSON, and change nothing
    #[arg(long)]
    print: bool,
    /// Have the server publish only find_tools and call_tool
    #[arg(long)]
    compact: bool,
    /// Further flags for the server
    #[arg(last = true, value_name = "FLAGS")]
    flags: Vec<String>,
}

pub fn client_parser() -> impl TypedValueParser<Value = Client> {
    PossibleValuesParser::new(Client::ALL.map(Client::id)).try_map(|id| id.parse::<Client>())
}

#[derive(Debug, clap::Args)]
pub struct ClientConfigArg {
    /// The client's configuration file, if it is not in the usual place
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    client_config: Option<PathBuf>,
}

impl ClientConfigArg {
    pub fn given(&self) -> std::io::Result<Option<PathBuf>> {
        self.client_config.as_deref().map(|file| std::path::absolute(expand_home(file))).transpose()
    }

    pub fn or_usual(&self, client: Client) -> anyhow::Result<PathBuf> {
        match self.given()? {
            Some(file) => Ok(file),
            None => Ok(Machine::this()?.config_file(client, Path::exists)),
        }
    }
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let client = args.client.unwrap_or(Client::ClaudeDesktop);
    let (folder, path) = (args.folder.existing()?, args.file.or_usual(client)?);
    let flags = args.compact.then(|| "--compact".to_owned()).into_iter().chain(args.flags).collect();
    let entry = Entry::new(&folder, flags).context("cannot tell a client how to start this program")?;
    if args.print {
        let name = args.name.as_deref().unwrap_or(clients::DEFAULT_NAME);
        print(&format!("{:#}", ClientFile::example(client, &path, name, &entry)))?;
        eprintln!("{} reads {}", client.title(), path.display());
        return Ok(ExitCode::SUCCESS);
    }

    let plan = Plan::new(&ClientFile::open(client, &path)?, entry, &folder, args.name.as_deref())?;
    // An earlier --profile or --config may have been kept.
    warm_cache(&plan.entry.folder().unwrap_or(folder.clone())).await?;
    let tools = clients::probe(&plan.entry).await.with_context(|| format!("{path:?} was left as it is"))?;
    let listed = if tools.is_empty() { "no tools yet".to_owned() } else { tools.join(", ") };
    print(&format!("The server starts, and lists {listed}"))?;

    let saved = clients::install(client, &path, &plan, &folder)?;
    let state = if saved == Saved::Unchanged { "already" } else { "now" };
    print(&format!("The entry {:?} is {state} in {}", plan.name, path.display()))?;
    if let Some(old) = &plan.displaced {
        print(&format!("It replaces one with the arguments {:?}; give any that you still want again", old.args))?;
    }
    print_next_step(client, &saved)?;
    Ok(ExitCode::SUCCESS)
}

pub fn print_next_step(client: Client, saved: &Saved) -> std::io::Result<()> {
    if let Saved::Replaced { backup } = saved {
        print(&format!("Backup: {}", backup.display()))?;
    }
    print(client.next_step())
}

/// Compiles everything now, since a client would not wait for it, and says what will not work yet.
async fn warm_cache(folder: &Folder) -> anyhow::Result<()> {
    eprintln!("Loading {}", folder.dir.display());
    let report = survey::report(folder, Policy::load(folder, Overrides::default())?).await?;
    for component in &report.components {
        let name = printable(&component.name);
        if let Some(error) = &component.error {
            eprintln!("warning: {name} does not load: {}", printable(error));
        }
        for need in &component.unmet {
            let fix = needs::command(folder, &component.name, need).map(|command| format!(": {command}"));
            eprintln!("note: {name} asks {}{}", needs::describe(need), fix.unwrap_or_default());
        }
    }
    Ok(())
}
