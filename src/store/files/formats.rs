//! The database's formats. Each is the one before it, after one more migration.

/// A released one never changes.
pub const MIGRATIONS: &[&str] =
    &[include_str!("../../../migrations/0001-core.sql"), include_str!("../../../migrations/0002-owing.sql")];
