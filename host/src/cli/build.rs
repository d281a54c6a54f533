//! `build`: turns sources into .wasm files.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::ensure;
use bytesize::ByteSize;

use super::options::FolderArgs;
use crate::config::Folder;
use crate::setup::build::{self, Project};
use crate::setup::files::replace_file;
use crate::setup::share;
use crate::tool::text::printable;

#[derive(Debug, clap::Args)]
#[command(
    mut_arg("dir", |dir| dir.required(false).default_value(".")),
    after_help = "Examples:
  mcp-wasm-host build --dir tools                  every project in a subfolder
  mcp-wasm-host build --dir tools search           tools/search/ to tools/search.wasm
  mcp-wasm-host build notes.py -o out/notes.wasm"
)]
pub struct Args {
    /// A project's folder or a source file, by its path or by its name in the tools folder
    #[arg(value_name = "SOURCE", value_hint = clap::ValueHint::AnyPath)]
    sources: Vec<PathBuf>,
    #[command(flatten)]
    folder: FolderArgs,
    /// Write this file, not NAME.wasm in the tools folder
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let folder = args.folder.locate()?;
    let projects = Project::find(&folder.dir, &args.sources)?;
    ensure!(
        !projects.is_empty(),
        "{:?} has no Rust, Go, C or Zig project in a subfolder; name a source, such as `.`",
        folder.dir
    );
    ensure!(projects.len() == 1 || args.out.is_none(), "--out names one file, so give one source");
    let failures = projects.iter().filter(|project| !build_and_report(&folder, project, args.out.as_deref())).count();
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Says whether it succeeded. After a failure the last good file is still there.
pub fn build_and_report(folder: &Folder, project: &Project, out: Option<&Path>) -> bool {
    let (name, started) = (printable(&project.name), Instant::now());
    eprintln!("Building {name}");
    let output = out.map_or_else(|| project.output_in(&folder.dir), Path::to_owned);
    let built = (|| {
        if out.is_none() {
            share::check_unreserved(folder, &project.name)?;
        }
        let wasm = build::build(project, &folder.home)?;
        replace_file(&output, &wasm)?;
        anyhow::Ok(ByteSize(wasm.len() as u64))
    })();
    match &built {
        Ok(size) => eprintln!("Built {} ({size}) in {:.1} s", output.display(), started.elapsed().as_secs_f32()),
        Err(error) => eprintln!("error: cannot build {name}: {}", printable(&format!("{error:#}"))),
    }
    built.is_ok()
}
