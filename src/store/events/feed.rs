//! Events in the order in which they were stored. One thread writes them, with rising keys, so a
//! reader that remembers a key misses none.

use rusqlite::params;

use crate::domain::events::event_type::EventType;
use crate::domain::id::{EventKey, Id, WorkspaceId};
use crate::domain::time::Period;
use crate::store::{Db, Result, installation};

/// The place after which the next event will come.
pub fn head(db: &Db) -> Result<EventKey> {
    db.value("SELECT max(coalesce((SELECT max(id) FROM events), 0), expired_through) FROM installation", [])
}

/// The earliest place from which a workspace's feed has no gaps.
pub fn horizon(db: &Db, workspace: WorkspaceId) -> Result<EventKey> {
    db.value("SELECT expired_through FROM workspaces WHERE id = ?", [workspace])
}

pub fn was_dropped(db: &Db, position: EventKey) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM dropped_history WHERE ? BETWEEN first AND last)", [position])
}

pub struct Selection<'a> {
    pub workspace: WorkspaceId,
    pub wants: &'a dyn Fn(&EventType) -> bool,
    pub period: Period,
    pub with_triggers: bool,
}

/// Oldest first, and never a ping.
pub fn after(db: &Db, selection: &Selection<'_>, after: EventKey, limit: usize) -> Result<Vec<EventKey>> {
    let Selection { workspace, wants, period, with_triggers } = selection;
    let types = db.all("SELECT id, name FROM event_types WHERE workspace = ?", [workspace], |row| {
        Ok((row.get::<_, i64>(0)?, row.get::<_, EventType>(1)?))
    })?;
    let wanted = types.into_iter().filter(|(_, name)| !name.is_reserved() && wants(name)).map(|(key, _)| key);
    let sql = "SELECT id FROM events INDEXED BY events_by_type
               WHERE type IN (SELECT value FROM json_each(?)) AND id BETWEEN ? AND ?
                 AND created_at BETWEEN coalesce(?, 0) AND coalesce(?, created_at) AND (origin = 0 OR (origin = 2 AND ?))
               ORDER BY id LIMIT ?";
    let (types, keys) = (serde_json::Value::from_iter(wanted).to_string(), installation::keys_of(db, *period)?);
    db.values(
        sql,
        params![
            types,
            (after.key() + 1).max(*keys.start()),
            keys.end(),
            period.since,
            period.until,
            with_triggers,
            limit
        ],
    )
}
