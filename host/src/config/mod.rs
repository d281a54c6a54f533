//! Turns the configuration file and the command line into typed limits and grants.

pub mod disk;
mod file;
mod folder;
mod folder_grant;
mod host_pattern;
mod limits;
mod secrets;
mod serving;
mod settings;

pub use file::{ComponentConfig, Config, ConfigError};
pub use folder::{Folder, FolderError, Home, resolved};
pub use folder_grant::{Access, FolderGrant, GrantError, Pins, expand_home};
pub use host_pattern::{HostPattern, PatternError};
pub use limits::{LimitOverrides, Limits, Size, Span};
pub use secrets::Secrets;
pub use serving::{Auth, Http, SecureUrl, Server};
pub use settings::{Overrides, Policy, Settings};
