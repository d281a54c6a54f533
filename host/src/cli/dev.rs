//! `dev`: rebuilds on save, shows what loads, and makes the calls that are typed.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tokio::io::{AsyncBufReadExt, BufReader};

use super::build::build_and_report;
use super::call;
use super::options::{FolderArgs, RunArgs};
use crate::catalog::{Change, Report};
use crate::config::{Folder, Policy};
use crate::dispatch::Dispatcher;
use crate::reload::{self, Catalogs};
use crate::setup::build::Project;
use crate::tool::text::printable;

/// Watching would take in every `target/` folder, and a build dwarfs this wait.
const LOOK_EVERY: Duration = Duration::from_millis(200);

#[derive(Debug, clap::Args)]
#[command(after_help = "While it runs, type a call as after `call`: TOOL KEY=VALUE..., or TOOL and a JSON object.

Examples:
  mcp-wasm-host dev --dir tools
  mcp-wasm-host dev --dir tools ~/src/search --allow search read ~/notes")]
pub struct Args {
    /// The projects to rebuild [default: every one in a subfolder]
    #[arg(value_name = "SOURCE", value_hint = clap::ValueHint::AnyPath)]
    sources: Vec<PathBuf>,
    #[command(flatten)]
    folder: FolderArgs,
    #[command(flatten)]
    run: RunArgs,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let folder = args.folder.existing()?;
    // A mistyped source is an error now; later it is a save in progress.
    Project::find(&folder.dir, &args.sources)?;
    let policy = Policy::load(&folder, args.run.overrides()?)?;
    let server = policy.config.server.clone();
    let catalogs = reload::start(folder.clone(), policy, args.run.raw_schemas)?;

    eprintln!("Watching {}. Type TOOL KEY=VALUE... to call a tool; Ctrl-C stops.", folder.dir.display());
    std::thread::spawn(move || rebuild_on_save(&folder, &args.sources));
    tokio::join!(show_loads(catalogs.clone()), make_typed_calls(Dispatcher::new(catalogs, &server))).1?;
    Ok(ExitCode::SUCCESS)
}

fn rebuild_on_save(folder: &Folder, sources: &[PathBuf]) -> ! {
    let mut built = HashMap::new();
    loop {
        for project in Project::find(&folder.dir, sources).unwrap_or_default() {
            // Taken first, so that a save during the build causes another.
            let fingerprint = project.fingerprint();
            if !project.is_served_in(&folder.dir) && built.get(&project.path) != Some(&fingerprint) {
                build_and_report(folder, &project, None);
                built.insert(project.path, fingerprint);
            }
        }
        std::thread::sleep(LOOK_EVERY);
    }
}

async fn show_loads(mut catalogs: Catalogs) {
    let (mut shown_until, mut problems) = (jiff::Timestamp::MIN, Vec::new());
    loop {
        let report = catalogs.changed().await.report();
        for change in report.changes.iter().filter(|change| change.time > shown_until) {
            eprintln!("{}", printable(&describe(change, &report)));
        }
        for problem in report.problems.iter().filter(|problem| !problems.contains(*problem)) {
            eprintln!("warning: {}", printable(problem));
        }
        shown_until = report.changes.last().map_or(shown_until, |change| change.time);
        problems = report.problems;
    }
}

fn describe(change: &Change, report: &Report) -> String {
    let Change { file, outcome, milliseconds, .. } = change;
    let Some(component) = report.components.iter().find(|component| component.file == *file) else {
        return format!("{file} {outcome}");
    };
    if let Some(error) = &component.error {
        let fallback = if component.state == "stale" { "; its last good version still serves" } else { "" };
        return format!("error: {file} did not load{fallback}: {error}");
    }
    let tools: Vec<_> = report.tools.iter().filter(|tool| tool.component == component.name).collect();
    let names: Vec<_> = tools.iter().map(|tool| tool.name.as_str()).collect();
    let mut lines = vec![format!("{file} {outcome} in {milliseconds:.0} ms: {}", names.join(", "))];
    lines.extend(component.warnings.iter().map(|warning| format!("  warning: {warning}")));
    for tool in tools {
        lines.extend(tool.warnings.iter().map(|warning| format!("  warning: {}: {warning}", tool.name)));
    }
    lines.join("\n")
}

async fn make_typed_calls(dispatcher: Arc<Dispatcher>) -> std::io::Result<()> {
    let (mut lines, mut last) = (BufReader::new(tokio::io::stdin()).split(b'\n'), None);
    while let Some(line) = lines.next_segment().await? {
        last = Some(String::from_utf8_lossy(&line).trim().to_owned()).filter(|line| !line.is_empty()).or(last);
        if let Some(line) = &last
            && let Err(error) = make_call(&dispatcher, line).await
        {
            eprintln!("error: {}", printable(&format!("{error:#}")));
        }
    }
    Ok(())
}

async fn make_call(dispatcher: &Arc<Dispatcher>, line: &str) -> anyhow::Result<ExitCode> {
    let (tool, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let words = if rest.trim_start().starts_with('{') {
        vec![rest.to_owned()]
    } else {
        // On Windows a backslash is part of a path.
        let rest = if cfg!(windows) { &rest.replace('\\', r"\\") } else { rest };
        shlex::split(rest).context("a quote is not closed")?
    };
    anyhow::ensure!(words != ["-"], "type the JSON object after the tool's name");
    call::call_and_show(dispatcher, tool, call::arguments(&words)?, false).await
}
