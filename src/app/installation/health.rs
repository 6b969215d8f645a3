//! Whether the server is doing its job.

use std::time::Duration;

use tokio::sync::{Notify, oneshot};
use tokio::time::timeout;

use crate::app::{App, Code, Error, Result};
use crate::domain::time::Timestamp;
use crate::msg;
use crate::store::{self, Signal, Tx, installation};

const TIMEOUT: Duration = Duration::from_secs(5);

/// How the health check asks the thread of the background jobs for a sign of life.
#[derive(Default)]
pub(in crate::app) struct RollCall {
    asked: Notify,
    answered: Notify,
}

pub async fn check(app: &App) -> Result<()> {
    tokio::try_join!(check_sending(app), check_background_jobs(app))?;
    Ok(())
}

/// Sends a probe the way that an event goes: through a commit, and on to the dispatcher.
async fn check_sending(app: &App) -> Result<()> {
    let (alive, answer) = oneshot::channel();
    let probe = |tx: &mut Tx| -> store::Result<()> {
        installation::probe(tx, Timestamp::now())?;
        tx.signal(Signal::Probe(alive));
        Ok(())
    };
    let Ok(written) = timeout(TIMEOUT, app.store.write_without_savepoint(probe)).await else {
        return Err(store::Error::NotCommitted.into());
    };
    written?;
    match timeout(TIMEOUT, answer).await {
        Ok(Ok(())) => Ok(()),
        _ => Err(Error::new(Code::Overloaded, msg!("dispatcher-stalled"))),
    }
}

/// Backups, alerts, retention and renewal share one thread. If one of them ends, so does the process. But the kernel
/// can kill that thread alone, or leave it stuck, and then only its silence tells.
async fn check_background_jobs(app: &App) -> Result<()> {
    let answered = app.roll_call.answered.notified();
    app.roll_call.asked.notify_one();
    timeout(TIMEOUT, answered).await.map_err(|_| Error::new(Code::Overloaded, msg!("background-jobs-stalled")))
}

/// Runs beside the background jobs, on their thread.
pub async fn answer_roll_calls(app: &App) {
    loop {
        app.roll_call.asked.notified().await;
        app.roll_call.answered.notify_waiters();
    }
}
