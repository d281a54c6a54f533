//! Where a component comes from, and the digest that says which one it is.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use oci_client::Reference;
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use url::Url;

use super::servable_extension;

#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    #[error("{0:?} is not a file, an https:// URL or a reference such as ghcr.io/acme/weather:1.0")]
    Unrecognized(String),
    #[error("{0:?} is not a reference such as ghcr.io/acme/weather:1.0, which names its registry and is in lower case")]
    BadReference(String),
    #[error("anyone on the way can change a download over plain HTTP; use https://")]
    Insecure,
    #[error("the lock file would record this URL's password; download the file yourself, and add that")]
    HasPassword,
    #[error("{0:?} is not a digest; write `sha256:` and 64 hex digits")]
    BadDigest(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Source {
    /// Absolute.
    File(PathBuf),
    Web(Url),
    Registry(Reference),
}

impl Source {
    /// What stays the same from one version to the next.
    pub fn origin(&self) -> String {
        match self {
            Self::Registry(reference) => format!("oci://{}/{}", reference.registry(), reference.repository()),
            Self::File(_) | Self::Web(_) => self.to_string(),
        }
    }

    /// The name that the source suggests, and the extension of its file.
    pub fn name_and_extension(&self) -> (String, &'static str) {
        let path = match self {
            Self::File(path) => path.clone(),
            Self::Web(url) => percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy().into_owned().into(),
            Self::Registry(reference) => reference.repository().into(),
        };
        let (name, extension) = match servable_extension(&path) {
            // A registry holds only WebAssembly, whatever the repository is called.
            Some(_) if matches!(self, Self::Registry(_)) => (path.file_stem(), "wasm"),
            Some(extension) => (path.file_stem(), extension),
            None => (path.file_name(), "wasm"),
        };
        (crate::tool::legal_name(&name.unwrap_or_default().to_string_lossy()), extension)
    }
}

/// Unlike Docker, takes no registry for granted: a mistyped file name must not download a stranger's code.
pub fn parse_reference(text: &str) -> Result<Reference, SourceError> {
    let bare = text.strip_prefix("oci://").unwrap_or(text);
    let has_registry = bare.split_once('/').is_some_and(|(host, _)| host.contains(['.', ':']) || host == "localhost");
    bare.parse().ok().filter(|_| has_registry).ok_or_else(|| SourceError::BadReference(text.into()))
}

impl FromStr for Source {
    type Err = SourceError;

    fn from_str(text: &str) -> Result<Self, SourceError> {
        let unrecognized = || SourceError::Unrecognized(text.into());
        match Url::parse(text).ok().filter(|_| text.contains("://")) {
            _ if text.starts_with("oci://") => parse_reference(text).map(Self::Registry),
            Some(url) if url.scheme() == "http" => Err(SourceError::Insecure),
            Some(url) if !url.username().is_empty() || url.password().is_some() => Err(SourceError::HasPassword),
            Some(url) if url.scheme() == "https" => Ok(Self::Web(url)),
            Some(url) if url.scheme() == "file" => url.to_file_path().map(Self::File).map_err(|()| unrecognized()),
            Some(_) => Err(unrecognized()),
            None if Path::new(text).is_file() => dunce::canonicalize(text).map(Self::File).map_err(|_| unrecognized()),
            None => parse_reference(text).map(Self::Registry).map_err(|_| unrecognized()),
        }
    }
}

/// Always with a scheme, so that it means the same in any working directory.
impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => Url::from_file_path(path).map_err(|()| fmt::Error)?.fmt(out),
            Self::Web(url) => url.fmt(out),
            Self::Registry(reference) => write!(out, "oci://{reference}"),
        }
    }
}

impl TryFrom<String> for Source {
    type Error = SourceError;

    fn try_from(text: String) -> Result<Self, SourceError> {
        text.parse()
    }
}

impl From<Source> for String {
    fn from(source: Source) -> Self {
        source.to_string()
    }
}

/// The SHA-256 of a file, written as registries write it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Digest(String);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(format!("sha256:{}", hex::encode(<Sha256 as sha2::Digest>::digest(bytes))))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn short(&self) -> &str {
        &self.0["sha256:".len()..][..12]
    }
}

impl TryFrom<String> for Digest {
    type Error = SourceError;

    fn try_from(text: String) -> Result<Self, SourceError> {
        match hex::decode(text.strip_prefix("sha256:").unwrap_or(&text)) {
            Ok(bytes) if bytes.len() == 32 => Ok(Self(format!("sha256:{}", hex::encode(bytes)))),
            _ => Err(SourceError::BadDigest(text)),
        }
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(text: &str) -> Source {
        text.parse().unwrap()
    }

    #[test]
    fn versions_of_a_repository_share_an_origin() {
        let pinned = format!("ghcr.io/acme/weather@{}", Digest::of(b""));
        for version in ["ghcr.io/acme/weather:2", "oci://ghcr.io/acme/weather", &pinned] {
            assert_eq!(source(version).origin(), "oci://ghcr.io/acme/weather");
            assert_eq!(source(&source(version).to_string()), source(version));
        }
        assert_ne!(source("ghcr.io/other/weather").origin(), source("ghcr.io/acme/weather").origin());
    }

    #[test]
    fn a_source_suggests_a_name() {
        assert_eq!(source("localhost:5000/a/time.js:1").name_and_extension(), ("time".into(), "wasm"));
        assert_eq!(source("https://example.com/v1/My%20Notes.PY?raw").name_and_extension(), ("My_Notes".into(), "py"));
    }

    #[test]
    fn a_missing_file_is_not_taken_for_a_reference() {
        for text in ["weather.wasm", "tools/weather.wasm", "./weather.wasm", "../a/weather.wasm", "ftp://a.b/c"] {
            assert!(matches!(text.parse::<Source>(), Err(SourceError::Unrecognized(_))), "{text}");
        }
    }
}
