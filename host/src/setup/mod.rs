//! Everything around serving: scaffolds, builds, client installers and packaging.

pub mod bundle;
pub mod clients;
pub mod doctor;
pub mod grants;
pub mod survey;
pub mod user_file;
