//! One file for each group of routes.

pub(super) mod account;
pub(super) mod bulk;
pub(super) mod catalogue;
pub(super) mod deliveries;
pub(super) mod endpoints;
pub(super) mod events;
pub(super) mod feed;
pub mod listen;
