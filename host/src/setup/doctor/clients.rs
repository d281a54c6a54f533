//! Checks the entries that clients have for this host, and notices those that have vanished.

use std::path::{Path, PathBuf};

use super::Finding;
use super::Severity::{Fine, Problem, Warning};
use crate::config::{Folder, Home};
use crate::setup::clients::record::{self, Install};
use crate::setup::clients::{Client, ClientFile, DEFAULT_NAME, Entry, Machine, ProbeError, probe};
use crate::setup::user_file::FileError;
use crate::tool::text::shell_word;

pub struct ClientCheck {
    places: Vec<Place>,
    installs: Vec<Install>,
    /// Without one, every entry of this host is checked.
    folder: Option<Folder>,
    /// The person named a client or a file, and so expects an entry there.
    is_expected: bool,
}

struct Place {
    client: Client,
    file: PathBuf,
    is_usual: bool,
}

impl ClientCheck {
    /// Covers `file`, or else the usual files and those that `install` wrote to.
    pub fn new(
        home: &Home,
        machine: &Machine,
        client: Option<Client>,
        file: Option<PathBuf>,
        folder: Option<Folder>,
    ) -> Result<Self, FileError> {
        let mut installs = record::load(home)?;
        let usual = Client::ALL.map(|client| (client, machine.config_file(client, Path::exists)));
        let mut known: Vec<_> = installs.iter().map(|install| (install.client, install.file.clone())).collect();
        installs.retain(|install| folder.as_ref().is_none_or(|folder| folder.dir == install.dir));
        let is_expected = client.is_some() || file.is_some();
        if let Some(file) = file {
            let owner = known.iter().chain(&usual).find(|(_, other)| *other == file).map(|(client, _)| *client);
            known = vec![(client.or(owner).unwrap_or(Client::ClaudeDesktop), file)];
        } else {
            known.extend(usual.clone());
            known.retain(|(owner, _)| client.is_none_or(|client| client == *owner));
            known.sort_by(|a, b| a.1.cmp(&b.1));
            known.dedup();
        }
        let place = |pair| Place { is_usual: usual.contains(&pair), client: pair.0, file: pair.1 };
        Ok(Self { places: known.into_iter().map(place).collect(), installs, folder, is_expected })
    }

    /// The folders that the entries serve.
    pub fn folders(&self) -> Vec<Folder> {
        let files = self.places.iter().filter_map(|place| ClientFile::open(place.client, &place.file).ok());
        let mut folders: Vec<_> =
            files.flat_map(|file| file.our_entries()).filter_map(|(_, entry)| entry.folder()).collect();
        folders.sort_by_key(Folder::arguments);
        folders.dedup_by_key(|folder| folder.arguments());
        folders
    }

    pub async fn run(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for place in &self.places {
            let (mut found, entries) = self.read(place);
            for (name, entry) in entries {
                found.extend(self.check_entry(place, &name, &entry).await);
            }
            findings.extend(found);
        }
        if findings.is_empty() {
            let place =
                self.places.iter().find(|place| place.client == Client::ClaudeDesktop).unwrap_or(&self.places[0]);
            let finding = if self.is_expected {
                Problem.says(format!("{} has no entry for these tools", place.file.display()))
            } else {
                Warning.says("no client has an entry for these tools")
            };
            findings.push(finding.fix(place.command("install", self.folder.as_ref(), None)));
        }
        findings
    }

    /// What is wrong with the file as a whole, and the entries to check.
    fn read(&self, place: &Place) -> (Vec<Finding>, Vec<(String, Entry)>) {
        let installs: Vec<_> = self.installs.iter().filter(|install| install.file == place.file).collect();
        let file = match ClientFile::open(place.client, &place.file) {
            Ok(file) => file,
            Err(error) if self.is_expected || !installs.is_empty() => return (vec![Problem.says(error)], Vec::new()),
            Err(error) => return (vec![Warning.says(error)], Vec::new()),
        };
        let mut entries = file.our_entries();
        let mut findings = Vec::new();
        for install in installs {
            let Ok(folder) = self.folder.clone().map_or_else(|| Folder::new(&install.dir, None, None), Ok) else {
                continue;
            };
            if !entries.iter().any(|(name, entry)| entry.serves(&folder) || *name == install.name) {
                let (title, path) = (place.client.title(), place.file.display());
                let text =
                    format!("the entry {:?} is no longer in {path}; {title} may have rewritten the file", install.name);
                let [again, forget] =
                    ["install", "uninstall"].map(|verb| place.command(verb, Some(&folder), Some(&install.name)));
                findings
                    .push(Problem.says(text).fix(format!("quit {title}, then run {again}\nif you meant it: {forget}")));
            }
        }
        // An entry that serves no folder may have been meant for this one.
        entries.retain(|(_, entry)| {
            self.folder
                .as_ref()
                .is_none_or(|folder| entry.serves(folder) || entry.is_stray() || entry.has_placeholders())
        });
        if let Some((name, entry)) =
            entries.first().filter(|_| file.has_byte_order_mark() && !place.client.allows_comments())
        {
            let text =
                format!("{} starts with a byte-order mark, which can hide every server in it", place.file.display());
            findings.push(Problem.says(text).fix(place.command("install", entry.folder().as_ref(), Some(name))));
        }
        (findings, entries)
    }

    async fn check_entry(&self, place: &Place, name: &str, entry: &Entry) -> Vec<Finding> {
        let subject = format!("{}'s entry {name:?} in {}", place.client.title(), place.file.display());
        if entry.has_placeholders() {
            return vec![Warning.says(format!("{subject} was not started, since the client fills in its `${{…}}`"))];
        }
        let own = entry.folder().filter(|own| own.dir.is_dir());
        let reinstall = place.command("install", own.as_ref().or(self.folder.as_ref()), Some(name));
        if !Path::new(&entry.command).is_absolute() || entry.folder().is_none() {
            let text = format!("{subject} needs absolute paths, since a client has its own PATH and working directory");
            // The others start a project's servers in that project.
            let severity = if place.client == Client::ClaudeDesktop { Problem } else { Warning };
            return vec![severity.says(text).fix(reinstall)];
        }
        let mut findings = vec![match probe(entry).await {
            Ok(tools) => Fine.says(format!("{subject} starts; tools listed: {}", tools.len())),
            Err(error) => {
                // `install` keeps the flags of an entry for the same folder, and one of them may be the cause.
                let is_in_place = own.is_some() && matches!(error, ProbeError::Failed { .. });
                let remove = place.command("uninstall", own.as_ref(), Some(name));
                let afresh = format!("correct what its log names, or start afresh:\n{remove}\n{reinstall}");
                Problem.says(format!("{subject} does not work: {error}")).fix(if is_in_place {
                    afresh
                } else {
                    reinstall
                })
            }
        }];
        if let (Some(own), Some(folder)) = (own, &self.folder)
            && (own.key() != folder.key() || own.config_file() != folder.config_file())
        {
            let text = format!("{subject} has another --profile or --config, so the grants above do not apply to it");
            findings.push(Warning.says(text).fix(own.command("doctor", &[])));
        }
        findings
    }
}

impl Place {
    fn command(&self, verb: &str, folder: Option<&Folder>, name: Option<&str>) -> String {
        let mut words = folder.map_or_else(|| vec!["--dir".to_owned(), "FOLDER".to_owned()], Folder::arguments);
        if !self.is_usual {
            words.extend(["--client-config".to_owned(), self.file.display().to_string()]);
        }
        if let Some(name) = name.filter(|name| *name != DEFAULT_NAME) {
            words.extend(["--name".to_owned(), name.to_owned()]);
        }
        let words: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
        format!("mcp-wasm-host {verb} {} {}", self.client.id(), words.join(" "))
    }
}
