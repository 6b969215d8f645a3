//! Logging in, accounts, members, tokens and the audit log.

pub mod account;
pub mod audit;
pub mod device;
pub mod links;
pub mod login;
pub mod members;
pub mod second_factor;
pub mod tokens;
pub mod workspaces;
