//! `/webhooks/deliveries`

use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::call::Call;
use crate::api::reply::Data;
use crate::app::Result;
use crate::app::deliveries::{self, Sent, not_found};
use crate::app::page::Page;
use crate::domain::deliveries::attempt::Attempt;
use crate::domain::deliveries::delivery::Status;
use crate::domain::events::event_type::EventType;
use crate::domain::id::{DeliveryId, EndpointId, EventId};
use crate::domain::identity::access::{Grant, Inspect, Manage};
use crate::domain::time::Timestamp;
use crate::http::DeliveryQuery;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Delivery")]
pub struct DeliveryView {
    pub id: DeliveryId,
    pub endpoint_id: EndpointId,
    pub event_id: EventId,
    pub event_type: EventType,
    pub test: bool,
    pub status: Status,
    /// It is `FAILED`, but will be tried again without anyone asking.
    pub owed: bool,
    pub attempts: u32,
    pub response_status: Option<u16>,
    pub response_body: Option<String>,
    pub duration_ms: Option<u32>,
    pub error: Option<String>,
    pub request_body: String,
    /// Only for a ping that has the default body: why the endpoint's template could not render it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub template_error: Option<String>,
    pub last_attempt_at: Option<Timestamp>,
    pub next_attempt_at: Option<Timestamp>,
    pub delivered_at: Option<Timestamp>,
    pub created_at: Timestamp,
}

impl From<Sent> for DeliveryView {
    fn from(Sent { delivery, body, template_error }: Sent) -> Self {
        let last = delivery.last_attempt.as_ref();
        Self {
            id: delivery.id,
            endpoint_id: delivery.endpoint,
            event_id: delivery.event.id,
            event_type: delivery.event.event_type.clone(),
            test: delivery.event.origin.is_test(),
            status: if Status::NOT_SENT.contains(&delivery.status()) { Status::Skipped } else { delivery.status() },
            owed: delivery.owed.is_some(),
            attempts: delivery.attempts,
            response_status: last.and_then(|attempt| attempt.response_status),
            response_body: last.and_then(|attempt| attempt.response_body.clone()),
            duration_ms: last.map(|attempt| attempt.duration_ms),
            error: delivery.error(),
            request_body: body,
            template_error: template_error.map(|fault| fault.to_string()),
            last_attempt_at: last.map(|attempt| attempt.started_at),
            next_attempt_at: delivery.next_attempt_at(),
            delivered_at: delivery.progress.delivered_at(),
            created_at: delivery.created_at,
        }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeliveryWithLog {
    #[serde(flatten)]
    pub delivery: DeliveryView,
    pub attempt_log: Vec<NumberedAttempt>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct NumberedAttempt {
    pub number: u32,
    #[serde(flatten)]
    pub attempt: Attempt,
}

pub async fn list(call: Call, grant: Grant<Inspect>, query: DeliveryQuery) -> Result<Data<Page<DeliveryView>>> {
    let paging = query.page.paging()?;
    let Some(mut filter) = query.filter(&TimeZone::UTC)? else { return Ok(Data(Page::empty())) };
    if filter.statuses.contains(&Status::Skipped) {
        filter.statuses.extend(Status::NOT_SENT);
    }
    let page = deliveries::list_with_bodies(&call.app, grant, filter, paging).await?;
    Ok(Data(page.map(DeliveryView::from)))
}

pub async fn show(call: Call, grant: Grant<Inspect>) -> Result<Data<DeliveryWithLog>> {
    let (sent, attempts) = deliveries::get(&call.app, grant, call.id(not_found)?).await?;
    let attempt_log =
        attempts.into_iter().zip(1..).map(|(attempt, number)| NumberedAttempt { number, attempt }).collect();
    Ok(Data(DeliveryWithLog { delivery: sent.into(), attempt_log }))
}

pub async fn retry(mut call: Call, grant: Grant<Manage>) -> Result<Data<DeliveryView, 202>> {
    call.no_input().await?;
    let sent = deliveries::resend(&call.app, grant, call.id(not_found)?).await?;
    Ok(Data(sent.into()))
}

pub async fn discard(mut call: Call, grant: Grant<Manage>) -> Result<Data<DeliveryView>> {
    call.no_input().await?;
    let discarded = deliveries::discard(&call.app, grant, call.id(not_found)?).await?;
    Ok(Data(discarded.into()))
}
