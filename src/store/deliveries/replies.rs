//! What receivers said. An event keeps each text once, however many attempts got it.

use rusqlite::params;

use crate::domain::id::EventKey;
use crate::store::engine::erasable::REPLY_BODY;
use crate::store::{Result, Tx};

const ROWS_PER_STEP: usize = 1_000;

/// Returns the reply's key.
pub(in crate::store) fn keep(tx: &mut Tx, event: EventKey, body: &str) -> Result<i64> {
    let sql = "SELECT id FROM replies WHERE event = ? AND body = ?";
    if let Some(key) = tx.optional_value(sql, params![event, body])? {
        return Ok(key);
    }
    let key = tx.state.keys.next(jiff::Timestamp::now());
    tx.run("INSERT INTO replies (id, event, body) VALUES (?, ?, ?)", params![key, event, body])?;
    Ok(key)
}

/// Overwrites an event's replies with spaces. Their rows lie scattered among other events', so deleting them is left to
/// [`expire`], which takes them in runs.
pub(in crate::store) fn blank_all(tx: &Tx, event: EventKey) -> Result<()> {
    for key in tx.values("SELECT id FROM replies WHERE event = ?", [event])? {
        REPLY_BODY.blank(tx, key)?;
    }
    Ok(())
}

/// Deletes the replies after `cursor` whose events are gone, up to the key `last`.
/// Returns where to go on if there may be more.
pub fn expire(tx: &Tx, cursor: i64, last: i64) -> Result<Option<i64>> {
    let sql = "SELECT id, NOT EXISTS (SELECT 1 FROM events WHERE id = replies.event) AS is_orphan
               FROM replies
               WHERE id > ? AND id <= ?
               ORDER BY id
               LIMIT ?";
    let oldest: Vec<(i64, bool)> =
        tx.all(sql, params![cursor, last, ROWS_PER_STEP], |row| Ok((row.get("id")?, row.get("is_orphan")?)))?;
    let orphans: Vec<_> = oldest.iter().filter(|(_, is_orphan)| *is_orphan).map(|(key, _)| *key).collect();
    REPLY_BODY.delete_rows(tx, &orphans)?;
    if oldest.len() < ROWS_PER_STEP {
        return Ok(None);
    }
    Ok(oldest.last().map(|(key, _)| *key))
}
