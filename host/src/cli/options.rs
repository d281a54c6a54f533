//! The flags that several commands share.

use std::num::NonZeroU64;
use std::path::PathBuf;

use anyhow::{Context, bail};

use crate::config::{Folder, LimitOverrides, Overrides, Size, Span};

#[derive(Debug, Clone, clap::Args)]
pub struct FolderArgs {
    /// The tools folder
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    pub dir: PathBuf,
    /// Find the configuration, secrets and stores by this name, not by the folder's path
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,
    /// Use this configuration file
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

impl FolderArgs {
    /// The folder, which need not exist.
    pub fn locate(&self) -> anyhow::Result<Folder> {
        Ok(Folder::new(&self.dir, self.profile.clone(), self.config.as_deref())?)
    }

    pub fn existing(&self) -> anyhow::Result<Folder> {
        let folder = self.locate()?;
        if !folder.dir.is_dir() {
            let fix = if self.dir.is_relative() {
                "give --dir an absolute path, since a client may start the server in any folder"
            } else {
                "create it, or correct --dir"
            };
            bail!("the tools folder {:?} does not exist; {fix}", folder.dir);
        }
        Ok(folder)
    }
}

// How components are loaded and run. As a doc comment, this would replace the description of each command.
#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Limits and grants")]
pub struct RunArgs {
    /// Instructions in one call [default: 20_000_000_000]
    #[arg(long, value_name = "COUNT", value_parser = |text: &str| text.replace('_', "").parse::<NonZeroU64>())]
    pub fuel: Option<NonZeroU64>,
    /// Memory of one instance [default: 256MiB]
    #[arg(long, value_name = "SIZE")]
    pub memory: Option<Size>,
    /// Wall-clock time of one call [default: 30s]
    #[arg(long, value_name = "TIME")]
    pub timeout: Option<Span>,
    /// Size of one result [default: 1MB]
    #[arg(long, value_name = "SIZE")]
    pub output: Option<Size>,
    #[command(flatten)]
    pub allow: AllowArgs,
    /// Publish schemas as the tools declared them
    #[arg(long)]
    pub raw_schemas: bool,
}

impl RunArgs {
    pub fn overrides(&self) -> anyhow::Result<Overrides> {
        let Self { fuel, memory, timeout, output, .. } = *self;
        let limits = LimitOverrides { fuel, memory, timeout, output, ..LimitOverrides::default() };
        let mut overrides = Overrides { limits, ..Overrides::default() };
        for words in &self.allow.0 {
            let [name, kind, values @ ..] = words.as_slice() else { bail!("--allow takes NAME KIND VALUE...") };
            let entry = overrides.components.entry(name.to_lowercase()).or_default();
            // A bundle's optional setting arrives empty, or as its own placeholder.
            for value in values.iter().filter(|value| !value.is_empty() && !value.starts_with("${user_config.")) {
                match kind.as_str() {
                    "read" => entry.read.push(value.into()),
                    "write" => entry.write.push(value.into()),
                    "net" => entry.net.push(value.parse()?),
                    "env" => entry.env.push(value.clone()),
                    _ => bail!("--allow {name}: the kind {kind:?} must be read, write, net or env"),
                }
            }
            entry.check().map_err(anyhow::Error::msg).with_context(|| format!("--allow {name} {kind}"))?;
        }
        Ok(overrides)
    }
}

/// The words after each `--allow`. clap's derive would merge the occurrences.
#[derive(Debug, Clone, Default)]
pub struct AllowArgs(Vec<Vec<String>>);

impl clap::Args for AllowArgs {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.arg(
            clap::Arg::new("allow")
                .long("allow")
                .help("Grant NAME KIND VALUE... for this run only (put it last); KIND is read, write, net or env")
                .value_names(["NAME", "KIND"])
                .num_args(2..)
                .action(clap::ArgAction::Append),
        )
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for AllowArgs {
    fn from_arg_matches(matches: &clap::ArgMatches) -> Result<Self, clap::Error> {
        let occurrences = matches.get_occurrences::<String>("allow").into_iter().flatten();
        Ok(Self(occurrences.map(|words| words.cloned().collect()).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &clap::ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| self.0.extend(given.0))
    }
}
