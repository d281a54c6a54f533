//! `remove`: undoes `add`.

use std::process::ExitCode;

use super::options::FolderArgs;
use crate::setup::share::{Collection, Removed};
use crate::tool::text::printable;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  mcp-wasm-host remove --dir tools weather
  mcp-wasm-host remove --dir tools weather --purge")]
pub struct Args {
    /// The component: its file's name without the extension
    name: String,
    #[command(flatten)]
    folder: FolderArgs,
    /// Also delete its grants, secrets and store, which frees the name for another source
    #[arg(long)]
    purge: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut collection = Collection::open(args.folder.existing()?)?;
    let Removed { file, set_aside, belongings } = collection.remove(&args.name, args.purge).await?;
    println!("Removed {}", file.map_or(printable(&args.name).into_owned(), |file| file.display().to_string()));
    if let Some(copy) = set_aside {
        println!("It was not as `add` left it, so a copy is kept as {}", copy.display());
    }
    match belongings.join(" and ").as_str() {
        "" => {}
        deleted if args.purge => println!("It had {deleted}, now deleted."),
        kept => {
            let purge = collection.folder.command("remove", &["--purge", &args.name]);
            println!("It keeps {kept}, in case you add it again. To delete that: {purge}");
        }
    }
    Ok(ExitCode::SUCCESS)
}
