//! A connection, with the few shapes of query that the store needs. Statements are prepared once.

use std::time::Duration;

use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension, Params, Row};

use crate::store::Result;

/// How long to wait for another process's write. A command run from the shell has a connection of its own.
pub(in crate::store) const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Db<'c> {
    pub(in crate::store) connection: &'c Connection,
}

impl<'c> Db<'c> {
    pub(in crate::store) fn new(connection: &'c Connection) -> Self {
        Self { connection }
    }

    fn statement(&self, sql: &str) -> rusqlite::Result<rusqlite::CachedStatement<'c>> {
        if cfg!(debug_assertions) {
            super::plans::assert_no_scan(self.connection, sql);
        }
        self.connection.prepare_cached(sql)
    }

    /// For a statement that returns no rows.
    pub(in crate::store) fn run(&self, sql: &str, params: impl Params) -> Result<()> {
        self.run_and_count(sql, params)?;
        Ok(())
    }

    /// Returns how many rows changed.
    pub(in crate::store) fn run_and_count(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.statement(sql)?.execute(params)?)
    }

    pub(in crate::store) fn one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<T> {
        Ok(self.statement(sql)?.query_row(params, read)?)
    }

    /// For a query of one column that always finds a row.
    pub(in crate::store) fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<T> {
        self.one(sql, params, |row| row.get(0))
    }

    pub(in crate::store) fn optional<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.statement(sql)?.query_row(params, read).optional()?)
    }

    pub(in crate::store) fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.statement(sql)?.query_map(params, read)?.collect::<rusqlite::Result<_>>()?)
    }

    /// Goes through the rows, keeping none, until `look` returns something.
    pub(in crate::store) fn find_map<T>(
        &self,
        sql: &str,
        params: impl Params,
        look: impl FnMut(&Row) -> rusqlite::Result<Option<T>>,
    ) -> Result<Option<T>> {
        Ok(self.statement(sql)?.query_map(params, look)?.find_map(rusqlite::Result::transpose).transpose()?)
    }

    /// For a query of one column that finds one row or none.
    pub(in crate::store) fn optional_value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        self.optional(sql, params, |row| row.get(0))
    }

    /// For a query of one column.
    pub(in crate::store) fn values<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        self.all(sql, params, |row| row.get(0))
    }
}

/// A list as one parameter, which a query unpacks with `json_each`. The SQL is then the same for any length.
pub(in crate::store) fn json_array<T: Into<serde_json::Value>>(items: impl IntoIterator<Item = T>) -> String {
    serde_json::Value::from_iter(items).to_string()
}
