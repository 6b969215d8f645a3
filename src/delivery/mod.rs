//! Sends what is queued: a dispatcher on its own thread, with one lane for each endpoint.

pub mod dispatcher;
mod lane;
mod pace;
pub mod send;

use std::sync::Arc;
use std::time::Duration;

use crate::domain::deliveries::retry::RetryPolicy;
use crate::domain::installation::keyring::Keyring;
use crate::net::client;
use crate::store::Store;

const PAUSE_AFTER_STORE_ERROR: Duration = Duration::from_secs(1);

/// What every lane works with.
pub struct Context {
    pub store: Store,
    pub keyring: Arc<Keyring>,
    pub network: client::Network,
    pub policy: RetryPolicy,
}

/// The sooner of two times or waits, where `None` means never.
fn earliest<T: Ord>(one: Option<T>, other: Option<T>) -> Option<T> {
    one.into_iter().chain(other).min()
}
