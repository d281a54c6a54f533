//! Talks to an OCI registry, in the CNCF's Wasm artifact layout and with Docker's credentials.

use std::net::IpAddr;
use std::path::PathBuf;

use docker_credential::{CredentialRetrievalError, DockerCredential};
use http::StatusCode;
use oci_client::client::{ClientConfig, ClientProtocol, SizedStream};
use oci_client::errors::{OciDistributionError, OciErrorCode};
use oci_client::manifest::ImageIndexEntry;
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference, RegistryOperation};
use oci_wasm::{WasmClient, WasmConfig};

use super::download::{PATIENCE, with_causes};
use super::{Digest, ShareError};

pub struct Registry {
    client: WasmClient,
    reference: Reference,
    auth: RegistryAuth,
}

impl Registry {
    pub async fn sign_in(reference: &Reference, operation: RegistryOperation) -> Result<Self, ShareError> {
        let config = ClientConfig {
            protocol: protocol(reference.resolve_registry()).await,
            connect_timeout: Some(PATIENCE),
            // The answer to an upload comes only after all of it.
            read_timeout: (operation == RegistryOperation::Pull).then_some(PATIENCE),
            platform_resolver: Some(Box::new(wasm_entry)),
            ..ClientConfig::default()
        };
        let client = Client::try_from(config).map_err(|error| explain(reference, error))?;
        let auth = credentials(reference.registry());
        client.auth(reference, &auth, operation).await.map_err(|error| explain(reference, error))?;
        Ok(Self { client: client.into(), reference: reference.clone(), auth })
    }

    /// The digest of the WebAssembly that the reference points to.
    pub async fn current_digest(&self) -> Result<Digest, ShareError> {
        let manifest = self.client.pull_image_manifest(&self.reference, &self.auth).await;
        let layers = manifest.map_err(|error| explain(&self.reference, error))?.0.layers;
        // `application/wasm`, or one of the older `…+wasm`.
        match layers.iter().filter(|layer| layer.media_type.ends_with("wasm")).collect::<Vec<_>>()[..] {
            [layer] => Ok(layer.digest.clone().try_into()?),
            ref layers => Err(ShareError::NotOneLayer(layers.len())),
        }
    }

    pub async fn blob(&self, digest: &Digest) -> Result<SizedStream, ShareError> {
        let blob = self.client.pull_blob_stream(&self.reference, digest.as_str()).await;
        blob.map_err(|error| explain(&self.reference, error))
    }

    pub async fn push(&self, wasm: Vec<u8>) -> Result<(), ShareError> {
        const MODULE_HEADER: &[u8] = b"\0asm\x01\0\0\0";
        let describe =
            if wasm.starts_with(MODULE_HEADER) { WasmConfig::from_raw_module } else { WasmConfig::from_raw_component };
        let (config, layer) = describe(wasm, None).map_err(|error| ShareError::NotWasm(format!("{error:#}")))?;
        let pushed = self.client.push(&self.reference, &self.auth, layer, config, None).await;
        pushed.map(drop).map_err(|error| match error.downcast() {
            Ok(error) => explain(&self.reference, error),
            Err(other) => ShareError::Network(format!("{other:#}")),
        })
    }
}

/// HTTPS, unless the registry is on this machine and answers plain HTTP. Docker does the same.
async fn protocol(registry: &str) -> ClientProtocol {
    // This also installs the TLS provider that the registry client needs.
    let probe = crate::capability::http_client().timeout(PATIENCE);
    let host = registry.rsplit_once(':').map_or(registry, |(host, _)| host);
    if host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback()) {
        let answer = async { probe.build()?.get(format!("http://{registry}/v2/")).send().await }.await;
        // A TLS server may answer too, with 400.
        if answer.is_ok_and(|answer| answer.status() != StatusCode::BAD_REQUEST) {
            return ClientProtocol::Http;
        }
    }
    ClientProtocol::Https
}

fn wasm_entry(entries: &[ImageIndexEntry]) -> Option<String> {
    let is_wasm = |entry: &&ImageIndexEntry| {
        entry.platform.as_ref().is_none_or(|platform| platform.architecture.to_string().starts_with("wasm"))
    };
    entries.iter().find(is_wasm).map(|entry| entry.digest.clone())
}

/// What `docker login` saved for the registry, in its file or with a credential helper.
fn credentials(registry: &str) -> RegistryAuth {
    let server = if registry == "docker.io" { "https://index.docker.io/v1/" } else { registry };
    // The library's own search needs HOME, which Windows does not set.
    let folder = std::env::var_os("DOCKER_CONFIG").map(PathBuf::from);
    let folder = folder.or_else(|| Some(std::env::home_dir()?.join(".docker")));
    let Some(text) = folder.and_then(|folder| crate::config::disk::read_text(&folder.join("config.json")).ok()?) else {
        return RegistryAuth::Anonymous;
    };
    match docker_credential::get_credential_from_reader(text.as_bytes(), server) {
        Ok(DockerCredential::UsernamePassword(user, password)) => RegistryAuth::Basic(user, password),
        Ok(DockerCredential::IdentityToken(token)) => RegistryAuth::Basic("<token>".into(), token),
        // A helper fails when it has nothing for this registry.
        Err(CredentialRetrievalError::NoCredentialConfigured | CredentialRetrievalError::HelperFailure { .. }) => {
            RegistryAuth::Anonymous
        }
        Err(error) => {
            eprintln!("Going on without Docker's credentials: {error}");
            RegistryAuth::Anonymous
        }
    }
}

fn explain(reference: &Reference, error: OciDistributionError) -> ShareError {
    use OciDistributionError as Oci;
    let status = match &error {
        Oci::AuthenticationFailure(_) | Oci::UnauthorizedError { .. } => Some(401),
        Oci::ServerError { code, .. } => Some(*code),
        Oci::RequestError(error) => error.status().map(|status| status.as_u16()),
        Oci::RegistryError { envelope, .. } => envelope.errors.first().and_then(|error| match error.code {
            OciErrorCode::Unauthorized | OciErrorCode::Denied => Some(401),
            OciErrorCode::ManifestUnknown | OciErrorCode::NameUnknown | OciErrorCode::NotFound => Some(404),
            _ => None,
        }),
        _ => None,
    };
    match status {
        Some(401 | 403) => ShareError::Denied(reference.registry().into()),
        Some(404) => ShareError::NotInRegistry,
        _ => ShareError::Network(with_causes(&error)),
    }
}
