//! The command line: arguments and wiring, with a file for each command.

mod add;
mod build;
mod call;
mod completions;
mod dev;
mod doctor;
mod grant;
mod install;
mod list;
mod logging;
mod new;
mod options;
mod pack;
mod push;
mod remove;
mod revoke;
mod secret;
mod serve;
mod setup;
mod token;
mod uninstall;
mod update;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::Parser;
use tracing::level_filters::LevelFilter;

use crate::tool::text::printable;
use crate::{capability, sandbox};

const EXAMPLES: &str = "With no command, it serves the folder.

Examples:
  mcp-wasm-host --dir tools-wasm
  mcp-wasm-host --dir tools-wasm --http --timeout 45s";

#[derive(Debug, Parser)]
#[command(version, about, after_help = EXAMPLES, arg_required_else_help = true)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    folder: Option<options::FolderArgs>,
    #[command(flatten)]
    serve: serve::ServeArgs,
    #[command(flatten)]
    log: logging::LogArgs,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    List(list::Args),
    Call(call::Args),
    Install(install::Args),
    Uninstall(uninstall::Args),
    Doctor(doctor::Args),
    Grant(grant::Args),
    Revoke(revoke::Args),
    Secret(secret::Args),
    New(new::Args),
    Setup(setup::Args),
    Build(build::Args),
    Dev(dev::Args),
    Pack(pack::Args),
    Push(push::Args),
    Add(add::Args),
    Update(update::Args),
    Remove(remove::Args),
    Token(token::Args),
    Completions(completions::Args),
}

impl Command {
    async fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::List(args) => list::run(args).await,
            Self::Call(args) => call::run(args).await,
            Self::Install(args) => install::run(args).await,
            Self::Uninstall(args) => uninstall::run(args).await,
            Self::Doctor(args) => doctor::run(args).await,
            Self::Grant(args) => grant::run(args).await,
            Self::Revoke(args) => revoke::run(args).await,
            Self::Secret(args) => secret::run(args).await,
            Self::New(args) => new::run(args).await,
            Self::Setup(args) => setup::run(args).await,
            Self::Build(args) => build::run(args).await,
            Self::Dev(args) => dev::run(args).await,
            Self::Pack(args) => pack::run(args).await,
            Self::Push(args) => push::run(args).await,
            Self::Add(args) => add::run(args).await,
            Self::Update(args) => update::run(args).await,
            Self::Remove(args) => remove::run(args).await,
            Self::Token(args) => token::run(args).await,
            Self::Completions(args) => completions::run(args).await,
        }
    }

    /// A command reports what matters in its own words.
    fn log_level(&self) -> LevelFilter {
        LevelFilter::OFF
    }
}

pub fn main() -> ExitCode {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_some_and(|first| first == sandbox::CHILD_ARGUMENT) {
        return sandbox::compile_for_parent(arguments);
    }
    let cli = Cli::parse();
    logging::start(&cli.log, cli.command.as_ref().map_or(LevelFilter::INFO, Command::log_level));
    capability::raise_descriptor_limit();
    let result = run(cli);
    logging::flush();
    result.unwrap_or_else(|error| {
        eprintln!("error: {}", printable(&format!("{error:#}")));
        ExitCode::FAILURE
    })
}

fn run(Cli { command, folder, serve, .. }: Cli) -> anyhow::Result<ExitCode> {
    // One stream of requests is fastest on one thread.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = match (command, folder) {
        (Some(command), _) => runtime.block_on(command.run()),
        (None, Some(folder)) => runtime.block_on(serve::run(folder, serve)),
        (None, None) => Err(anyhow::anyhow!("name the tools folder with --dir")),
    };
    // Dropping it would wait for a read of stdin, and pull timers from under guests that are still stopping.
    std::mem::forget(runtime);
    result
}

/// Prints a command's result. A reader that stops early, such as `head`, is no error.
fn print(text: &str) -> std::io::Result<()> {
    match writeln!(std::io::stdout(), "{}", printable(text.strip_suffix('\n').unwrap_or(text))) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}
