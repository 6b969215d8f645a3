//! What receivers said. An event keeps each text once, however many attempts got it.

use rusqlite::params;

use crate::domain::id::EventKey;
use crate::store::engine::erasable::REPLY_BODY;
use crate::store::{Result, Tx};

const ROWS_PER_STEP: usize = 1_000;

/// Returns the reply's key.
pub(in crate::store) fn keep(tx: &mut Tx, event: EventKey, body: &str) -> Result<i64> {
    let sql = "SELECT id FROM replies WHERE event = ? AND body = ?";
    if let Some(key) = tx.optional(sql, params![event, body], |row| row.get(0))? {
        return Ok(key);
    }
    let key = tx.state.keys.next(jiff::Timestamp::now());
    tx.run("INSERT INTO replies VALUES (?, ?, ?)", params![key, event, body])?;
    Ok(key)
}

/// They lie scattered among other events' replies, so their rows are left for [`expire`], which deletes in runs.
pub(in crate::store) fn blank_all(tx: &Tx, event: EventKey) -> Result<()> {
    let keys = tx.values("SELECT id FROM replies WHERE event = ?", [event])?;
    keys.into_iter().try_for_each(|key| REPLY_BODY.blank(tx, key))
}

/// Deletes the replies after `cursor` whose events are gone, up to the key `last`.
/// Returns where to go on if there may be more.
pub fn expire(tx: &Tx, cursor: i64, last: i64) -> Result<Option<i64>> {
    let sql = "SELECT id, NOT EXISTS (SELECT 1 FROM events WHERE id = replies.event) FROM replies
               WHERE id > ? AND id <= ? ORDER BY id LIMIT ?";
    let oldest = tx.all(sql, params![cursor, last, ROWS_PER_STEP], |row| <(i64, bool)>::try_from(row))?;
    let orphans: Vec<_> = oldest.iter().filter(|(_, is_orphan)| *is_orphan).map(|(key, _)| *key).collect();
    let delete = || orphans.iter().try_for_each(|key| tx.run("DELETE FROM replies WHERE id = ?", [key]).map(drop));
    REPLY_BODY.with_neighbours_lifted(tx, &orphans, delete)?;
    Ok(oldest.last().filter(|_| oldest.len() == ROWS_PER_STEP).map(|(key, _)| *key))
}
