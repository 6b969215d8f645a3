//! Runs retention, a step at a time between other writes.

use std::time::Duration;

use crate::app::App;
use crate::domain::time::{MINUTE, Timestamp};
use crate::store::{self, Haste, Store, retention};

pub async fn run(app: &App, keep: Duration) {
    let tick = (keep / 10).clamp(Duration::from_millis(100), MINUTE * 10);
    loop {
        if let Err(error) = sweep(&app.store, Timestamp::now() - keep).await {
            tracing::error!("the clean-up will be tried again: {error}");
        }
        // Also finishes an erasure whose own try met a reader.
        app.store.empty_wal().await;
        tokio::time::sleep(tick).await;
    }
}

async fn sweep(store: &Store, before: Timestamp) -> store::Result<()> {
    let mut cursor = Some(0);
    while let Some(after) = cursor {
        cursor = store.apply(Haste::Now, move |tx| retention::expire_events(tx, after, before)).await?;
    }
    while store.write(move |tx| retention::expire_the_rest(tx, before)).await? {}
    if store.read(retention::is_worth_shrinking).await? {
        while store.apply(Haste::Now, |tx| retention::shrink(tx)).await? {
            // The file is cut at a checkpoint, and cutting a gigabyte at once would hold up every write.
            store.empty_wal().await;
        }
    }
    Ok(())
}
