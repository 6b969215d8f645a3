//! Makes one attempt.

pub(super) mod oauth2;
pub mod sender;
