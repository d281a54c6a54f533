//! Finds grants, secrets and stores whose component or folder is gone. Whatever takes its name would inherit them.

use std::path::{Path, PathBuf};

use super::Finding;
use super::Severity::Warning;
use crate::config::{Config, Folder, Home, Secrets, disk};
use crate::setup::grants::Grant;

pub(super) fn of_missing_components(folder: &Folder, config: &Config, present: &[String]) -> Vec<Finding> {
    let is_gone = |name: &str| !present.iter().any(|other| other.to_lowercase() == name);
    let gone = |name: &str, what: String| Warning.says(format!("{name} is gone from the folder, but still has {what}"));
    let mut findings = Vec::new();
    for (name, entry) in config.components.iter().filter(|(name, _)| is_gone(name)) {
        let grants = Grant::all_in(entry);
        if !grants.is_empty() {
            findings.push(
                gone(name, format!("the grants {}", Grant::list(&grants))).fix(folder.command("revoke", &[name])),
            );
        } else if *entry != Default::default() {
            let fix = format!("correct or remove [components.{name}] in {}", folder.config_file().display());
            findings.push(gone(name, "settings".to_owned()).fix(fix));
        }
    }
    for (name, values) in Secrets::load(folder).unwrap_or_default().components.iter().filter(|(name, _)| is_gone(name))
    {
        let secret = |key| gone(name, format!("the secret {key}")).fix(folder.command("secret remove", &[name, key]));
        findings.extend(values.keys().map(String::as_str).map(secret));
    }
    for file in entries(&folder.store_file("").with_file_name("")) {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        if file == folder.store_file(&name) && is_gone(&name) {
            let fix = format!("put the component back, or delete {}*", file.display());
            findings.push(gone(&name, "a store".to_owned()).fix(fix));
        }
    }
    findings
}

/// What belongs to tools folders that no longer exist. A profile of `checked` has only moved.
pub fn find_leftovers(home: &Home, checked: &[Folder]) -> Vec<Finding> {
    let check = |data: PathBuf| {
        let origin = disk::read_text(&data.join(Folder::ORIGIN_FILE)).ok()??;
        let key = data.file_name()?.to_string_lossy();
        if Path::new(&origin).is_dir() || checked.iter().any(|folder| folder.key() == key && folder.dir.is_dir()) {
            return None;
        }
        let config = home.config.join(format!("{key}.toml"));
        let places = [Some(&config).filter(|config| config.exists()), Some(&data)];
        let places = places.iter().flatten().map(|place| place.display().to_string()).collect::<Vec<_>>().join(" and ");
        let (owner, keep) = match key.strip_prefix("profile.") {
            Some(profile) => (format!(" of the profile {profile}"), "go on using the profile"),
            None => (String::new(), "move the folder back"),
        };
        let text = format!("the folder {origin}{owner} is gone, but its grants, secrets or stores remain");
        Some(Warning.says(text).fix(format!("{keep}, or delete {places}")))
    };
    entries(&home.folders_dir()).into_iter().filter_map(check).collect()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
