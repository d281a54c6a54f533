//! The threads that serve connections. Each keeps its own, since handing a small call from one core to another costs
//! more than the call.

use std::io;

use tokio::runtime::{Builder, Handle};

/// A runtime for each core, in turn and without end.
pub fn start() -> io::Result<impl Iterator<Item = Handle>> {
    let start_one = |_| {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let handle = runtime.handle().clone();
        std::thread::Builder::new()
            .name("http".into())
            .spawn(move || runtime.block_on(std::future::pending::<()>()))?;
        Ok(handle)
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    Ok((0..cores).map(start_one).collect::<io::Result<Vec<_>>>()?.into_iter().cycle())
}
