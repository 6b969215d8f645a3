//! Finishes the erasures that could not be finished at once, because a long reader kept the WAL from being emptied.

use std::time::Duration;

use crate::store::events::erasure;
use crate::store::{Db, Store};

/// Each try holds up the other writes for a moment.
const PAUSE: Duration = Duration::from_secs(2);

pub async fn run(store: &Store) {
    let any_unfinished = |db: &Db| Ok(erasure::unfinished(db)?.pop());
    loop {
        let found = store.wait_for(any_unfinished).await;
        tokio::time::sleep(PAUSE).await;
        let finished = erasure::finish(store).await;
        if let Err(error) = found.and(finished) {
            tracing::error!("an erasure is not finished yet: {error}");
        }
    }
}
