//! The commands that run on the server's machine, and work on its data folder.

pub(super) mod admin;
pub(super) mod backup;
pub(super) mod demo;
pub(super) mod doctor;
pub(super) mod env_file;
pub(super) mod init;
pub(super) mod service;
