//! Publishing: an event and its deliveries are stored together, and only then is the publisher answered.

use std::cell::LazyCell;
use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;

use super::catalogue;
use super::schemas::EnforcedSchemas;
use crate::app::{App, Code, Error, Result, compute};
use crate::domain::deliveries::delivery::Job;
use crate::domain::endpoints::template::Envelope;
use crate::domain::events::event::{Event, Origin};
use crate::domain::events::event_type::EventType;
use crate::domain::events::schema::Deadline;
use crate::domain::id::EventId;
use crate::domain::identity::access::{Grant, Publish};
use crate::domain::identity::audit::Action;
use crate::domain::problem::{At, Problem};
use crate::domain::{json, limits, text};
use crate::msg;
use crate::runtime::metrics::METRICS;
use crate::store::deliveries::{self, filtering, queue};
use crate::store::events::filter_notes::{self, FilterNote};
use crate::store::events::recipients;
use crate::store::events::{self, event_types};
use crate::store::identity::audit::{self, Subject};
use crate::store::identity::workspaces;
use crate::store::{self, Db, LaneSignal, Recipients, Subscriber, Tx};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewEvent<'a> {
    #[serde(rename = "type")]
    pub event_type: String,
    #[serde(borrow)]
    #[schemars(with = "json::Object")]
    pub data: json::Verbatim<'a>,
    pub idempotency_key: Option<String>,
}

/// An event that passed the checks that need no database.
pub struct Draft {
    event_type: EventType,
    data: String,
    idempotency_key: Option<String>,
}

impl Draft {
    pub fn new(new: &NewEvent<'_>) -> std::result::Result<Self, Problem> {
        let event_type = EventType::parse_own(&new.event_type).at("type")?;
        json::check_object(new.data.0).at("data")?;
        // A blank key is refused, not ignored: its sender believes that repeats are safe.
        let key = new.idempotency_key.as_deref().map(|key| text::required(key, limits::IDEMPOTENCY_KEY_CHARS));
        let idempotency_key = key.transpose().at("idempotencyKey")?.map(str::to_owned);
        Ok(Self { event_type, data: new.data.0.to_owned(), idempotency_key })
    }

    fn check(&self, schemas: &EnforcedSchemas, deadline: Deadline) -> Result<()> {
        Ok(schemas.check(&self.event_type, &self.data, deadline).at("data")?)
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Receipt {
    pub event: EventName,
    /// How many endpoints it is for, switched off or not.
    pub deliveries: usize,
    pub duplicate: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct EventName {
    pub id: EventId,
    #[serde(rename = "type")]
    pub event_type: EventType,
}

impl From<Event> for EventName {
    fn from(event: Event) -> Self {
        Self { id: event.id, event_type: event.event_type }
    }
}

pub async fn one(app: &App, grant: Grant<Publish>, mut draft: Draft) -> Result<Receipt> {
    let schemas = EnforcedSchemas::of(app, grant.workspace()).await?;
    if schemas.covers(&draft.event_type) {
        let check = move || -> Result<Draft> {
            draft.check(&schemas, Deadline::for_data_of(draft.data.len()))?;
            Ok(draft)
        };
        draft = compute(check).await?;
    }
    let receipt = write_if_room(app, draft.data.len(), move |tx| store_event(tx, &grant, &draft)).await?;
    count_published(&receipt);
    Ok(receipt)
}

/// All or nothing.
pub async fn batch(app: &App, grant: Grant<Publish>, mut drafts: Vec<Draft>) -> Result<Vec<Receipt>> {
    let schemas = EnforcedSchemas::of(app, grant.workspace()).await?;
    let bytes = drafts.iter().map(|draft| draft.data.len()).sum();
    if drafts.iter().any(|draft| schemas.covers(&draft.event_type)) {
        let check = move || -> Result<Vec<Draft>> {
            let deadline = Deadline::for_data_of(bytes);
            each_in_batch(&drafts, |draft| draft.check(&schemas, deadline))?;
            Ok(drafts)
        };
        drafts = compute(check).await?;
    }
    let write = move |tx: &mut Tx| tx.atomically(|tx| each_in_batch(&drafts, |draft| store_event(tx, &grant, draft)));
    let receipts = write_if_room(app, bytes, write).await?;
    for receipt in &receipts {
        count_published(receipt);
    }
    Ok(receipts)
}

/// Refuses at once what there is no room for, on the disk or in the writer's queue.
async fn write_if_room<T: Send + 'static>(
    app: &App,
    bytes: usize,
    write: impl FnOnce(&mut Tx) -> Result<T> + Send + 'static,
) -> Result<T> {
    static PLACES: Semaphore = Semaphore::const_new(limits::PUBLISHES_AT_ONCE);
    let answer = match PLACES.try_acquire() {
        Err(_) => Err(Error::new(Code::Overloaded, msg!("overloaded"))),
        Ok(_) if !app.disk.admits(bytes) => Err(Error::new(Code::StorageUnavailable, msg!("disk-full"))),
        Ok(_place) => app.store.write_without_savepoint(write).await,
    };
    if answer.as_ref().is_err_and(|error| error.code.is_temporary()) {
        METRICS.refused.inc();
    }
    answer
}

fn count_published(receipt: &Receipt) {
    if !receipt.duplicate {
        METRICS.published.inc();
    }
}

/// Stops at the first error, and names the event that it is about.
pub fn each_in_batch<E, T>(events: &[E], mut step: impl FnMut(&E) -> Result<T>) -> Result<Vec<T>> {
    events.iter().enumerate().map(|(index, event)| step(event).map_err(|error| error.at(index).at("events"))).collect()
}

fn store_event(tx: &mut Tx, grant: &Grant<Publish>, draft: &Draft) -> Result<Receipt> {
    if let Some(key) = &draft.idempotency_key
        && let Some((event, data)) = events::by_idempotency_key(tx, grant.workspace(), key)?
    {
        return answer_repeat(tx, draft, event, &data);
    }
    let recipients = find_recipients(tx, grant, &draft.event_type)?;
    let (event, deliveries) = tx.or_abort_batch(|tx| fan_out(tx, &recipients, draft))?;
    Ok(Receipt { event: event.into(), deliveries, duplicate: false })
}

/// For a draft whose idempotency key is that of the stored `event`.
fn answer_repeat(db: &Db, draft: &Draft, event: Event, data: &str) -> Result<Receipt> {
    let is_same_type = event.event_type.as_str().eq_ignore_ascii_case(draft.event_type.as_str());
    // An erased event has no data left to compare.
    let is_same_data = event.origin == Origin::Erased || json::same(data, &draft.data);
    if !is_same_type || !is_same_data {
        let problem = Problem::new("idempotency_conflict", msg!("idempotency-conflict", event = event.id.to_string()));
        return Err(Error::of(Code::IdempotencyConflict, problem.at("idempotencyKey")));
    }
    let deliveries = deliveries::of_event(db, event.id.key)?.iter().filter(|brief| !brief.is_replay).count();
    Ok(Receipt { event: event.into(), deliveries, duplicate: true })
}

/// Adds a new type to the catalogue, without an example: real data never becomes one.
fn find_recipients(tx: &mut Tx, grant: &Grant<Publish>, name: &EventType) -> Result<Rc<Recipients>> {
    if let Some(recipients) = recipients::find(tx, grant.workspace(), name)? {
        return Ok(recipients);
    }
    // The request may have been let in just before its workspace was deleted.
    if workspaces::is_deleted(tx, grant.workspace())? {
        return Err(Error::new(Code::Unauthorized, msg!("token-unknown")));
    }
    let definition = catalogue::new_type(tx, grant.workspace(), name)?;
    let added = tx.or_abort_batch(|tx| {
        event_types::save(tx, grant.workspace(), &definition)?;
        audit::record(tx, grant, Action::TypeCreated, Subject::named(name.as_str()))?;
        recipients::find(tx, grant.workspace(), name)
    });
    added?.ok_or_else(Error::not_found)
}

/// Returns the event, and how many deliveries it has.
fn fan_out(tx: &mut Tx, recipients: &Recipients, draft: &Draft) -> store::Result<(Event, usize)> {
    let event = events::insert(tx, recipients, Origin::Published, &draft.data, draft.idempotency_key.as_deref())?;
    let payload = LazyCell::new(|| event.payload(&draft.data));
    let envelope = LazyCell::new(|| Envelope::new(payload.body.clone()));
    let mut deliveries = 0;
    for Subscriber { endpoint, off, filter } in &recipients.subscribers {
        let verdict = match filter {
            Some(filter) => filter.passes(&envelope),
            None => Ok(true),
        };
        if verdict != Ok(true) {
            let note = FilterNote { endpoint_id: *endpoint, error: verdict.clone().err() };
            filter_notes::insert(tx, event.id.key, &note)?;
        }
        if verdict == Ok(false) {
            continue;
        }
        let delivery = queue::insert(tx, recipients, &event, *endpoint, *off)?;
        deliveries += 1;
        if let Err(cause) = &verdict {
            filtering::fail(tx, &queue::get_state(tx, delivery)?, cause)?;
        } else if off.is_none() {
            tx.signal_lane(*endpoint, LaneSignal::Queued(Job::first(delivery, payload.clone())));
        }
    }
    Ok((event, deliveries))
}
