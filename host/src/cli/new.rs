//! `new`: starts a tool from a template.

use std::process::ExitCode;

use super::options::FolderArgs;
use crate::setup::build::Language;
use crate::setup::build::interpreter::Interpreter;
use crate::setup::{scaffold, share};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  mcp-wasm-host new notes --lang python --dir tools
  mcp-wasm-host new search --lang rust --dir tools")]
pub struct Args {
    /// The component's name
    name: String,
    #[arg(long, value_name = "LANGUAGE", ignore_case = true, help = "The language to write it in")]
    lang: Lang,
    #[command(flatten)]
    folder: FolderArgs,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Lang {
    #[value(alias = "rs")]
    Rust,
    #[value(alias = "py")]
    Python,
    #[value(alias = "javascript")]
    Js,
    #[value(alias = "typescript")]
    Ts,
    Go,
    C,
    Zig,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let language = match args.lang {
        Lang::Rust => Language::Rust,
        Lang::Python => Language::Python,
        Lang::Js => Language::JavaScript,
        Lang::Ts => Language::TypeScript,
        Lang::Go => Language::Go,
        Lang::C => Language::C,
        Lang::Zig => Language::Zig,
    };
    let folder = args.folder.locate()?;
    share::check_unreserved(&folder, &args.name)?;
    let project = scaffold::create(&folder.dir, &args.name, language)?;

    println!("Created {}\nNext:", project.path.display());
    match Interpreter::of(language) {
        None => println!("  {}", folder.command("build", &[&args.name])),
        Some(Interpreter { name, .. }) if folder.home.find_interpreter(name).is_none() => {
            println!("  mcp-wasm-host setup {name}");
        }
        Some(_) => {}
    }
    println!("  {}", folder.command("dev", &[]));
    Ok(ExitCode::SUCCESS)
}
