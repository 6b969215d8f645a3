//! Finds where the events of a type go.

use std::rc::Rc;

use rusqlite::params;

use crate::domain::events::event_type::EventType;
use crate::domain::id::WorkspaceId;
use crate::store::{Db, Recipients, Result, Subscriber, Tx, endpoints};

/// Each way of capitalising a name takes an entry, so their number needs a bound of its own.
const REMEMBERED: usize = 4_096;

/// `None` if the type is not in the catalogue.
pub fn find(tx: &mut Tx, workspace: WorkspaceId, name: &EventType) -> Result<Option<Rc<Recipients>>> {
    let key = (workspace, name.clone());
    if let Some(cached) = tx.state.recipient_cache.get(&key) {
        return Ok(Some(cached.clone()));
    }
    let Some(found) = read(tx, workspace, name)? else { return Ok(None) };
    let found = Rc::new(found);
    let cache = &mut tx.state.recipient_cache;
    if cache.len() >= REMEMBERED {
        cache.clear();
    }
    cache.insert(key, found.clone());
    Ok(Some(found))
}

fn read(db: &Db, workspace: WorkspaceId, name: &EventType) -> Result<Option<Recipients>> {
    let sql = "SELECT id, name FROM event_types WHERE workspace = ? AND name = ? AND listed";
    let listed = db.optional(sql, params![workspace, name], |row| Ok((row.get("id")?, row.get("name")?)))?;
    let Some((type_key, event_type)) = listed else { return Ok(None) };
    let mut subscribers = Vec::new();
    for endpoint in endpoints::list(db, workspace)? {
        if endpoint.events.matches(name) {
            let filter = endpoint.options.compiled_filter();
            subscribers.push(Subscriber { endpoint: endpoint.id, off: endpoint.off(), filter });
        }
    }
    Ok(Some(Recipients { workspace, type_key, event_type, subscribers }))
}
