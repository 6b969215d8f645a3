//! The catalogue.

use rusqlite::{Row, params};

use crate::domain::events::catalogue::{TypeDefinition, TypeSummary};
use crate::domain::events::event_type::EventType;
use crate::domain::id::WorkspaceId;
use crate::store::{Db, Result, Tx};

fn summary(row: &Row) -> rusqlite::Result<TypeSummary> {
    Ok(TypeSummary {
        name: row.get("name")?,
        module: row.get("module")?,
        description: row.get("description")?,
        english_description: row.get("english_description")?,
        starter: row.get("starter")?,
        enforce_schema: row.get("enforce_schema")?,
    })
}

/// The company's own types come first, by module and name; then the starter types, in their order.
pub fn list(db: &Db, workspace: WorkspaceId) -> Result<Vec<TypeSummary>> {
    let sql = "SELECT name, module, description, english_description, starter, enforce_schema
               FROM event_types
               WHERE workspace = ? AND listed
               ORDER BY starter, iif(starter, id, module), name";
    db.all(sql, [workspace], summary)
}

/// The modules that the types other than this one are in.
pub fn modules_of_others(db: &Db, workspace: WorkspaceId, name: &EventType) -> Result<Vec<String>> {
    let sql = "SELECT DISTINCT module FROM event_types WHERE workspace = ? AND name != ? AND listed AND module != ''";
    db.values(sql, params![workspace, name])
}

pub fn count(db: &Db, workspace: WorkspaceId) -> Result<usize> {
    db.value("SELECT count(*) FROM event_types WHERE workspace = ? AND listed", [workspace])
}

pub fn find(db: &Db, workspace: WorkspaceId, name: &EventType) -> Result<Option<TypeDefinition>> {
    let sql = "SELECT * FROM event_types WHERE workspace = ? AND name = ? AND listed";
    db.optional(sql, params![workspace, name], |row| {
        Ok(TypeDefinition { summary: summary(row)?, example: row.get("example")?, schema: row.get("schema")? })
    })
}

/// The types whose data is checked, with their schemas.
pub fn enforced(db: &Db, workspace: WorkspaceId) -> Result<Vec<(EventType, String)>> {
    let sql = "SELECT name, schema FROM event_types WHERE workspace = ? AND listed AND enforce_schema";
    db.all(sql, [workspace], |row| Ok((row.get("name")?, row.get("schema")?)))
}

/// A name keeps its first spelling for good, since stored events are sent again under it.
pub fn save(tx: &Tx, workspace: WorkspaceId, definition: &TypeDefinition) -> Result<()> {
    let TypeDefinition { summary, example, schema } = definition;
    let TypeSummary { name, module, description, english_description, starter, enforce_schema } = summary;
    let sql = "INSERT INTO event_types (workspace, name, listed, starter, module, description, english_description,
                                        enforce_schema, example, schema)
               VALUES (?1, ?2, true, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
               ON CONFLICT DO UPDATE
               SET listed = true, starter = ?3, module = ?4, description = ?5, english_description = ?6,
                   enforce_schema = ?7, example = ?8, schema = ?9";
    tx.run(
        sql,
        params![workspace, name, starter, module, description, english_description, enforce_schema, example, schema],
    )
}

/// A type that some event has stays, unlisted.
pub fn remove(tx: &Tx, workspace: WorkspaceId, name: &EventType) -> Result<()> {
    let unlist = "UPDATE event_types SET listed = false, example = NULL WHERE workspace = ? AND name = ?";
    tx.run(unlist, params![workspace, name])?;
    let delete_if_unused = "DELETE FROM event_types
                            WHERE workspace = ? AND name = ?
                              AND NOT EXISTS (SELECT 1 FROM events WHERE type = event_types.id)";
    tx.run(delete_if_unused, params![workspace, name])
}

/// Starter types that were never published. Nobody can publish the reserved ones, so they are left out.
pub fn unpublished_starters(db: &Db, workspace: WorkspaceId) -> Result<Vec<EventType>> {
    let sql = "SELECT name
               FROM event_types t
               WHERE workspace = ? AND listed AND starter AND name NOT LIKE 'steel.%'
                 AND NOT EXISTS (SELECT 1 FROM events WHERE type = t.id)";
    db.values(sql, [workspace])
}
