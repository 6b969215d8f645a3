//! Events, their types and their schemas.

pub mod catalogue;
pub mod erasure;
pub mod event;
pub mod event_type;
pub mod schema;
pub mod search;
