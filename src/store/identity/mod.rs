//! People, workspaces, sessions, tokens and the audit log.

pub mod audit;
pub mod deletion;
pub mod links;
pub mod members;
pub mod second_factors;
pub mod sent_forms;
pub mod sessions;
pub mod tokens;
pub mod users;
pub mod workspaces;
