//! `pack`: makes a Claude Desktop bundle of this host and a folder's tools.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use clap::builder::NonEmptyStringValueParser;

use super::options::FolderArgs;
use super::print;
use crate::config::Size;
use crate::setup::bundle::{self, About};
use crate::tool::legal_name;
use crate::tool::text::printable;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  mcp-wasm-host pack --dir tools -o tools.mcpb
  mcp-wasm-host pack --dir tools --name reports --bundle-version 1.1.0 --host mcp-wasm-host.exe")]
pub struct Args {
    #[command(flatten)]
    folder: FolderArgs,
    /// The bundle to write [default: NAME.mcpb]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The bundle's name; keep it, and an upgrade keeps the stores [default: the folder's name]
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    name: Option<String>,
    /// The bundle's version
    #[arg(long, value_name = "VERSION", default_value = "1.0.0", value_parser = parse_version)]
    bundle_version: String,
    /// Who made it
    #[arg(long, default_value = "Unknown")]
    author: String,
    /// A sentence about it [default: a list of the components]
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// Pack this executable of the host, for a colleague on another system [default: this one]
    #[arg(long, value_name = "FILE")]
    host: Option<PathBuf>,
}

fn parse_version(text: &str) -> Result<String, &'static str> {
    let numbers: Vec<_> = text.split(['-', '+']).next().unwrap_or_default().split('.').collect();
    let is_valid = numbers.len() == 3 && numbers.iter().all(|number| number.parse::<u32>().is_ok());
    is_valid.then(|| text.to_owned()).ok_or("write three numbers, such as 1.2.0")
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let folder = args.folder.existing()?;
    let name = args.name.unwrap_or_else(|| folder.dir.file_name().unwrap_or_default().to_string_lossy().into_owned());
    let output = args.output.unwrap_or_else(|| format!("{}.mcpb", legal_name(&name)).into());
    let is_bundle = output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mcpb"));
    ensure!(is_bundle, "{output:?} must end in .mcpb, or Claude Desktop will not open it");

    let about = About { name, version: args.bundle_version, author: args.author, description: args.description };
    let packed = bundle::pack(&folder, &about, &args.host.map_or_else(std::env::current_exe, Ok)?, &output).await?;
    print(&format!(
        "Wrote {} ({}) for {}; tools: {}",
        output.display(),
        Size(packed.bytes),
        packed.platform,
        packed.tools
    ))?;
    packed.access.iter().try_for_each(|line| print(&format!("  {line}")))?;
    packed.notes.iter().for_each(|note| eprintln!("note: {}", printable(note)));
    Ok(ExitCode::SUCCESS)
}
