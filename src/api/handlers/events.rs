//! `/events`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::deliveries::DeliveryView;
use crate::api::call::Call;
use crate::api::capped::Capped;
use crate::api::fields;
use crate::api::reply::Data;
use crate::api::schemas::Envelope;
use crate::app::events;
use crate::app::events::publish::{self, Draft, NewEvent, Receipt};
use crate::app::events::send_one;
use crate::app::events::trigger::{self, Triggered};
use crate::app::page::Page;
use crate::app::{Code, Error, Result};
use crate::domain::id::EventId;
use crate::domain::identity::access::{Grant, Inspect, Manage, Publish};
use crate::domain::problem::Problem;
use crate::domain::{json, limits, text};
use crate::{http, msg};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Batch<'a> {
    #[serde(borrow)]
    #[schemars(with = "Vec<NewEvent<'a>>", length(min = 1, max = limits::BATCH_EVENTS))]
    events: Capped<&'a RawValue, { limits::BATCH_EVENTS }>,
}

#[derive(Serialize, JsonSchema)]
pub struct Receipts {
    items: Vec<Receipt>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "EventWithDeliveries")]
pub struct EventView {
    #[schemars(with = "Envelope")]
    event: Box<RawValue>,
    deliveries: Vec<DeliveryView>,
    /// Where `/webhooks/deliveries?eventId=` goes on with older ones, if there are too many.
    next_cursor: Option<String>,
    filters: Vec<events::FilterNote>,
    /// It was erased, but the old bytes may still be in the database's files.
    erasure_unfinished: bool,
}

/// Decoded strictly: replacing bytes would make different keys the same.
fn header_key(call: &Call) -> Result<Option<String>> {
    let Some(header) = call.request.headers().get("idempotency-key") else { return Ok(None) };
    match str::from_utf8(header.as_bytes()) {
        Ok(key) => Ok(Some(key.to_owned())),
        Err(_) => Err(Problem::new("invalid_encoding", msg!("header-not-utf8")).at("idempotencyKey").into()),
    }
}

pub async fn publish(mut call: Call, grant: Grant<Publish>) -> Result<Data<Receipt, 202>> {
    let body = call.body(limits::EVENT_BYTES).await?;
    let mut event: NewEvent<'_> = body.parse()?;
    match (&event.idempotency_key, header_key(&call)?) {
        (None, in_header) => event.idempotency_key = in_header,
        (Some(in_body), Some(in_header)) if in_body.trim() != in_header.trim() => {
            return Err(Problem::new("conflicting_keys", msg!("idempotency-keys-differ")).at("idempotencyKey").into());
        }
        _ => {}
    }
    Ok(Data(publish::one(&call.app, grant, Draft::new(&event)?).await?))
}

pub async fn publish_batch(mut call: Call, grant: Grant<Publish>) -> Result<Data<Receipts, 202>> {
    // Ignoring it would let a publisher believe that sending the batch again is safe.
    if header_key(&call)?.is_some() {
        return Err(Problem::new("header_not_allowed", msg!("idempotency-header-in-batch")).into());
    }
    let body = call.body(limits::BATCH_BYTES).await?;
    let Batch { events: Capped(events) } = body.parse()?;
    if events.is_empty() {
        return Err(text::missing().at("events").into());
    }
    text::at_most_items(events.len(), limits::BATCH_EVENTS)
        .map_err(|problem| Error::of(Code::PayloadTooLarge, problem.at("events")))?;
    let drafts = publish::each_in_batch(&events, |event| {
        if event.get().len() > limits::EVENT_BYTES {
            return Err(http::too_large(limits::EVENT_BYTES));
        }
        let event: NewEvent<'_> = fields::parse(event.get())?;
        Ok(Draft::new(&event)?)
    })?;
    Ok(Data(Receipts { items: publish::batch(&call.app, grant, drafts).await? }))
}

fn event_id(call: &Call) -> Result<EventId> {
    EventId::parse(call.segment("id")).ok_or_else(Error::not_found)
}

pub async fn show(call: Call, grant: Grant<Inspect>) -> Result<Data<EventView>> {
    let id = event_id(&call)?;
    let detail = events::get(&call.app, grant, id).await?;
    let Page { items, next_cursor } = events::with_bodies(&call.app, detail.deliveries).await?;
    let deliveries = items.into_iter().rev().map(DeliveryView::from).collect();
    Ok(Data(EventView {
        event: json::raw(detail.body)?,
        deliveries,
        next_cursor,
        filters: detail.filter_notes,
        erasure_unfinished: detail.is_erasure_unfinished,
    }))
}

pub async fn send(mut call: Call, grant: Grant<Manage>) -> Result<Data<DeliveryView, 202>> {
    let recipient = call.input().await?;
    Ok(Data(send_one::send(&call.app, grant, event_id(&call)?, recipient).await?.into()))
}

pub async fn trigger(mut call: Call, grant: Grant<Manage>) -> Result<Data<Triggered, 202>> {
    let asked = call.input().await?;
    Ok(Data(trigger::send(&call.app, grant, asked).await?))
}

#[derive(Serialize, JsonSchema)]
pub struct Erased {
    id: EventId,
    /// Only while a reader, such as a backup, keeps the old bytes in the database's files.
    #[serde(skip_serializing_if = "Option::is_none")]
    unfinished: Option<bool>,
}

pub async fn erase(call: Call, grant: Grant<Manage>) -> Result<Data<Erased>> {
    let id = event_id(&call)?;
    let is_finished = events::erase(&call.app, grant, id).await?;
    Ok(Data(Erased { id, unfinished: (!is_finished).then_some(true) }))
}
