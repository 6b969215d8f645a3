//! Finds where the events of a type go.

use std::rc::Rc;

use rusqlite::params;

use crate::domain::events::event_type::EventType;
use crate::domain::id::WorkspaceId;
use crate::store::{Recipients, Subscriber};
use crate::store::{Result, Tx, endpoints};

/// Each way of capitalising a name takes an entry, so their number needs a bound of its own.
const REMEMBERED: usize = 4_096;

/// `None` if the type is not in the catalogue.
pub fn find(tx: &mut Tx, workspace: WorkspaceId, name: &EventType) -> Result<Option<Rc<Recipients>>> {
    let key = (workspace, name.clone());
    if let Some(recipients) = tx.state.recipient_cache.get(&key) {
        return Ok(Some(recipients.clone()));
    }
    let sql = "SELECT id, name FROM event_types WHERE workspace = ? AND name = ? AND listed";
    let Some((type_key, event_type)) =
        tx.optional(sql, params![workspace, name], |row| Ok((row.get(0)?, row.get(1)?)))?
    else {
        return Ok(None);
    };
    let subscribed = endpoints::list(tx, workspace)?.into_iter().filter(|endpoint| endpoint.events.matches(name));
    let subscribers = subscribed
        .map(|endpoint| Subscriber {
            endpoint: endpoint.id,
            off: endpoint.off(),
            filter: endpoint.options.compiled_filter(),
        })
        .collect();
    let recipients = Rc::new(Recipients { workspace, type_key, event_type, subscribers });
    if tx.state.recipient_cache.len() >= REMEMBERED {
        tx.state.recipient_cache.clear();
    }
    tx.state.recipient_cache.insert(key, recipients.clone());
    Ok(Some(recipients))
}
