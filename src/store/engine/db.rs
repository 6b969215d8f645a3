//! A connection, with the few shapes of query that the store needs. Statements are prepared once.

use std::time::Duration;

use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension, Params, Row};

use crate::store::Result;

/// A command run from the shell writes through a connection of its own.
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

    /// Returns how many rows changed.
    pub(in crate::store) fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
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

    pub(in crate::store) fn values<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        self.all(sql, params, |row| row.get(0))
    }
}
