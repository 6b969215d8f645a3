//! Every template that an endpoint has had, so that the log can show what was sent.

use rusqlite::params;

use crate::domain::id::{EndpointId, TemplateId};
use crate::store::{Db, Result, Tx};

pub fn insert(tx: &Tx, id: TemplateId, endpoint: EndpointId, source: &str) -> Result<()> {
    tx.run("INSERT INTO templates (id, endpoint, source) VALUES (?, ?, ?)", params![id, endpoint, source])
}

pub fn source(db: &Db, id: TemplateId) -> Result<String> {
    db.value("SELECT source FROM templates WHERE id = ?", [id])
}
