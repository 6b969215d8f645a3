//! What filters had to say about an event.

use rusqlite::params;
use schemars::JsonSchema;
use serde::Serialize;

use crate::domain::endpoints::template::Fault;
use crate::domain::id::{EndpointId, EventKey};
use crate::store::{Db, Result, Tx};

/// With no error, the filter kept the event from the endpoint. With one, it could not decide.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FilterNote {
    pub endpoint_id: EndpointId,
    #[schemars(with = "Option<String>")]
    pub error: Option<Fault>,
}

pub fn insert(tx: &Tx, event: EventKey, note: &FilterNote) -> Result<()> {
    let sql = "INSERT INTO filter_notes (event, endpoint, error) VALUES (?, ?, ?)";
    tx.run(sql, params![event, note.endpoint_id, note.error])
}

pub fn of_event(db: &Db, event: EventKey) -> Result<Vec<FilterNote>> {
    db.all("SELECT endpoint, error FROM filter_notes WHERE event = ?", [event], |row| {
        Ok(FilterNote { endpoint_id: row.get("endpoint")?, error: row.get("error")? })
    })
}
