//! Keeps a running task and its posting on the board in step.

use std::time::Duration;

use tokio::sync::{Notify, watch};

use super::board::{Address, Board};
use super::task::Task;
use crate::tool::Object;

/// How soon progress shows, and how soon an answer or a cancel arrives from another replica.
const INTERVAL: Duration = Duration::from_millis(250);

/// Posts each change and passes on each answer, until the board has a final status. It outlasts a Redis that is down.
pub async fn report(
    board: &Board,
    at: &Address,
    mut task: watch::Receiver<Task>,
    answers: watch::Sender<Object>,
    nudged: &Notify,
) {
    let mut posted = 0;
    loop {
        let changed = Some(task.borrow_and_update()).filter(|task| task.version != posted).map(|task| task.clone());
        if let Some(changed) = changed
            && board.update(at, &changed).await.is_ok()
        {
            posted = changed.version;
            if changed.status.is_final() {
                return;
            }
        }
        match board.renew(at).await {
            Ok(Some(received)) => drop(answers.send_replace(received)),
            Ok(None) => return,
            Err(error) => tracing::debug!(%error, "cannot renew a task"),
        }
        tokio::select! {
            () = tokio::time::sleep(INTERVAL) => {}
            () = nudged.notified() => {}
            Ok(()) = task.changed() => {}
        }
    }
}
