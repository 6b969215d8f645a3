//! Keeps each byte that may have to be erased in one place in the file.
//!
//! When rows are deleted or change size, SQLite evens out the pages around them, and leaves copies of the rows that it
//! moved in the pages' unused gaps, where no later write finds them. Appending moves nothing, and neither does
//! overwriting a value in place. So these columns are otherwise changed only through
//! [`Column::with_neighbours_lifted`].

use rusqlite::blob::Blob;
use rusqlite::{MAIN_DB, params};

use crate::store::{Result, Tx};

const PAGE_BYTES: usize = 8_192;
/// A row's own page, and the two beside it that SQLite may even it out with.
const REACH_BYTES: usize = 3 * PAGE_BYTES;
/// What a row takes in its page at least, besides its value.
const ROW_BYTES: usize = 16;
/// A value that spills into pages of its own, which never move, keeps at least this much in its row's page.
const SPILLED_BYTES: usize = PAGE_BYTES / 9;

/// A text column that may hold personal data.
#[derive(Clone, Copy)]
pub struct Column {
    table: &'static str,
    name: &'static str,
}

pub const EVENT_DATA: Column = Column { table: "events", name: "data" };
pub const REPLY_BODY: Column = Column { table: "replies", name: "body" };

impl Column {
    /// Overwrites a row's value with spaces.
    pub fn blank(self, tx: &Tx, row: i64) -> Result<()> {
        let mut value = self.open(tx, row)?;
        Ok(value.write_at(&vec![b' '; value.len()], 0)?)
    }

    /// Deletes `rows`, given in rising order, and leaves no copy of their neighbours' values behind.
    pub fn delete_rows(self, tx: &Tx, rows: &[i64]) -> Result<()> {
        let sql = format!("DELETE FROM {} WHERE id = ?", self.table);
        self.with_neighbours_lifted(tx, rows, || {
            for row in rows {
                tx.run(&sql, [row])?;
            }
            Ok(())
        })
    }

    /// Runs `change`, which may delete or resize `rows`, given in rising order. Meanwhile the rows that it could move
    /// are blank, so that what SQLite leaves behind of them is blank too.
    pub fn with_neighbours_lifted(self, tx: &Tx, rows: &[i64], change: impl FnOnce() -> Result<()>) -> Result<()> {
        let neighbours = self.neighbours(tx, rows)?;
        let mut lifted = Vec::new();
        self.visit(tx, &neighbours, |value| {
            let mut start = vec![0; value.len().min(PAGE_BYTES)];
            value.read_at_exact(&mut start, 0)?;
            value.write_at(&vec![b' '; start.len()], 0)?;
            lifted.push(start);
            Ok(())
        })?;
        change()?;
        let mut lifted = lifted.into_iter();
        self.visit(tx, &neighbours, |value| value.write_at(&lifted.next().unwrap_or_default(), 0))
    }

    /// The rows between `rows`, and those within reach before and after them.
    fn neighbours(self, tx: &Tx, rows: &[i64]) -> Result<Vec<i64>> {
        let (Some(&first), Some(&last)) = (rows.first(), rows.last()) else { return Ok(Vec::new()) };
        let mut found: Vec<i64> =
            tx.values(&format!("SELECT id FROM {} WHERE id BETWEEN ? AND ?", self.table), params![first, last])?;
        found.retain(|row| rows.binary_search(row).is_err());
        found.extend(self.within_reach(tx, "id < ? ORDER BY id DESC", first)?);
        found.extend(self.within_reach(tx, "id > ? ORDER BY id", last)?);
        Ok(found)
    }

    fn within_reach(self, tx: &Tx, direction: &str, from: i64) -> Result<Vec<i64>> {
        let sql = format!("SELECT id, octet_length({}) AS length FROM {} WHERE {direction}", self.name, self.table);
        let mut statement = tx.connection.prepare_cached(&sql)?;
        let mut rows = statement.query([from])?;
        let mut found = Vec::new();
        let mut bytes = 0;
        while bytes < REACH_BYTES
            && let Some(row) = rows.next()?
        {
            let length: usize = row.get("length")?;
            let may_spill = length > PAGE_BYTES - SPILLED_BYTES * 2;
            bytes += ROW_BYTES + if may_spill { SPILLED_BYTES } else { length };
            found.push(row.get("id")?);
        }
        Ok(found)
    }

    fn visit(self, tx: &Tx, rows: &[i64], mut look: impl FnMut(&mut Blob) -> rusqlite::Result<()>) -> Result<()> {
        let Some(&first) = rows.first() else { return Ok(()) };
        let mut value = self.open(tx, first)?;
        for &row in rows {
            value.reopen(row)?;
            look(&mut value)?;
        }
        Ok(())
    }

    fn open<'tx>(self, tx: &'tx Tx, row: i64) -> Result<Blob<'tx>> {
        Ok(tx.connection.blob_open(MAIN_DB, self.table, self.name, row, false)?)
    }
}
