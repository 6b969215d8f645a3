//! The operations that the API, the pages and the command line share. Those of a workspace take a
//! [`Grant`](crate::domain::access::Grant). A change and its audit entry make one transaction.

pub mod account;
pub mod activity;
pub mod alerts;
pub mod audit;
pub mod bulk;
pub mod catalogue;
pub mod checker;
mod configure;
pub mod deliveries;
pub mod devices;
pub mod endpoint_fields;
pub mod endpoints;
mod error;
pub mod events;
pub mod feed;
pub mod gauges;
mod guessing;
pub mod health;
pub mod installation;
pub mod invitations;
pub mod letters;
mod links;
pub mod listen;
pub mod master_key;
pub mod members;
pub mod page;
mod passwords;
pub mod preview;
pub mod publish;
pub mod resets;
mod schemas;
pub mod search;
pub mod second_factor;
pub mod secrets;
pub mod sessions;
pub mod setup;
pub mod tokens;
pub mod trigger;
pub mod usage;
mod whole_urls;
pub mod workspaces;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Deserializer};
use tokio::sync::{Semaphore, watch};

pub use error::{Code, Error, Result};

use crate::alerts::mail::Mailer;
use crate::delivery::guard::Guard;
use crate::domain::access::Actor;
use crate::domain::id::WorkspaceId;
use crate::domain::keyring::Keyring;
use crate::domain::secret::SecretHash;
use crate::domain::throttle::Throttle;
use crate::domain::time::Timestamp;
use crate::store::disk::Disk;
use crate::store::folder::Folder;
use crate::store::{Cache, Opened, Store};

pub struct App {
    pub store: Store,
    pub folder: Folder,
    pub disk: Disk,
    pub keyring: Arc<Keyring>,
    /// The first wait of a delivery that becomes owed.
    pub probe_interval: Duration,
    guard: Guard,
    mailer: Option<Mailer>,
    logins: Mutex<Throttle<guessing::Guesser>>,
    devices: Mutex<devices::Requests>,
    usage: usage::Notes,
    roll_call: health::RollCall,
    /// When the server's own certificate runs out, if it has one.
    pub certificate_expiry: Mutex<Option<Timestamp>>,
    stopping: watch::Sender<bool>,
    actors: Cache<SecretHash, Arc<Actor>>,
    schemas: Cache<WorkspaceId, Arc<schemas::EnforcedSchemas>>,
}

impl App {
    pub fn new(opened: &Opened, folder: Folder, min_free_disk: u64, guard: Guard, mailer: Option<Mailer>) -> Self {
        Self {
            store: opened.store.clone(),
            keyring: opened.keyring.clone(),
            disk: Disk::new(folder.path(), min_free_disk),
            folder,
            certificate_expiry: Mutex::default(),
            probe_interval: Duration::ZERO,
            guard,
            mailer,
            logins: Mutex::default(),
            devices: Mutex::default(),
            usage: usage::Notes::default(),
            roll_call: health::RollCall::default(),
            stopping: watch::Sender::new(false),
            actors: Cache::default(),
            schemas: Cache::default(),
        }
    }

    pub fn has_mail(&self) -> bool {
        self.mailer.is_some()
    }

    /// Ends streams and long polls, which would otherwise hold up the server's stop.
    pub fn end_waits(&self) {
        self.stopping.send_replace(true);
    }

    async fn waits_ended(&self) {
        self.stopping.subscribe().wait_for(|stopping| *stopping).await.ok();
    }
}

/// For a field of a change, where `null` clears a value and absence keeps it.
fn given<'de, T: Deserialize<'de>, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// Runs slow computation off the async threads, two at a time, since each may take tens of megabytes.
async fn compute<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    static TURNS: Semaphore = Semaphore::const_new(2);
    let turn = TURNS.acquire().await;
    crate::vital::blocking(move || (work(), turn).0).await
}
