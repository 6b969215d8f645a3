//! Running, backing up and upgrading the server.

mod backups;
mod full_disk;
mod https;
mod master_key;
mod observing;
mod operating;
mod upgrade_from_format_1;
mod upgrades;
