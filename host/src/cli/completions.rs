//! `completions`: prints a shell's completion script.

use std::process::ExitCode;

use clap::CommandFactory;

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  source <(mcp-wasm-host completions bash)
  mcp-wasm-host completions zsh > ~/.zfunc/_mcp-wasm-host
  mcp-wasm-host completions fish > ~/.config/fish/completions/mcp-wasm-host.fish
  mcp-wasm-host completions powershell | Out-String | Invoke-Expression")]
pub struct Args {
    /// The shell to write it for
    shell: clap_complete::Shell,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    // The generator panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
    // For bash, clap_complete 4.6 spells a name with hyphens in two ways, and then completes no command's flags.
    super::print(&String::from_utf8(script)?.replace("mcp__subcmd__wasm__subcmd__host", "mcp__wasm__host"))?;
    Ok(ExitCode::SUCCESS)
}
