//! `list`: shows an author what a folder serves, what each definition costs, and what is wrong.

use std::fmt::Write;
use std::process::ExitCode;

use super::options::{FolderArgs, RunArgs};
use crate::catalog::{ComponentReport, Report, ToolReport};
use crate::config::{Folder, Policy};
use crate::reload;
use crate::setup::grants::needs;
use crate::tool::text::shortened;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  mcp-wasm-host list --dir tools-wasm\n  mcp-wasm-host list --dir tools-wasm --json"
)]
pub struct Args {
    #[command(flatten)]
    folder: FolderArgs,
    /// Print JSON, with each whole definition
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    run: RunArgs,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let folder = args.folder.existing()?;
    let policy = Policy::load(&folder, args.run.overrides()?)?;
    let report = reload::start_unwatched(folder.clone(), policy, args.run.raw_schemas)?.scanned().await.report();
    super::print(&if args.json { serde_json::to_string_pretty(&report)? } else { describe(&report, &folder)? })?;
    Ok(ExitCode::SUCCESS)
}

fn describe(report: &Report, folder: &Folder) -> Result<String, std::fmt::Error> {
    let mut text = String::new();
    let width = report.tools.iter().map(|tool| tool.name.len()).max().unwrap_or_default();
    let mut tools = std::collections::HashMap::<&str, Vec<&ToolReport>>::new();
    report.tools.iter().for_each(|tool| tools.entry(&tool.component).or_default().push(tool));
    for component in &report.components {
        writeln!(text, "{}", component.file)?;
        for tool in tools.remove(component.name.as_str()).unwrap_or_default() {
            let summary = tool.definition["description"].as_str().and_then(|description| description.lines().next());
            writeln!(
                text,
                "  {:width$}  {:>5} characters  {}",
                tool.name,
                tool.characters,
                shortened(summary.unwrap_or_default(), 80)
            )?;
            tool.warnings.iter().try_for_each(|warning| writeln!(text, "    warning: {warning}"))?;
        }
        describe_troubles(&mut text, component, folder)?;
    }
    report.problems.iter().try_for_each(|problem| writeln!(text, "warning: {problem}"))?;
    if report.components.is_empty() {
        return Ok(format!(
            "{text}{} holds no .wasm, .py, .js or .ts file; `mcp-wasm-host new` makes one.",
            folder.dir.display()
        ));
    }
    let characters: usize = report.tools.iter().map(|tool| tool.characters).sum();
    let count = report.tools.len();
    Ok(format!("{text}{count} tool{}, {characters} characters in all", if count == 1 { "" } else { "s" }))
}

fn describe_troubles(text: &mut String, component: &ComponentReport, folder: &Folder) -> std::fmt::Result {
    if let Some(error) = &component.error {
        writeln!(text, "  error: {}", error.replace('\n', "\n    "))?;
    }
    component.warnings.iter().try_for_each(|warning| writeln!(text, "  warning: {warning}"))?;
    for need in &component.unmet {
        writeln!(text, "  asks {}: {:?}", needs::describe(need), need.reason)?;
    }
    if !component.unmet.is_empty() {
        writeln!(text, "    to grant: {}", folder.command("grant", &[&component.name]))?;
    }
    Ok(())
}
