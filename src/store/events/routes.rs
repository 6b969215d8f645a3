//! Finds where the events of a type go.

use std::rc::Rc;

use rusqlite::params;

use crate::domain::events::event_type::EventType;
use crate::domain::id::WorkspaceId;
use crate::store::{Result, Tx, endpoints};
use crate::store::{Route, Subscriber};

/// Each way of capitalising a name takes an entry, so their number needs a bound of its own.
const REMEMBERED: usize = 4_096;

/// `None` if the type is not in the catalogue.
pub fn find(tx: &mut Tx, workspace: WorkspaceId, name: &EventType) -> Result<Option<Rc<Route>>> {
    let key = (workspace, name.clone());
    if let Some(route) = tx.state.routes.get(&key) {
        return Ok(Some(route.clone()));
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
    let route = Rc::new(Route { workspace, type_key, event_type, subscribers });
    if tx.state.routes.len() >= REMEMBERED {
        tx.state.routes.clear();
    }
    tx.state.routes.insert(key, route.clone());
    Ok(Some(route))
}
