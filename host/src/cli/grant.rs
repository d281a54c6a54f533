//! `grant`: lets a component use folders, hosts and variables.

use std::io::{BufRead, IsTerminal};
use std::process::ExitCode;

use anyhow::Context;

use super::options::FolderArgs;
use super::print;
use super::secret::prompt_for_value;
use crate::config::{Folder, Overrides, Policy};
use crate::setup::grants::{self, EditError, Grant, needs, secrets};
use crate::setup::survey;
use crate::tool::text::{printable, shortened};
use crate::tool::{Need, NeedKind};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  mcp-wasm-host grant --dir tools files --read ~/project --write ~/project/out
  mcp-wasm-host grant --dir tools fetch --net api.example.com --net '*.example.org'
  mcp-wasm-host grant --dir tools weather")]
pub struct Args {
    /// The component: its file's name without the extension
    name: String,
    #[command(flatten)]
    folder: FolderArgs,
    #[command(flatten)]
    grants: GrantArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Grants (each may be repeated)")]
pub struct GrantArgs {
    /// A folder to read
    #[arg(long, value_name = "FOLDER", value_hint = clap::ValueHint::DirPath)]
    read: Vec<String>,
    /// A folder to read and change
    #[arg(long, value_name = "FOLDER", value_hint = clap::ValueHint::DirPath)]
    write: Vec<String>,
    /// A host for HTTP requests: example.com, *.example.com or 127.0.0.1:8080
    #[arg(long, value_name = "HOST")]
    net: Vec<String>,
    /// A variable of the server's environment
    #[arg(long, value_name = "VARIABLE")]
    env: Vec<String>,
}

impl GrantArgs {
    pub fn parse(&self) -> Result<Vec<Grant>, EditError> {
        use NeedKind::{Env, Net, Read, Write};
        let flags = [(Read, &self.read), (Write, &self.write), (Net, &self.net), (Env, &self.env)];
        flags.into_iter().flat_map(|(kind, values)| values.iter().map(move |value| Grant::new(kind, value))).collect()
    }
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let folder = args.folder.existing()?;
    let name = component_in(&folder, &args.name)?;
    let wanted = args.grants.parse()?;
    if wanted.is_empty() {
        return ask_about_needs(&folder, &name).await;
    }
    add(&folder, &name, &wanted)?;
    Ok(ExitCode::SUCCESS)
}

/// The name as its file spells it.
pub fn component_in(folder: &Folder, name: &str) -> anyhow::Result<String> {
    Ok(grants::find_component(name, &survey::component_names(folder)?, format!("in {:?}", folder.dir))?)
}

pub fn print_held(folder: &Folder, name: &str, held: &[Grant]) -> std::io::Result<()> {
    print(&format!("{name} now has {}\nConfiguration: {}", Grant::list(held), folder.config_file().display()))
}

fn add(folder: &Folder, name: &str, wanted: &[Grant]) -> anyhow::Result<()> {
    print_held(folder, name, &grants::grant(folder, name, wanted)?)?;
    for grant in wanted {
        if let Grant::Env(variable) = grant
            && std::env::var_os(variable).is_none()
        {
            let store = folder.command("secret set", &[name, variable]);
            eprintln!("{variable} is not set here. Set it where the server starts, or store a value with: {store}");
        }
    }
    Ok(())
}

async fn ask_about_needs(folder: &Folder, name: &str) -> anyhow::Result<ExitCode> {
    let policy = Policy::load(folder, Overrides::default())?;
    let declared = survey::needs_of(folder, &policy, name).await.with_context(|| {
        format!("cannot learn what {name:?} needs; you can still grant with --read, --write, --net or --env")
    })?;
    let unmet: Vec<_> = declared.iter().filter(|need| !policy.settings(name).meets(need)).collect();
    if unmet.is_empty() {
        let state = if declared.is_empty() { "declares no needs" } else { "has all that it asks for" };
        print(&format!("{name} {state}. To grant more, add --read, --write, --net or --env."))?;
    }
    let mut status = ExitCode::SUCCESS;
    for need in unmet {
        // The reason is the component's own text. Quoted, it cannot pass for ours.
        eprintln!("\n{} asks {}: {:?}", printable(name), needs::describe(need), shortened(&need.reason, 300));
        if let Err(error) = ask_about(folder, name, need) {
            eprintln!("Not granted: {}", printable(&error.to_string()));
            if let Some(command) = needs::command(folder, name, need) {
                eprintln!("To grant it later: {command}");
            }
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}

fn ask_about(folder: &Folder, name: &str, need: &Need) -> anyhow::Result<()> {
    match (need.kind, need.value.as_deref()) {
        (NeedKind::Secret, Some(key)) => {
            grants::check_variable(key)?;
            let value = if std::io::stdin().is_terminal() { prompt_for_value(key)? } else { answer("Value:")? };
            if !value.is_empty() {
                secrets::set(folder, name, key, value.as_bytes())?;
                print(&format!("Stored {key} for {name}"))?;
            }
        }
        (_, Some(value)) => {
            let grant = needs::as_declared(need.kind, value)?;
            if ["y", "yes"].contains(&answer("Allow it? [y/N]")?.trim().to_lowercase().as_str()) {
                add(folder, name, &[grant])?;
            }
        }
        (NeedKind::Secret | NeedKind::Unknown, None) => return Err(EditError::UnknownNeed.into()),
        (kind, None) => loop {
            let typed = answer("Which one? (Enter for none)")?;
            // Dragging a folder into a terminal, or "Copy as path", quotes it.
            let typed = typed.trim().trim_matches(['"', '\'']);
            if typed.is_empty() {
                break;
            }
            match Grant::new(kind, typed).map_err(Into::into).and_then(|grant| add(folder, name, &[grant])) {
                Err(error) if std::io::stdin().is_terminal() => eprintln!("{error}"),
                outcome => return outcome,
            }
        },
    }
    Ok(())
}

fn answer(question: &str) -> anyhow::Result<String> {
    eprint!("{question} ");
    Ok(std::io::stdin().lock().lines().next().context("the input ended before an answer")??)
}
