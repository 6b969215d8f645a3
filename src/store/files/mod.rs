//! The data folder and its files: the database, the key and backups.

pub mod backup;
pub mod disk;
pub(super) mod error;
pub mod folder;
pub(super) mod formats;
pub mod inspect;
mod key_check;
pub(super) mod key_file;
pub(super) mod migrate;
pub(super) mod open;
pub mod restore;
pub mod upgrade;
