//! Carries out the erasures of many events, and finishes any that a long reader kept from emptying the WAL.

use std::time::Duration;

use crate::store::events::{bulk_erasures, erasure};
use crate::store::{self, Db, Store};

/// Each try holds up the other writes for a moment.
const PAUSE: Duration = Duration::from_secs(2);
/// Lets other writes be committed without a batch of erasures in their way.
const PAUSE_BETWEEN_BATCHES: Duration = Duration::from_millis(2);

pub async fn run(store: &Store) {
    tokio::join!(erase_confirmed(store), finish_unfinished(store));
}

async fn erase_confirmed(store: &Store) {
    loop {
        if let Err(error) = erase_next(store).await {
            tracing::error!("an erasure was interrupted, and will go on: {error}");
            tokio::time::sleep(PAUSE).await;
        }
    }
}

async fn erase_next(store: &Store) -> store::Result<()> {
    let id = store.wait_for(bulk_erasures::under_way).await?;
    while store.transaction(move |tx| bulk_erasures::step(tx, id)).await? {
        tokio::time::sleep(PAUSE_BETWEEN_BATCHES).await;
    }
    erasure::finish(store).await?;
    Ok(())
}

async fn finish_unfinished(store: &Store) {
    let any_unfinished = |db: &Db| Ok(erasure::any_unfinished(db)?.then_some(()));
    loop {
        let found = store.wait_for(any_unfinished).await;
        tokio::time::sleep(PAUSE).await;
        let finished = erasure::finish(store).await;
        if let Err(error) = found.and(finished) {
            tracing::error!("an erasure is not finished yet: {error}");
        }
    }
}
