//! The command line: arguments and wiring, with a file for each command.

mod options;

use std::process::ExitCode;

use clap::Parser;

#[derive(Debug, Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {}

pub fn main() -> ExitCode {
    let Cli { command } = Cli::parse();
    match command {}
}
