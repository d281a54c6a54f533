//! Packs the host and a folder's tools into a Claude Desktop bundle (.mcpb).

mod contents;
mod manifest;
mod settings;

use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

use zip::write::SimpleFileOptions;

pub use manifest::About;

use self::contents::Contents;
use self::settings::UserSettings;
use super::files::{naming, replace_file};
use super::grants::Grant;
use super::survey::{self, SurveyError};
use super::user_file::FileError;
use crate::catalog::Report;
use crate::config::{Config, ConfigError, Folder, FolderError, Overrides, Policy, Secrets, disk};

#[derive(Debug, thiserror::Error)]
pub enum PackError {
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    Folder(#[from] FolderError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("cannot make the bundle")]
    Write(#[from] io::Error),
    #[error(transparent)]
    Survey(#[from] SurveyError),
    #[error("{0:?} holds no components; check --dir")]
    Empty(PathBuf),
    #[error(
        "{file} does not load without grants, as it must on a new machine: {reason}\n\
         Correct it, or start its name with `_` to leave it out"
    )]
    Unloadable { file: String, reason: String },
    #[error("{component:?} declares a need that a bundle cannot express: {reason}; correct the component")]
    BadNeed { component: String, reason: String },
    #[error("{0:?} is not a program for macOS, Windows or Linux; give --host the executable from a release archive")]
    NotAnExecutable(PathBuf),
}

#[derive(Debug)]
pub struct Packed {
    pub tools: usize,
    pub bytes: usize,
    pub platform: &'static str,
    /// What the colleague is asked, and what the tools reach without asking.
    pub access: Vec<String>,
    /// Ways in which the bundle will behave unlike this folder.
    pub notes: Vec<String>,
}

/// `host` is the executable to pack.
pub async fn pack(folder: &Folder, about: &About, host: &Path, output: &Path) -> Result<Packed, PackError> {
    let config = Config::load(folder)?;
    let report = report_without_grants(folder).await?;
    if let Some((file, reason)) = report.components.iter().find_map(|one| Some((one.file.clone(), one.error.clone()?)))
    {
        return Err(PackError::Unloadable { file, reason });
    }
    if report.components.is_empty() {
        return Err(PackError::Empty(folder.dir.clone()));
    }
    let (contents, settings) = (Contents::gather(folder, host)?, UserSettings::for_needs(&report)?);
    let manifest = manifest::manifest(about, &report, &contents, &settings);
    let archive = archive(&format!("{manifest:#}\n"), &contents)?;
    replace_file(output, &archive)?;

    let notes = [left_behind(folder, &config, &report), settings.notes, report.problems].concat();
    Ok(Packed {
        tools: report.tools.len(),
        bytes: archive.len(),
        platform: contents.platform,
        access: settings.access,
        notes,
    })
}

/// Loads the folder under a profile that nobody has used. What a component cannot see, it cannot put in the manifest.
async fn report_without_grants(folder: &Folder) -> Result<Report, PackError> {
    let bare = Folder::new(&folder.dir, Some(format!("pack-{}", disk::random_id())), None)?;
    let report = survey::report(&bare, Policy::load(&bare, Overrides::default())?).await;
    // It exists only if a component used its store while loading.
    let _ = std::fs::remove_dir_all(bare.data_dir());
    Ok(report?)
}

fn left_behind(folder: &Folder, config: &Config, report: &Report) -> Vec<String> {
    let secrets = Secrets::load(folder).unwrap_or_default().components;
    let mut notes = Vec::new();
    for component in &report.components {
        let (name, key) = (&component.name, component.name.to_lowercase());
        let entry = config.components.get(&key).cloned().unwrap_or_default();
        let has_access = !Grant::all_in(&entry).is_empty() || secrets.contains_key(&key);
        if has_access && component.needs.is_empty() {
            notes.push(format!(
                "{name} has grants or secrets here but declares no needs, so in the bundle it gets none"
            ));
        }
        if entry.instance.is_some() || entry.limits != Default::default() {
            notes.push(format!("your `instance` and `limits` for {name} are not packed; the defaults will apply"));
        }
    }
    if config.limits != Default::default() {
        notes.push("your [limits] are not packed; the defaults will apply".to_owned());
    }
    notes
}

/// Holds no times, so the same input gives the same bytes.
fn archive(manifest: &str, contents: &Contents) -> io::Result<Vec<u8>> {
    let plain = SimpleFileOptions::default().last_modified_time(zip::DateTime::DEFAULT).unix_permissions(0o644);
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("manifest.json", plain)?;
    io::copy(&mut manifest.as_bytes(), &mut zip)?;
    for (name, source) in &contents.files {
        zip.start_file(name, if *name == contents.entry_point { plain.unix_permissions(0o755) } else { plain })?;
        io::copy(&mut std::fs::File::open(source).map_err(naming(source))?, &mut zip)?;
    }
    Ok(zip.finish()?.into_inner())
}
