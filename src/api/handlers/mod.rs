//! One file for each group of routes, with the types of their answers. The command line reads those too.

pub mod account;
pub mod bulk;
pub mod catalogue;
pub mod deliveries;
pub mod endpoints;
pub mod erasures;
pub(super) mod events;
pub(super) mod feed;
pub mod listen;
pub mod search;
