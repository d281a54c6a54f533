//! Everything that a guest may import, joined to its capabilities.

use wasmtime::Engine;
use wasmtime::component::{HasSelf, Linker, Resource};
use wasmtime_wasi::WasiView;

use super::bindings::mcp_wasm::tool::notify;
use super::bindings::wasi::keyvalue::store::{self, Error, KeyResponse};
use super::bindings::wasi::keyvalue::{atomics, batch};
use super::instance::State;
use crate::capability::store::{Bucket, StoreError};
use crate::capability::{self, Capabilities, HasCapabilities};

pub fn for_components(engine: &Engine) -> wasmtime::Result<Linker<State>> {
    type Host = HasSelf<Capabilities>;
    let mut linker = Linker::new(engine);
    notify::add_to_linker::<_, Host>(&mut linker, State::capabilities)?;
    store::add_to_linker::<_, Host>(&mut linker, State::capabilities)?;
    atomics::add_to_linker::<_, Host>(&mut linker, State::capabilities)?;
    batch::add_to_linker::<_, Host>(&mut linker, State::capabilities)?;
    capability::link_components(&mut linker)?;
    Ok(linker)
}

pub fn for_modules(engine: &Engine) -> wasmtime::Result<wasmtime::Linker<State>> {
    let mut linker = wasmtime::Linker::new(engine);
    capability::link_modules(&mut linker)?;
    Ok(linker)
}

impl notify::Host for Capabilities {
    fn progress(&mut self, progress: f64, total: Option<f64>, message: Option<String>) {
        self.progress(progress, total, message);
    }

    fn log(&mut self, level: String, data: String) {
        self.log(level, data);
    }

    fn resource_updated(&mut self, uri: String) {
        self.resource_updated(uri);
    }
}

pub struct BucketName(String);

type Handle = Resource<BucketName>;
type Stored<T> = wasmtime::Result<Result<T, Error>>;

async fn with_bucket<T, F: Future<Output = Result<T, StoreError>>>(
    guest: &mut Capabilities,
    handle: Handle,
    operation: impl FnOnce(Bucket) -> F,
) -> Stored<T> {
    let name = guest.ctx().table.get(&handle)?.0.clone();
    let result = match guest.bucket(&name) {
        Ok(bucket) => operation(bucket).await,
        Err(error) => Err(error),
    };
    Ok(result.map_err(|error| Error::Other(error.to_string())))
}

impl store::Host for Capabilities {
    async fn open(&mut self, name: String) -> Stored<Handle> {
        match self.bucket(&name) {
            Ok(_) => Ok(Ok(self.ctx().table.push(BucketName(name))?)),
            Err(error) => Ok(Err(Error::Other(error.to_string()))),
        }
    }
}

impl store::HostBucket for Capabilities {
    async fn get(&mut self, handle: Handle, key: String) -> Stored<Option<Vec<u8>>> {
        with_bucket(self, handle, |bucket| async move { bucket.get(key).await }).await
    }

    async fn set(&mut self, handle: Handle, key: String, value: Vec<u8>) -> Stored<()> {
        with_bucket(self, handle, |bucket| async move { bucket.set(key, value).await }).await
    }

    async fn delete(&mut self, handle: Handle, key: String) -> Stored<()> {
        with_bucket(self, handle, |bucket| async move { bucket.delete(key).await }).await
    }

    async fn exists(&mut self, handle: Handle, key: String) -> Stored<bool> {
        with_bucket(self, handle, |bucket| async move { bucket.exists(key).await }).await
    }

    async fn list_keys(&mut self, handle: Handle, cursor: Option<u64>) -> Stored<KeyResponse> {
        let page = with_bucket(self, handle, |bucket| async move { bucket.list_keys(cursor).await }).await?;
        Ok(page.map(|(keys, cursor)| KeyResponse { keys, cursor }))
    }

    async fn drop(&mut self, handle: Handle) -> wasmtime::Result<()> {
        self.ctx().table.delete(handle)?;
        Ok(())
    }
}

impl atomics::Host for Capabilities {
    async fn increment(&mut self, handle: Handle, key: String, delta: u64) -> Stored<u64> {
        with_bucket(self, handle, |bucket| async move { bucket.increment(key, delta).await }).await
    }
}

impl batch::Host for Capabilities {
    async fn get_many(&mut self, handle: Handle, keys: Vec<String>) -> Stored<Vec<Option<(String, Vec<u8>)>>> {
        with_bucket(self, handle, |bucket| async move { bucket.get_many(keys).await }).await
    }

    async fn set_many(&mut self, handle: Handle, entries: Vec<(String, Vec<u8>)>) -> Stored<()> {
        with_bucket(self, handle, |bucket| async move { bucket.set_many(entries).await }).await
    }

    async fn delete_many(&mut self, handle: Handle, keys: Vec<String>) -> Stored<()> {
        with_bucket(self, handle, |bucket| async move { bucket.delete_many(keys).await }).await
    }
}
