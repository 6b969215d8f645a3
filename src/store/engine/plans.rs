//! In a debug build every statement has its plan read, so any test fails if it causes a scan of the log.

use std::collections::BTreeSet;

use parking_lot::Mutex;
use rusqlite::Connection;

const GROWING: [&str; 9] = [
    "events",
    "deliveries",
    "owed_deliveries",
    "attempts",
    "replies",
    "filter_notes",
    "audit_entries",
    "alerts",
    "alert_messages",
];

pub(super) fn assert_no_scan(connection: &Connection, sql: &str) {
    static CHECKED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if !CHECKED.lock().contains(sql) {
        assert_eq!(scan(connection, sql).ok().flatten(), None, "in {sql}");
        CHECKED.lock().insert(sql.to_owned());
    }
}

/// The step that reads all of a table that grows. A partial index holds only what waits, and may be read whole.
pub fn scan(connection: &Connection, sql: &str) -> rusqlite::Result<Option<String>> {
    let mut plan = connection.prepare(&format!("EXPLAIN QUERY PLAN {sql}"))?;
    let steps: Vec<String> = plan.raw_query().mapped(|row| row.get("detail")).collect::<Result<_, _>>()?;
    for step in steps {
        // Such a step reads "SCAN table", or "SCAN table USING INDEX index".
        let words: Vec<_> = step.split(' ').collect();
        let ["SCAN", table, ..] = words[..] else { continue };
        let index = words[words.len() - 1];
        if is_growing(table, sql) && !is_partial_index(connection, index)? {
            return Ok(Some(step));
        }
    }
    Ok(None)
}

/// `name` is a table's own, or the alias that follows it in `sql`.
fn is_growing(name: &str, sql: &str) -> bool {
    let words: Vec<_> = sql.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    GROWING.contains(&name) || words.windows(2).any(|pair| GROWING.contains(&pair[0]) && pair[1] == name)
}

fn is_partial_index(connection: &Connection, name: &str) -> rusqlite::Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = ? AND sql LIKE '% WHERE %')";
    connection.query_row(sql, [name], |row| row.get(0))
}
