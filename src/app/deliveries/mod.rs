//! Reading the delivery log, resending, and the test ping.

pub mod bulk;
pub mod chosen;
pub mod counting;

use super::endpoints::whole_urls;
use super::page::{Page, Paging};
use super::{App, Code, Error, Result, installation};
use crate::app::endpoints::lookup;
use crate::domain::deliveries::attempt::{Attempt, Failure};
use crate::domain::deliveries::delivery::{Delivery, Progress, Status};
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::endpoints::template::{Fault, Template};
use crate::domain::events::event::Origin;
use crate::domain::events::event_type::EventType;
use crate::domain::id::{DeliveryId, EndpointId};
use crate::domain::identity::access::{Grant, Inspect, Manage};
use crate::domain::identity::audit::Action;
use crate::domain::limits;
use crate::domain::problem::Problem;
use crate::msg;
pub use crate::store::deliveries::DeliveryFilter;
use crate::store::deliveries::queue::{self, IfDelivered};
use crate::store::deliveries::{self, filtering};
use crate::store::endpoints::templates;
use crate::store::events::{self, recipients};
use crate::store::identity::audit::{self, Subject};
use crate::store::{self, Db, Tx};

const PING_DATA: &str = r#"{"message":"Teste do Steel Webhooks."}"#;

/// A delivery with the body that its endpoint gets.
pub struct Sent {
    pub delivery: Delivery,
    pub body: String,
    /// For a ping that has the default body: why the endpoint's template could not render it.
    pub template_error: Option<Fault>,
}

pub fn not_found() -> Error {
    Error::new(Code::DeliveryNotFound, msg!("delivery-not-found"))
}

fn find<P>(db: &Db, grant: &Grant<P>, id: DeliveryId) -> Result<Delivery> {
    deliveries::find(db, grant.workspace(), id)?.ok_or_else(not_found)
}

/// The body is empty if the event was erased, or if its template failed and so nothing was sent.
pub(super) fn with_body(db: &Db, delivery: Delivery) -> store::Result<Sent> {
    let mut sent = Sent { delivery, body: String::new(), template_error: None };
    let delivery = &sent.delivery;
    if delivery.is_erased() || matches!(delivery.failure(), Some(Failure::Template(_))) {
        return Ok(sent);
    }
    let default_body = events::body(db, &delivery.event)?;
    let Some(template) = delivery.template else {
        return Ok(Sent { body: default_body, ..sent });
    };
    let Ok(template) = Template::compile(&templates::source(db, template)?) else { return Ok(sent) };
    let origin = delivery.event.origin;
    match template.render(&default_body.clone().into(), origin) {
        Ok(rendered) => sent.body = rendered,
        Err(cause) if origin.may_skip_template() => {
            sent.body = default_body;
            sent.template_error = Some(cause);
        }
        Err(_) => {}
    }
    Ok(sent)
}

pub async fn list(
    app: &App,
    grant: Grant<Inspect>,
    filter: DeliveryFilter,
    paging: Paging<DeliveryId>,
) -> Result<Page<Delivery>> {
    Ok(app.store.read(move |db| page(db, &grant, filter, paging)).await?)
}

fn page(
    db: &Db,
    grant: &Grant<Inspect>,
    filter: DeliveryFilter,
    paging: Paging<DeliveryId>,
) -> store::Result<Page<Delivery>> {
    let filter = DeliveryFilter { before: paging.cursor, ..filter };
    let found = deliveries::list(db, grant.workspace(), &filter, paging.limit + 1)?;
    Ok(Page::of(found, paging.limit, |delivery| delivery.id))
}

/// A page ends early once its bodies pass the limit.
pub async fn list_with_bodies(
    app: &App,
    grant: Grant<Inspect>,
    filter: DeliveryFilter,
    paging: Paging<DeliveryId>,
) -> Result<Page<Sent>> {
    Ok(app.store.read(move |db| load_bodies(db, page(db, &grant, filter, paging)?, limits::PAGE_BYTES)).await?)
}

pub(super) fn load_bodies(db: &Db, page: Page<Delivery>, most_bytes: usize) -> store::Result<Page<Sent>> {
    page.load(most_bytes, |delivery| delivery.id, |delivery| with_body(db, delivery), |sent| sent.body.len())
}

pub async fn get(app: &App, grant: Grant<Inspect>, id: DeliveryId) -> Result<(Sent, Vec<Attempt>)> {
    let keyring = app.keyring.clone();
    let read = move |db: &Db| {
        let delivery = find(db, &grant, id)?;
        let mut attempts = deliveries::attempts(db, &delivery)?;
        whole_urls::of_attempts(db, &keyring, &grant, delivery.endpoint, &mut attempts)?;
        Ok((with_body(db, delivery)?, attempts))
    };
    app.store.read(read).await
}

/// Asks for one more attempt, whatever becomes of one in flight, and returns without waiting for it.
/// The request survives a restart.
pub async fn resend(app: &App, grant: Grant<Manage>, id: DeliveryId) -> Result<Sent> {
    act_on_one(app, grant, id, |tx, grant, delivery| {
        if may_resend(tx, grant, delivery)? {
            queue::ask_resend(tx, delivery.endpoint, delivery.id, IfDelivered::SendAnyway)?;
        }
        Ok(())
    })
    .await
}

/// Gives up a delivery that has not arrived. Only a resend of it sends it again.
pub async fn discard(app: &App, grant: Grant<Manage>, id: DeliveryId) -> Result<Sent> {
    act_on_one(app, grant, id, give_up).await
}

async fn act_on_one(
    app: &App,
    grant: Grant<Manage>,
    id: DeliveryId,
    act: fn(&mut Tx, &Grant<Manage>, &Delivery) -> Result<()>,
) -> Result<Sent> {
    let write = move |tx: &mut Tx| {
        let delivery = find(tx, &grant, id)?;
        act(tx, &grant, &delivery)?;
        find(tx, &grant, id)
    };
    let delivery = app.store.transaction(write).await?;
    // In a read of its own, since rendering a template must not hold up the writer.
    Ok(app.store.read(move |db| with_body(db, delivery)).await?)
}

/// False if its endpoint's filter holds it back.
fn may_resend(tx: &mut Tx, grant: &Grant<Manage>, delivery: &Delivery) -> Result<bool> {
    let endpoint = lookup::find(tx, grant, delivery.endpoint)?;
    installation::check_not_held(tx)?;
    if delivery.is_erased() {
        return Err(Problem::new("erased", msg!("event-is-erased")).into());
    }
    Ok(passes_filter_now(tx, &endpoint, delivery)?)
}

/// Asks again a filter that erred. If it now says yes, the delivery gets the series of attempts that it never had.
fn passes_filter_now(tx: &mut Tx, endpoint: &Endpoint, delivery: &Delivery) -> store::Result<bool> {
    let state = queue::get_state(tx, delivery.id)?;
    if !state.awaits_filter || delivery.status().is_queued() {
        return Ok(true);
    }
    let verdict = filtering::ask(tx, endpoint.options.compiled_filter().as_ref(), delivery.event.id.key)?;
    let passes = filtering::obey(tx, &state, &verdict)?;
    if passes {
        queue::advance(tx, &state, Progress::Pending)?;
    }
    Ok(passes)
}

fn give_up(tx: &mut Tx, grant: &Grant<Manage>, delivery: &Delivery) -> Result<()> {
    let id = delivery.id;
    match delivery.status() {
        Status::Succeeded => return Err(Problem::new("already_delivered", msg!("already-delivered")).into()),
        Status::Discarded => {}
        _ => audit::record(tx, grant, Action::DeliveryDiscarded, Subject::new(id, delivery.event.id.to_string()))?,
    }
    Ok(queue::discard(tx, id)?)
}

/// Sends `steel.ping` once, and waits for the outcome.
pub async fn ping(app: &App, grant: Grant<Manage>, endpoint: EndpointId) -> Result<Sent> {
    let writer = grant.clone();
    let write = move |tx: &mut Tx| -> Result<_> {
        lookup::find(tx, &writer, endpoint)?;
        installation::check_not_held(tx)?;
        let recipients = recipients::find(tx, writer.workspace(), &EventType::ping())?.ok_or_else(Error::not_found)?;
        let event = events::insert(tx, &recipients, Origin::Ping, PING_DATA, None)?;
        let delivery = queue::insert(tx, &recipients, &event, endpoint, None)?;
        queue::ask_test(tx, endpoint, delivery)?;
        Ok(delivery)
    };
    let id = app.store.transaction(write).await?;
    outcome_of_resend(app, grant, id).await
}

/// Waits until the resend or ping that was asked for is on record.
async fn outcome_of_resend(app: &App, grant: Grant<Manage>, id: DeliveryId) -> Result<Sent> {
    let settled = move |db: &Db| match deliveries::find(db, grant.workspace(), id)? {
        Some(delivery) if !delivery.resend_waiting => with_body(db, delivery).map(Some),
        _ => Ok(None),
    };
    // Time for two attempts, since the resend may have to wait for one that is in flight.
    match tokio::time::timeout(limits::LONGEST_ATTEMPT * 2, app.store.wait_for(settled)).await {
        Ok(sent) => Ok(sent?),
        Err(_) => Err(Error::new(Code::Overloaded, msg!("attempt-still-waiting"))),
    }
}
