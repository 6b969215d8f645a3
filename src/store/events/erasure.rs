//! Erases an event's data, and the replies that may repeat it.

use const_format::formatcp;

use crate::domain::deliveries::delivery::Status;
use crate::domain::id::{EventKey, Id};
use crate::store::deliveries::{self, queue, replies};
use crate::store::engine::codes::ERASED;
use crate::store::engine::db::json_array;
use crate::store::engine::erasable::EVENT_DATA;
use crate::store::files::upgrade::{self, Step};
use crate::store::{Db, Result, Store, Tx};

const ROWS_PER_STEP: usize = 1_000;

/// The old bytes are in the files until [`finish`] succeeds.
pub fn erase(tx: &mut Tx, event: EventKey) -> Result<()> {
    super::remember_publication(tx, event)?;
    EVENT_DATA.blank(tx, event.key())?;
    let sql = formatcp!("UPDATE events SET data = '{{}}', origin = {ERASED} WHERE id = ?");
    EVENT_DATA.with_neighbours_lifted(tx, &[event.key()], || tx.run(sql, [event]))?;
    replies::blank_all(tx, event)?;
    for brief in deliveries::of_event(tx, event)? {
        match brief.status {
            Status::Succeeded => queue::drop_resend(tx, brief.endpoint, brief.id)?,
            _ => queue::discard(tx, brief.id)?,
        }
        tx.run("UPDATE attempts SET reply = NULL, location = NULL WHERE delivery = ?", [brief.id])?;
    }
    tx.run("REPLACE INTO unfinished_erasures VALUES (?)", [event])
}

fn unfinished(db: &Db) -> Result<Vec<EventKey>> {
    db.values("SELECT event FROM unfinished_erasures", [])
}

pub fn any_unfinished(db: &Db) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM unfinished_erasures)", [])
}

pub fn is_unfinished(db: &Db, event: EventKey) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM unfinished_erasures WHERE event = ?)", [event])
}

/// Gets the old bytes of the erasures so far out of the files. Returns false if a reader was in the way, such as a
/// backup, or if an upgrade has yet to rewrite the file.
pub async fn finish(store: &Store) -> Result<bool> {
    let events = store.read(unfinished).await?;
    if events.is_empty() {
        return Ok(true);
    }
    if store.read(|db| upgrade::is_pending(db, Step::RewriteFile)).await? || !store.empty_wal().await {
        return Ok(false);
    }
    for some in events.chunks(ROWS_PER_STEP) {
        let keys = json_array(some.iter().map(|event| event.key()));
        let sql = "DELETE FROM unfinished_erasures WHERE event IN (SELECT value FROM json_each(?))";
        store.transaction(move |tx| tx.run(sql, [keys])).await?;
    }
    Ok(true)
}
