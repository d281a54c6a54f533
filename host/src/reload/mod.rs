//! Keeps the catalog in step with the tools folder and the configuration.
//!
//! A file event only means "look again". Editors and linkers save in several steps, so a file that fails to load
//! leaves its previous version serving.

mod files;
mod reloader;
mod watcher;

use std::sync::Arc;

use tokio::sync::watch;

use crate::capability::Services;
use crate::catalog::{Catalog, Progress, Served};
use crate::config::{Folder, Policy};
use crate::loader::{Loader, StartError, Tool};
use crate::tool::Caller;
use reloader::Reloader;

/// The current catalog, and those to come. Reloading stops when the last clone is dropped.
#[derive(Clone)]
pub struct Catalogs {
    receiver: watch::Receiver<Arc<Catalog>>,
    pub services: Arc<Services>,
    pub sandbox: Arc<crate::sandbox::Sandbox>,
}

impl Catalogs {
    pub fn current(&self) -> Arc<Catalog> {
        self.receiver.borrow().clone()
    }

    /// Waits for a catalog that `is_wanted`.
    pub async fn first(&self, mut is_wanted: impl FnMut(&Catalog) -> bool) -> Arc<Catalog> {
        let current = self.current();
        if is_wanted(&current) {
            return current;
        }
        drop(current);
        let mut receiver = self.receiver.clone();
        let wanted = receiver.wait_for(|catalog| is_wanted(catalog)).await.map(|catalog| catalog.clone());
        wanted.expect("reloading lasts as long as its receivers")
    }

    /// Waits until lists may be sent: the first scan is complete, or overdue.
    pub async fn listable(&self) -> Arc<Catalog> {
        self.first(|catalog| catalog.progress >= Progress::Overdue).await
    }

    pub async fn scanned(&self) -> Arc<Catalog> {
        self.first(|catalog| catalog.progress == Progress::Scanned).await
    }

    /// The tool that a call of `name` would reach.
    pub async fn tool(&self, name: &str, caller: Option<&Caller>) -> Option<Arc<Tool>> {
        self.served_tool(name, caller).await.map(|served| served.item)
    }

    pub async fn served_tool(&self, name: &str, caller: Option<&Caller>) -> Option<Served<Tool>> {
        let catalog =
            self.first(|catalog| catalog.progress > Progress::Scanning || catalog.tools.contains_key(name)).await;
        catalog.tools.get(name).filter(|served| served.component.is_visible_to(caller)).cloned()
    }

    /// Waits for a catalog that this clone has not yet returned from here.
    pub async fn changed(&mut self) -> Arc<Catalog> {
        self.receiver.changed().await.expect("reloading lasts as long as its receivers");
        self.receiver.borrow_and_update().clone()
    }
}

/// Loads the folder, and follows its changes.
pub fn start(folder: Folder, policy: Policy, raw_schemas: bool) -> Result<Catalogs, StartError> {
    spawn(Loader::new(folder, &policy.config, raw_schemas)?, policy, true)
}

/// For a command that ends after the first scan. A watch takes the kernel longer to close than such a command runs.
pub fn start_unwatched(folder: Folder, policy: Policy, raw_schemas: bool) -> Result<Catalogs, StartError> {
    spawn(Loader::new(folder, &policy.config, raw_schemas)?, policy, false)
}

/// The same, with every component really run.
pub fn start_thorough(folder: Folder, policy: Policy) -> Result<Catalogs, StartError> {
    spawn(Loader::thorough(folder, &policy.config)?, policy, false)
}

fn spawn(loader: Loader, policy: Policy, should_watch: bool) -> Result<Catalogs, StartError> {
    let loader = Arc::new(loader);
    let (sender, receiver) = watch::channel(Arc::default());
    let catalogs = Catalogs { receiver, services: loader.services.clone(), sandbox: loader.sandbox.clone() };
    // Loading reads, hashes and maps files, so it has threads of its own, away from requests.
    std::thread::Builder::new().name("reload".into()).spawn(move || {
        let workers = std::thread::available_parallelism().map_or(2, |cores| cores.get().clamp(2, 4));
        let mut runtime = tokio::runtime::Builder::new_multi_thread();
        let runtime =
            runtime.worker_threads(workers).thread_name("load").enable_all().build().expect("threads can start");
        runtime.block_on(Reloader::new(loader, policy, sender).run(should_watch));
    })?;
    Ok(catalogs)
}
