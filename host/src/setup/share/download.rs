//! Gets a source's bytes, showing progress and checking the digest.

use std::error::Error;
use std::io;
use std::pin::pin;
use std::time::Duration;

use bytes::Bytes;
use bytesize::ByteSize;
use futures_util::{Stream, StreamExt, TryStreamExt};
use indicatif::{ProgressBar, ProgressStyle};

use super::registry::Registry;
use super::{Digest, ShareError, Source};
use crate::loader::MAX_WASM;
use crate::setup::files::naming;

/// How long a server may stay silent.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Without `wanted`, gets what the source holds now.
pub async fn download(source: &Source, wanted: Option<&Digest>) -> Result<Vec<u8>, ShareError> {
    match source {
        Source::File(path) => {
            let file = tokio::fs::File::open(path).await.map_err(naming(path))?;
            receive(Some(file.metadata().await?.len()), tokio_util::io::ReaderStream::new(file), wanted).await
        }
        Source::Web(url) => {
            let client = crate::capability::http_client().https_only(true);
            let client = client.connect_timeout(PATIENCE).read_timeout(PATIENCE).build();
            let response = async { client?.get(url.clone()).send().await?.error_for_status() }.await;
            let response = response.map_err(|error| ShareError::Network(with_causes(&error)))?;
            receive(response.content_length(), response.bytes_stream().map_err(io::Error::other), wanted).await
        }
        Source::Registry(reference) => {
            let registry = Registry::sign_in(reference, oci_client::RegistryOperation::Pull).await?;
            // A layer is found by its digest, wherever the tag points by now.
            let digest = match wanted {
                Some(digest) => digest.clone(),
                None => registry.current_digest().await?,
            };
            let blob = registry.blob(&digest).await?;
            receive(blob.content_length, blob.stream, Some(&digest)).await
        }
    }
}

async fn receive(
    size: Option<u64>,
    chunks: impl Stream<Item = io::Result<Bytes>>,
    wanted: Option<&Digest>,
) -> Result<Vec<u8>, ShareError> {
    let check_size = |size| if size > MAX_WASM.0 as u64 { Err(ShareError::TooLarge(MAX_WASM)) } else { Ok(()) };
    check_size(size.unwrap_or(0))?;
    let (bar, template) = match size {
        Some(size) => (ProgressBar::new(size), "{bar:30} {bytes} of {total_bytes}, {bytes_per_sec}"),
        None => (ProgressBar::no_length(), "{spinner} {bytes}, {bytes_per_sec}"),
    };
    bar.set_style(ProgressStyle::with_template(template).expect("the templates are valid"));

    let (mut bytes, mut chunks) = (Vec::new(), pin!(chunks));
    while let Some(chunk) = chunks.next().await {
        match chunk {
            Ok(chunk) => bytes.extend_from_slice(&chunk),
            // The registry client checks the digest too, and reports a mismatch as a last, failing read.
            Err(error) if error.get_ref().is_some_and(|cause| cause.is::<oci_client::errors::DigestError>()) => break,
            Err(error) => return Err(ShareError::Interrupted(ByteSize(bytes.len() as u64), with_causes(&error))),
        }
        check_size(bytes.len() as u64)?;
        bar.set_position(bytes.len() as u64);
    }
    let actual = Digest::of(&bytes);
    match wanted {
        Some(wanted) if *wanted != actual => Err(ShareError::WrongDigest { wanted: wanted.clone(), actual }),
        _ => Ok(bytes),
    }
}

/// An HTTP client's own message seldom holds the cause.
pub fn with_causes(error: &dyn Error) -> String {
    let causes = std::iter::successors(Some(error), |error| (*error).source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
