//! Takes the data of deleted workspaces out of the files, a step at a time between other writes.

use std::time::Duration;

use crate::domain::id::WorkspaceId;
use crate::store::identity::deletion;
use crate::store::{self, Db, Store, Urgency};

const PAUSE: Duration = Duration::from_secs(2);

pub async fn run(store: &Store) {
    loop {
        if let Err(error) = purge_next(store).await {
            tracing::error!("a deleted workspace's data is not gone yet: {error}");
            tokio::time::sleep(PAUSE).await;
        }
    }
}

async fn purge_next(store: &Store) -> store::Result<()> {
    let any_unfinished = |db: &Db| {
        let workspaces: Vec<WorkspaceId> = deletion::unfinished(db)?.into_iter().map(|(id, _)| id).collect();
        Ok(if workspaces.is_empty() { None } else { Some(workspaces) })
    };
    let workspaces = store.wait_for(any_unfinished).await?;
    for &workspace in &workspaces {
        while store.write_or_abort_batch(Urgency::Now, move |tx| deletion::step(tx, workspace)).await? {}
    }
    // A long reader, such as a backup, keeps the old bytes in the WAL. The next round tries again.
    if !store.empty_wal().await {
        tokio::time::sleep(PAUSE).await;
        return Ok(());
    }
    for workspace in workspaces {
        store.transaction(move |tx| deletion::finish(tx, workspace)).await?;
    }
    Ok(())
}
