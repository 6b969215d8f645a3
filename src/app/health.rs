//! Whether the server is doing its job.

use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::timeout;

use super::{App, Code, Error, Result};
use crate::domain::time::Timestamp;
use crate::msg;
use crate::store::{self, Signal, Tx, installation};

const PATIENCE: Duration = Duration::from_secs(5);

/// Sends a probe the way that an event goes: through a commit, and on to the dispatcher.
pub async fn check(app: &App) -> Result<()> {
    let (alive, answer) = oneshot::channel();
    let probe = |tx: &mut Tx| {
        installation::probe(tx, Timestamp::now())?;
        tx.signal(Signal::Probe(alive));
        Ok(())
    };
    timeout(PATIENCE, app.store.append(probe)).await.unwrap_or(Err(store::Error::NotCommitted))?;
    timeout(PATIENCE, answer)
        .await
        .ok()
        .and_then(std::result::Result::ok)
        .ok_or_else(|| Error::new(Code::Overloaded, msg!("dispatcher-stalled")))
}
