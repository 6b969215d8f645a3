//! Events in the order in which they were stored. One thread writes them, with rising keys, so a
//! reader that remembers a key misses none.

use const_format::formatcp;
use rusqlite::named_params;

use crate::domain::events::event_type::EventType;
use crate::domain::id::{EventKey, Id, WorkspaceId};
use crate::domain::time::Period;
use crate::store::engine::codes::{PUBLISHED, TRIGGER};
use crate::store::engine::db::json_array;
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
    let sql = "SELECT id, name FROM event_types WHERE workspace = ?";
    let mut types: Vec<(i64, EventType)> = db.all(sql, [workspace], |row| Ok((row.get("id")?, row.get("name")?)))?;
    types.retain(|(_, name)| !name.is_reserved() && wants(name));
    let keys = installation::keys_of(db, *period)?;

    let sql = formatcp!(
        "SELECT id
         FROM events INDEXED BY events_by_type
         WHERE type IN (SELECT value FROM json_each(:types))
           AND id BETWEEN :first AND :last
           AND created_at BETWEEN coalesce(:since, 0) AND coalesce(:until, created_at)
           AND (origin = {PUBLISHED} OR (origin = {TRIGGER} AND :with_triggers))
         ORDER BY id
         LIMIT :limit"
    );
    let params = named_params! {
        ":types": json_array(types.iter().map(|(key, _)| *key)),
        ":first": (after.key() + 1).max(*keys.start()),
        ":last": keys.end(),
        ":since": period.since,
        ":until": period.until,
        ":with_triggers": with_triggers,
        ":limit": limit,
    };
    db.values(sql, params)
}
