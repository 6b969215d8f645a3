//! Erases an event's data, and the replies that may repeat it.

use super::{Db, Result, Tx, deliveries, queue};
use crate::domain::delivery::Status;
use crate::domain::id::{DeliveryId, EventKey};

/// The WAL holds the old pages until it is [emptied](super::Store::empty_wal).
pub fn erase(tx: &mut Tx, event: EventKey) -> Result<()> {
    // Pages that it frees are zeroed too, which is too costly to do always. The setting takes hold as it is compiled.
    tx.connection.execute_batch("PRAGMA secure_delete = ON")?;
    let erased = overwrite(tx, event);
    tx.connection.execute_batch("PRAGMA secure_delete = FAST")?;
    erased
}

fn overwrite(tx: &mut Tx, event: EventKey) -> Result<()> {
    tx.run("UPDATE events SET data = '{}', origin = 3 WHERE id = ?", [event])?;
    for brief in deliveries::of_event(tx, event)? {
        match brief.status {
            Status::Succeeded => queue::drop_resend(tx, brief.endpoint, brief.id)?,
            _ => queue::discard(tx, brief.id)?,
        }
        tx.run("UPDATE attempts SET response_body = NULL WHERE delivery = ?", [brief.id])?;
    }
    Ok(())
}

pub fn covers(db: &Db, delivery: DeliveryId) -> Result<bool> {
    db.value("SELECT e.origin = 3 FROM deliveries d JOIN events e ON e.id = d.event WHERE d.id = ?", [delivery])
}
