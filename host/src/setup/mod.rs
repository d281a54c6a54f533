//! Everything around serving: scaffolds, builds, client installers and packaging.

pub mod build;
pub mod bundle;
pub mod clients;
pub mod doctor;
mod embedded;
pub mod files;
pub mod grants;
pub mod scaffold;
pub mod share;
pub mod survey;
pub mod user_file;
