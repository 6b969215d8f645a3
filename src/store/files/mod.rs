//! The data folder and its files: the database, the key and backups.

pub mod backup;
pub mod disk;
pub mod folder;
pub mod inspect;
pub(super) mod key_file;
pub(super) mod migrate;
pub(super) mod open;
pub mod restore;
pub mod upgrade;
