//! Sends one stored event to an endpoint that never had it, whatever that endpoint's subscriptions and filter say.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::app::deliveries::{Sent, with_body};
use crate::app::endpoints::lookup;
use crate::app::{App, Error, Result, installation};
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::events::event::{Event, Origin};
use crate::domain::id::{EventId, Id};
use crate::domain::identity::access::{Grant, Inspect, Manage};
use crate::domain::identity::audit::Action;
use crate::domain::problem::{At, Problem};
use crate::domain::text;
use crate::msg;
use crate::store::deliveries::{self, Brief, queue};
use crate::store::identity::audit;
use crate::store::{Db, Tx, endpoints, events};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Recipient {
    /// An active endpoint that has no delivery of this event.
    pub endpoint_id: String,
}

/// The endpoints that [`send`] would accept for this event.
pub async fn possible_endpoints(app: &App, grant: Grant<Inspect>, id: EventId) -> Result<Vec<Endpoint>> {
    let read = move |db: &Db| {
        let event = find(db, &grant, id)?;
        if check_event(db, &event).is_err() {
            return Ok(Vec::new());
        }
        let so_far = deliveries::of_event(db, id.key)?;
        let mut possible = endpoints::list(db, grant.workspace())?;
        possible.retain(|endpoint| check_endpoint(endpoint, &so_far).is_ok());
        Ok(possible)
    };
    app.store.read(read).await
}

/// Returns the new delivery, before its first attempt.
pub async fn send(app: &App, grant: Grant<Manage>, id: EventId, recipient: Recipient) -> Result<Sent> {
    let write = move |tx: &mut Tx| {
        let event = find(tx, &grant, id)?;
        check_event(tx, &event)?;
        let endpoint_id = text::required(&recipient.endpoint_id, usize::MAX).at("endpointId")?;
        let endpoint = lookup::find(tx, &grant, Id::parse(endpoint_id).ok_or_else(lookup::not_found)?)?;
        check_endpoint(&endpoint, &deliveries::of_event(tx, id.key)?).map_err(|error| error.at("endpointId"))?;
        let delivery = queue::insert_later(tx, &event, endpoint.id)?;
        audit::record(tx, &grant, Action::EventSent, lookup::subject(&endpoint).with_detail(id.to_string()))?;
        deliveries::find(tx, grant.workspace(), delivery)?.ok_or_else(Error::not_found)
    };
    let delivery = app.store.transaction(write).await?;
    // In a read of its own, since rendering a template must not hold up the writer.
    Ok(app.store.read(move |db| with_body(db, delivery)).await?)
}

fn find<P>(db: &Db, grant: &Grant<P>, id: EventId) -> Result<Event> {
    let (event, _) = events::find(db, grant.workspace(), id)?.ok_or_else(Error::not_found)?;
    Ok(event)
}

fn check_event(db: &Db, event: &Event) -> Result<()> {
    match event.origin {
        Origin::Erased => Err(Problem::new("erased", msg!("event-is-erased")).into()),
        Origin::Ping => Err(Problem::new("reserved_event_type", msg!("ping-is-for-one")).into()),
        Origin::Published | Origin::Trigger => installation::check_not_held(db),
    }
}

/// An endpoint that has a delivery of the event is refused, so that asking twice sends it once.
fn check_endpoint(endpoint: &Endpoint, so_far: &[Brief]) -> Result<()> {
    if let Some(brief) = so_far.iter().rfind(|brief| brief.endpoint == endpoint.id) {
        let message = msg!("event-already-sent", delivery = brief.id.to_string());
        return Err(Problem::new("already_sent", message).into());
    }
    if !endpoint.active {
        return Err(lookup::switched_off());
    }
    Ok(())
}
