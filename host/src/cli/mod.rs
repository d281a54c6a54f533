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

// Deferred, since building the flags of every command would be a twentieth of each start.
#[derive(Debug, clap::Subcommand)]
#[command(defer = true)]
enum Command {
    /// List a folder's tools, with load errors, warnings and the size of each definition
    List(list::Args),
    /// Call one tool, and show its result, prints, time and fuel
    Call(call::Args),
    /// Add a tools folder to Claude Desktop, Claude Code, Cursor or VS Code
    Install(install::Args),
    /// Remove a tools folder from a client; its grants, secrets and stores stay
    Uninstall(uninstall::Args),
    /// Check the clients' entries, the folder, its configuration, the cache and each component
    Doctor(doctor::Args),
    /// Let a component use folders, hosts or variables; with no flags, ask about each need that it declares
    Grant(grant::Args),
    /// Take grants back from a component; all of them, unless flags choose some
    Revoke(revoke::Args),
    /// Store, list or remove secrets, which a component sees as environment variables
    Secret(secret::Args),
    /// Start a tool: a source file in the tools folder, or for a compiled language a subfolder
    New(new::Args),
    /// Build the interpreter for .py files, or for .js and .ts files; needed once
    Setup(setup::Args),
    /// Build a tool's source into one standalone .wasm file
    Build(build::Args),
    /// Rebuild on save, show loads and errors, and call tools by typing
    Dev(dev::Args),
    /// Make a Claude Desktop bundle (.mcpb) of this host and a folder's tools
    Pack(pack::Args),
    /// Upload a .wasm file to an OCI registry, with the credentials of `docker login`
    Push(push::Args),
    /// Download a component into the tools folder; with no source, restore all that the lock file lists
    Add(add::Args),
    /// Download again from the tag, URL or file that each component was added from
    Update(update::Args),
    /// Delete a component that `add` installed, and its entry in the lock file
    Remove(remove::Args),
    /// Print the client entry for --http, with its bearer token
    Token(token::Args),
    /// Print a script that completes commands and flags in your shell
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
}

pub fn main() -> ExitCode {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_some_and(|first| first == sandbox::CHILD_ARGUMENT) {
        return sandbox::compile_for_parent(arguments);
    }
    let cli = Cli::parse();
    // A command reports what matters in its own words.
    logging::start(&cli.log, if cli.command.is_some() { LevelFilter::OFF } else { LevelFilter::INFO });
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
