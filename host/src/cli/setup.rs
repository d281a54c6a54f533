//! `setup`: builds the interpreter that serves a language's source files.

use std::process::ExitCode;

use anyhow::Context;

use crate::config::Home;
use crate::setup::build::interpreter::{JS, PYTHON};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  mcp-wasm-host setup python      needs Python, and downloads a pinned toolchain from PyPI
  mcp-wasm-host setup js          needs Node.js, and downloads a pinned toolchain from npm")]
pub struct Args {
    /// Which interpreters to build
    #[arg(value_name = "LANGUAGE", required = true, ignore_case = true)]
    languages: Vec<Language>,
    /// Build even if the installed one is up to date
    #[arg(long)]
    force: bool,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Language {
    #[value(alias = "py")]
    Python,
    #[value(aliases = ["ts", "javascript", "typescript"])]
    Js,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let home = Home::locate()?;
    for language in args.languages {
        let interpreter = match language {
            Language::Python => &PYTHON,
            Language::Js => &JS,
        };
        let (name, file) = (interpreter.name, home.interpreter_file(interpreter.name));
        if interpreter.is_current(&home) && !args.force {
            println!("The {name} interpreter is up to date: {}", file.display());
            continue;
        }
        eprintln!("Building the {name} interpreter");
        interpreter.install(&home).await.with_context(|| format!("cannot set up {name}"))?;
        println!("The {name} interpreter is ready: {}", file.display());
    }
    Ok(ExitCode::SUCCESS)
}
