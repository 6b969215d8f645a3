//! Sends what is queued: a dispatcher on its own thread, with one lane for each endpoint.

mod backlog;
mod cause;
pub mod client;
pub mod courier;
mod dialler;
pub mod dispatcher;
mod feeder;
pub mod guard;
mod healing;
mod lane;
mod load;
mod oauth2;
mod pace;
mod recorder;
pub mod resolver;
mod settle;
pub mod tls;
mod turn;
mod window;

use std::sync::Arc;
use std::time::Duration;

use crate::domain::keyring::Keyring;
use crate::domain::retry::RetryPolicy;
use crate::store::Store;

const PAUSE_AFTER_STORE_ERROR: Duration = Duration::from_secs(1);

/// What every lane works with.
pub struct Context {
    pub store: Store,
    pub keyring: Arc<Keyring>,
    pub network: client::Network,
    pub policy: RetryPolicy,
}
