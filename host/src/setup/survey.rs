//! One look at a tools folder, for the commands that do not serve it.

use super::user_file::{FileError, cannot};
use crate::catalog::Report;
use crate::config::{Folder, Policy};
use crate::loader::{LoadError, Loader, Source, StartError, list_sources};
use crate::reload;
use crate::tool::Need;

#[derive(Debug, thiserror::Error)]
pub enum SurveyError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Start(#[from] StartError),
    #[error("{0} does not load: {1}")]
    Load(String, LoadError),
}

/// The files that would be served. Nothing is compiled.
pub fn sources(folder: &Folder) -> Result<Vec<Source>, FileError> {
    let listed = list_sources(&folder.dir, &folder.home).map_err(cannot("read the tools folder", &folder.dir))?;
    Ok(listed.into_values().flatten().collect())
}

pub fn component_names(folder: &Folder) -> Result<Vec<String>, FileError> {
    Ok(sources(folder)?.into_iter().map(|source| source.name).collect())
}

/// Loads every component, which also warms the cache.
pub async fn report(folder: &Folder, policy: Policy) -> Result<Report, SurveyError> {
    Ok(reload::start_thorough(folder.clone(), policy)?.scanned().await.report())
}

/// Loads only this component. `name` is spelled as its file is.
pub async fn needs_of(folder: &Folder, policy: &Policy, name: &str) -> Result<Vec<Need>, SurveyError> {
    let Some(source) = sources(folder)?.into_iter().find(|source| source.name == name) else { return Ok(Vec::new()) };
    let loader = Loader::thorough(folder.clone(), &policy.config)?;
    let loaded = loader.load_file(&source.path, policy.settings(name)).await;
    Ok(loaded.map_err(|error| SurveyError::Load(source.file, error))?.needs.clone())
}
