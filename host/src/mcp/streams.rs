//! The process's standard streams and its signals to stop. This is the platform's part of serving.

use tokio::io::{AsyncRead, AsyncWrite};

pub type Input = Box<dyn AsyncRead + Send + Unpin>;
pub type Output = Box<dyn AsyncWrite + Send + Unpin>;

pub use platform::*;

#[cfg(unix)]
mod platform {
    use std::fs::File;
    use std::os::fd::{AsFd, OwnedFd};
    use std::os::unix::fs::FileTypeExt;

    use rustix::event::{PollFd, PollFlags, poll};
    use rustix::io::ioctl_fionbio;
    use tokio::net::unix::pipe;
    use tokio::signal::unix::{SignalKind, signal};

    use super::{Input, Output};

    /// Makes the streams blocking again when dropped, for a shell that shares them.
    pub struct Restore;

    impl Drop for Restore {
        fn drop(&mut self) {
            _ = ioctl_fionbio(std::io::stdin(), false);
            _ = ioctl_fionbio(std::io::stdout(), false);
        }
    }

    /// tokio's own stdio goes through a thread, which costs most of a small call. A pipe, or the socket that Node
    /// gives its children, can be polled instead. Files and terminals take the portable path.
    pub fn open() -> std::io::Result<(Input, Output, Restore)> {
        let input: Input = match pollable(std::io::stdin()) {
            Some(stream) => Box::new(pipe::Receiver::from_owned_fd_unchecked(stream)?),
            None => Box::new(tokio::io::stdin()),
        };
        let output: Output = match pollable(std::io::stdout()) {
            Some(stream) => Box::new(pipe::Sender::from_owned_fd_unchecked(stream)?),
            None => Box::new(tokio::io::stdout()),
        };
        Ok((input, output, Restore))
    }

    fn pollable(stream: impl AsFd) -> Option<OwnedFd> {
        let file = File::from(stream.as_fd().try_clone_to_owned().ok()?);
        let kind = file.metadata().ok()?.file_type();
        ((kind.is_fifo() || kind.is_socket()) && ioctl_fionbio(&file, true).is_ok()).then(|| file.into())
    }

    /// Ends when nobody can read stdout any more, even if there is nothing to write. macOS reports no event that was
    /// not asked for, so there only a failed write tells.
    pub async fn output_closed() {
        let (closed, wait) = tokio::sync::oneshot::channel();
        _ = std::thread::Builder::new().name("stdout".into()).stack_size(64 << 10).spawn(move || {
            let stdout = std::io::stdout();
            let mut watched = [PollFd::new(&stdout, PollFlags::empty())];
            while poll(&mut watched, None) == Err(rustix::io::Errno::INTR) {}
            if watched[0].revents().intersects(PollFlags::ERR | PollFlags::HUP) {
                _ = closed.send(());
            }
        });
        if wait.await.is_err() {
            std::future::pending().await
        }
    }

    /// Listens from now on.
    pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
        let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        Ok(async move {
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
            }
        })
    }
}

#[cfg(not(unix))]
mod platform {
    use super::{Input, Output};

    pub struct Restore;

    pub fn open() -> std::io::Result<(Input, Output, Restore)> {
        Ok((Box::new(tokio::io::stdin()), Box::new(tokio::io::stdout()), Restore))
    }

    /// Here only a failed write tells.
    pub async fn output_closed() {
        std::future::pending().await
    }

    pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
        let mut interrupt = tokio::signal::windows::ctrl_c()?;
        Ok(async move { _ = interrupt.recv().await })
    }
}
