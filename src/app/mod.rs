//! The operations that the API, the pages and the command line share. Those of a workspace take a
//! [`Grant`](crate::domain::identity::access::Grant). A change and its audit entry make one transaction.

pub mod alerts;
pub mod deliveries;
pub mod endpoints;
mod error;
pub mod events;
pub mod identity;
pub mod installation;
pub mod page;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Semaphore, watch};

pub use self::error::{Code, Error, Result};

use self::events::schemas;
use self::identity::{devices, guessing, usage};
use self::installation::health;
use crate::alerts::mail::Mailer;
use crate::domain::id::WorkspaceId;
use crate::domain::identity::access::Actor;
use crate::domain::identity::throttle::Throttle;
use crate::domain::installation::keyring::Keyring;
use crate::domain::secret::SecretHash;
use crate::domain::time::Timestamp;
use crate::net::guard::Guard;
use crate::store::files::disk::Disk;
use crate::store::files::folder::Folder;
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

/// Runs slow computation off the async threads, two at a time, since each may take tens of megabytes.
async fn compute<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    static TURNS: Semaphore = Semaphore::const_new(2);
    let turn = TURNS.acquire().await;
    crate::runtime::threads::blocking(move || {
        let _turn = turn; // Held until the work ends, even if the caller has left.
        work()
    })
    .await
}
