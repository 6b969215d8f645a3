//! Makes one attempt.

pub mod courier;
pub(super) mod oauth2;
