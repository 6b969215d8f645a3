//! Threads and tasks whose panic must not go unnoticed.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread::{Builder, JoinHandle};

use tokio::task::{JoinError, JoinSet};

/// `EX_SOFTWARE` of `sysexits.h`.
pub const EXIT_CODE: i32 = 70;

/// Starts a thread whose panic ends the process. A server that answers but no longer stores or
/// sends would go unnoticed; a dead one is restarted and takes up its queue.
pub fn spawn(name: &'static str, work: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    Builder::new().name(name.to_owned()).spawn(move || {
        if catch_unwind(AssertUnwindSafe(work)).is_err() {
            tracing::error!("the {name} thread died; stopping");
            std::process::exit(EXIT_CODE);
        }
    })
}

/// A task's result. Its panic goes on in the caller.
pub fn joined<T>(result: Result<T, JoinError>) -> T {
    result.unwrap_or_else(|failure| std::panic::resume_unwind(failure.into_panic()))
}

/// Clears away the tasks that have ended. A panic of theirs goes on in the caller.
pub fn reap(tasks: &mut JoinSet<()>) {
    while let Some(result) = tasks.try_join_next() {
        joined(result);
    }
}

/// Runs `work` off the async threads.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    joined(tokio::task::spawn_blocking(work).await)
}
