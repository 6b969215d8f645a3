//! Reading and erasing one event.

pub mod catalogue;
pub mod erasures;
pub mod feed;
pub mod listen;
pub mod publish;
pub(super) mod schemas;
pub mod search;
pub mod send_one;
pub mod trigger;

use std::time::Duration;

use super::deliveries::{Sent, load_bodies};
use super::page::Page;
use super::{App, Error, Result};
use crate::domain::deliveries::delivery::Delivery;
use crate::domain::events::event::{Event, Unsent};
use crate::domain::id::EventId;
use crate::domain::identity::access::{Grant, Inspect, Manage};
use crate::domain::identity::audit::Action;
use crate::domain::limits;
pub use crate::store::events::filter_notes::FilterNote;
use crate::store::events::{self, erasure, filter_notes};
use crate::store::identity::audit::{self, Subject};
use crate::store::{self, Db, Tx, deliveries};

/// An erasure is finished by emptying the WAL, which a long reader such as a backup prevents.
/// After this many tries, that is left to `upkeep`.
const WAL_TRIES: usize = 20;

pub struct EventDetail {
    pub event: Event,
    pub body: String,
    /// Newest first.
    pub deliveries: Page<Delivery>,
    /// Set if it has no deliveries.
    pub unsent: Option<Unsent>,
    pub filter_notes: Vec<FilterNote>,
    pub is_erasure_unfinished: bool,
}

pub async fn get(app: &App, grant: Grant<Inspect>, id: EventId) -> Result<EventDetail> {
    let read = move |db: &Db| {
        let (event, data) = events::find(db, grant.workspace(), id)?.ok_or_else(Error::not_found)?;
        let body = event.body(&data);
        let filter = deliveries::DeliveryFilter { event: Some(id), ..Default::default() };
        let most = *limits::PAGE_ITEMS.end() as usize;
        let found = deliveries::list(db, grant.workspace(), &filter, most + 1)?;
        let deliveries = Page::of(found, most, |delivery| delivery.id);
        let filter_notes = filter_notes::of_event(db, id.key)?;
        let is_erasure_unfinished = erasure::is_unfinished(db, id.key)?;
        let unsent = why_unsent(db, &event)?;
        Ok(EventDetail { event, body, deliveries, unsent, filter_notes, is_erasure_unfinished })
    };
    app.store.read(read).await
}

/// `None` for an event that has a delivery.
fn why_unsent(db: &Db, event: &Event) -> store::Result<Option<Unsent>> {
    if !deliveries::of_event(db, event.id.key)?.is_empty() {
        return Ok(None);
    }
    let was_filtered = !filter_notes::of_event(db, event.id.key)?.is_empty();
    Ok(Some(Unsent::of(event.origin, was_filtered)))
}

/// For requests under privacy law. That the event happened, and where it went, stays on record.
/// Returns whether the old bytes are out of the files already.
pub async fn erase(app: &App, grant: Grant<Manage>, id: EventId) -> Result<bool> {
    let write = move |tx: &mut Tx| {
        events::find(tx, grant.workspace(), id)?.ok_or_else(Error::not_found)?;
        erasure::erase(tx, id.key)?;
        Result::Ok(audit::record(tx, &grant, Action::EventErased, Subject::named(id.to_string()))?)
    };
    app.store.transaction(write).await?;
    for _ in 0..WAL_TRIES {
        if erasure::finish(&app.store).await? {
            return Ok(true);
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    Ok(false)
}

/// Each with the body that its endpoint gets.
pub async fn with_bodies(app: &App, deliveries: Page<Delivery>) -> Result<Page<Sent>> {
    Ok(app.store.read(move |db| load_bodies(db, deliveries, limits::EVENT_PAGE_BYTES)).await?)
}
