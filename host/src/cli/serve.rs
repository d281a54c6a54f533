//! Serves a folder. It is what runs when no command is named.

use std::process::ExitCode;

use anyhow::{Context, bail};
use tokio::net::TcpListener;

use super::options::{FolderArgs, RunArgs};
use crate::config::Policy;
use crate::dispatch::Dispatcher;
use crate::mcp::http::{self, Authentication, OAuth};
use crate::mcp::{Server, stdio};
use crate::reload;

#[derive(Debug, Clone, Default, clap::Args)]
pub struct ServeArgs {
    /// Publish only `find_tools` and `call_tool`
    #[arg(long)]
    pub compact: bool,
    /// Serve Streamable HTTP at /mcp instead of stdio [default: 127.0.0.1:8931]
    #[arg(long, value_name = "ADDR", num_args = 0..=1, default_missing_value = http::DEFAULT_ADDRESS)]
    pub http: Option<String>,
    /// Require no token; allowed only on loopback
    #[arg(long, requires = "http")]
    pub no_auth: bool,
    #[command(flatten)]
    pub run: RunArgs,
}

pub async fn run(folder: FolderArgs, args: ServeArgs) -> anyhow::Result<ExitCode> {
    let folder = folder.existing()?;
    let policy = Policy::load(&folder, args.run.overrides()?)?;
    let config = policy.config.clone();
    let catalogs = reload::start(folder.clone(), policy, args.run.raw_schemas)?;
    let server = Server::new(Dispatcher::new(catalogs, &config.server), &config, args.compact)?;
    let Some(address) = args.http else {
        stdio::serve(server, config.server.queue.get() as usize).await.context("cannot serve stdio")?;
        return Ok(ExitCode::SUCCESS);
    };
    let address = if address.parse::<u16>().is_ok() { format!("127.0.0.1:{address}") } else { address };
    let listener = TcpListener::bind(&address).await;
    let listener =
        listener.with_context(|| format!("cannot listen on {address:?}; give --http a free address, as HOST:PORT"))?;
    let authentication = match (&config.auth, args.no_auth) {
        (Some(_), true) => bail!("--no-auth contradicts [auth] in the configuration; remove one of them"),
        (Some(auth), false) => Authentication::OAuth(OAuth::start(auth).context("cannot set up [auth]")?.into()),
        (None, true) if listener.local_addr()?.ip().is_loopback() => Authentication::None,
        (None, true) => {
            bail!("--no-auth works only on a loopback address, and {address} is not one; remove it, or use 127.0.0.1")
        }
        (None, false) => Authentication::Token(http::token(&folder)?),
    };
    http::serve(server, &config, listener, authentication).await?;
    Ok(ExitCode::SUCCESS)
}
