//! The machinery under every query: the writer, transactions and caches.

pub(super) mod cache;
pub(super) mod clock;
pub(super) mod codes;
pub(super) mod columns;
pub(super) mod db;
pub(super) mod erasable;
pub(super) mod intake;
pub mod plans;
pub(super) mod recipient_cache;
pub(super) mod row;
mod tallies;
pub(super) mod tx;
pub(super) mod writer;
