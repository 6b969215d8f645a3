//! Logging in, members, tokens and the audit log.

pub mod account;
pub mod devices;
pub(super) mod guessing;
pub mod invitations;
pub mod letters;
pub(super) mod links;
pub mod members;
pub(super) mod passwords;
pub mod resets;
pub mod second_factor;
pub mod sessions;
pub mod tokens;
pub mod usage;
pub mod workspaces;
