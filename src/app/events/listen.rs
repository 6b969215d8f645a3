//! A developer's own stream of events. It is read from the database only as fast as she takes it.

use std::time::Duration;

use super::feed::{self, Query};
use crate::app::identity::tokens;
use crate::app::{App, Result};
use crate::domain::events::event::Event;
use crate::domain::events::event_type::Subscriptions;
use crate::domain::id::EventKey;
use crate::domain::identity::access::{Grant, Inspect};
use crate::domain::installation::keyring::Keyring;
use crate::domain::secret::Secret;
use crate::store::installation::secrets::{self, Slot};
use crate::store::{Db, Tx};

/// How long a stream may be quiet before it shows a sign of life.
pub const HEARTBEAT: Duration = Duration::from_secs(10);
/// How much is read at a time. It bounds the memory that a listener who has stopped reading takes, but for one event.
const STRETCH_BYTES: usize = 32 * 1024;

pub struct Listener {
    /// What her events are signed with. It is the same each time that she listens in this workspace.
    pub secret: Secret,
    pub cursor: EventKey,
    pub types: Option<Subscriptions>,
    token: Secret,
}

pub(in crate::app) fn secret_of<P>(db: &Db, keyring: &Keyring, grant: &Grant<P>) -> Result<Option<Secret>> {
    Ok(secrets::open(db, keyring, Slot::Listener(grant.member()?.user.id, grant.workspace()))?)
}

/// Starts after `cursor`, or else with the next event.
pub async fn open(
    app: &App,
    grant: Grant<Inspect>,
    token: Secret,
    types: Option<Subscriptions>,
    cursor: Option<EventKey>,
) -> Result<Listener> {
    let keyring = app.keyring.clone();
    let write = move |tx: &mut Tx| {
        let head = feed::check_cursor(tx, grant.workspace(), cursor)?;
        let secret = match secret_of(tx, &keyring, &grant)? {
            Some(secret) => secret,
            None => {
                let secret = Secret::for_signing();
                let slot = Slot::Listener(grant.member()?.user.id, grant.workspace());
                tx.or_abort_batch(|tx| secrets::set(tx, &keyring, slot, Some(&secret)))?;
                secret
            }
        };
        Ok(Listener { secret, cursor: cursor.unwrap_or(head), types, token })
    };
    app.store.write_without_savepoint(write).await
}

impl Listener {
    /// The next events with their bodies, or none after a [`HEARTBEAT`]. `None` ends the stream:
    /// the server is stopping, or the token no longer allows it.
    pub async fn next(&mut self, app: &App) -> Option<Vec<(Event, String)>> {
        let query = Query {
            types: self.types.clone(),
            since: None,
            with_triggers: true,
            cursor: Some(self.cursor),
            limit: 100,
            bytes: STRETCH_BYTES,
        };
        let check = async || Ok(tokens::authenticate(app, &self.token).await?.may()?);
        let stretch = feed::next(app, check, query, HEARTBEAT).await.ok()?;
        if *app.stopping.borrow() {
            return None;
        }
        self.cursor = stretch.cursor;
        Some(stretch.events)
    }
}
