//! `doctor`: checks an installation and prints the fix for each problem.

use std::process::ExitCode;

use super::install::{ClientConfigArg, client_parser};
use super::options::FolderArgs;
use super::print;
use crate::config::Home;
use crate::setup::clients::{Client, Machine};
use crate::setup::doctor::{self, ClientCheck, Finding, Severity};

#[derive(Debug, clap::Args)]
#[command(mut_arg("dir", |dir| dir.required(false).help("The tools folder [default: each that a client serves]")))]
#[command(after_help = "Examples:
  mcp-wasm-host doctor
  mcp-wasm-host doctor --dir tools
  mcp-wasm-host doctor vscode --dir tools --client-config .vscode/mcp.json")]
pub struct Args {
    /// Check only this client, which must have an entry
    #[arg(value_parser = client_parser(), ignore_case = true)]
    client: Option<Client>,
    #[command(flatten)]
    folder: Option<FolderArgs>,
    #[command(flatten)]
    file: ClientConfigArg,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (home, folder) = (Home::locate()?, args.folder.map(|folder| folder.locate()).transpose()?);
    let clients = ClientCheck::new(&home, &Machine::this()?, args.client, args.file.given()?, folder.clone())?;
    let folders = folder.map_or_else(|| clients.folders(), |folder| vec![folder]);

    let mut severities = show("This host", doctor::check_home(&home))?;
    // The folders go before the clients, so that an entry is started with a warm cache.
    for folder in &folders {
        severities.extend(show(&format!("Tools in {}", folder.dir.display()), doctor::check_folder(folder).await)?);
    }
    severities.extend(show("Clients", clients.run().await)?);
    severities.extend(show("Left behind", doctor::find_leftovers(&home, &folders))?);

    let count = |wanted| severities.iter().filter(|severity| **severity == wanted).count();
    print(&format!("Problems: {}. Warnings: {}.", count(Severity::Problem), count(Severity::Warning)))?;
    Ok(if count(Severity::Problem) == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn show(title: &str, findings: Vec<Finding>) -> std::io::Result<Vec<Severity>> {
    let line = |label: &str, text: &str| format!("  {label:<8} {}\n", text.replace('\n', "\n           "));
    let mut section = format!("{title}\n");
    for finding in &findings {
        let label = match finding.severity {
            Severity::Fine => "ok",
            Severity::Warning => "warning",
            Severity::Problem => "PROBLEM",
        };
        section += &line(label, &finding.text);
        section.extend(finding.fix.iter().map(|fix| line("", &format!("fix: {fix}"))));
    }
    if !findings.is_empty() {
        print(&(section + "\n"))?;
    }
    Ok(findings.iter().map(|finding| finding.severity).collect())
}
