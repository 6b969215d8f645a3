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
    let words: Vec<_> = sql.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let grows =
        |name| GROWING.contains(&name) || words.windows(2).any(|pair| GROWING.contains(&pair[0]) && pair[1] == name);
    let is_partial = "SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = ? AND sql LIKE '% WHERE %')";
    let mut plan = connection.prepare(&format!("EXPLAIN QUERY PLAN {sql}"))?;
    let steps: Vec<String> = plan.raw_query().mapped(|row| row.get(3)).collect::<Result<_, _>>()?;
    for step in &steps {
        if step.strip_prefix("SCAN ").and_then(|rest| rest.split(' ').next()).is_some_and(grows)
            && !connection.query_row(is_partial, [step.rsplit(' ').next()], |row| row.get::<_, bool>(0))?
        {
            return Ok(Some(step.clone()));
        }
    }
    Ok(None)
}
