//! An endpoint's `/recover`, `/replay` and `/bulk-sends`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::call::Call;
use crate::api::reply::Data;
use crate::app::deliveries::bulk::{self, Queued};
use crate::app::endpoints::not_found;
use crate::app::page::Page;
use crate::app::{Error, Result};
use crate::domain::deliveries::bulk::{BulkKind, BulkSend};
use crate::domain::events::event_type::Subscriptions;
use crate::domain::id::{BulkId, Id};
use crate::domain::identity::access::{Grant, Inspect, Manage};
use crate::domain::time::Timestamp;

#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "BulkSend")]
pub struct BulkSendView {
    pub id: BulkId,
    pub kind: BulkKind,
    /// As counted when it began, unless it has come to more.
    pub total: i64,
    /// How many have been sent so far.
    pub queued: i64,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// Narrows a replay.
    pub types: Option<Subscriptions>,
}

/// An endpoint has few of them, so one page holds them all.
fn one_page(sends: Vec<BulkSend>) -> Data<Page<BulkSendView>> {
    let view = |send: BulkSend| BulkSendView {
        id: send.id,
        kind: send.kind,
        total: send.total,
        queued: send.sent,
        since: send.selection.period.since,
        until: send.selection.asked_until(),
        types: send.selection.types,
    };
    Data(Page { items: sends.into_iter().map(view).collect(), next_cursor: None })
}

pub async fn recover(mut call: Call, grant: Grant<Manage>) -> Result<Data<Queued, 202>> {
    let id = call.id(not_found)?;
    let asked = call.input().await?;
    Ok(Data(bulk::recover(&call.app, grant, id, asked).await?))
}

pub async fn replay(mut call: Call, grant: Grant<Manage>) -> Result<Data<Queued, 202>> {
    let id = call.id(not_found)?;
    let asked = call.input().await?;
    Ok(Data(bulk::replay(&call.app, grant, id, asked).await?))
}

pub async fn list(call: Call, grant: Grant<Inspect>) -> Result<Data<Page<BulkSendView>>> {
    let sends = bulk::under_way(&call.app, grant, call.id(not_found)?).await?;
    Ok(one_page(sends))
}

pub async fn cancel(call: Call, grant: Grant<Manage>) -> Result<Data<Page<BulkSendView>>> {
    let sends = bulk::cancel(&call.app, grant, call.id(not_found)?, None).await?;
    Ok(one_page(sends))
}

/// The list is empty if that send is over already.
pub async fn cancel_one(call: Call, grant: Grant<Manage>) -> Result<Data<Page<BulkSendView>>> {
    let id = call.id(not_found)?;
    let send = BulkId::parse(call.segment("bulkId")).ok_or_else(Error::not_found)?;
    let sends = bulk::cancel(&call.app, grant, id, Some(send)).await?;
    Ok(one_page(sends))
}
