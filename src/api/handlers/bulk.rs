//! An endpoint's `/recover`, `/replay` and `/bulk-sends`.

use crate::api::call::Call;
use crate::api::reply::Data;
use crate::app::deliveries::bulk::{self, Queued};
use crate::app::endpoints::not_found;
use crate::app::page::Page;
use crate::app::{Error, Result};
use crate::domain::deliveries::bulk::BulkSend;
use crate::domain::id::{BulkId, Id};
use crate::domain::identity::access::{Grant, Inspect, Manage};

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

pub async fn list(call: Call, grant: Grant<Inspect>) -> Result<Data<Page<BulkSend>>> {
    Ok(Data(Page { items: bulk::under_way(&call.app, grant, call.id(not_found)?).await?, next_cursor: None }))
}

pub async fn cancel(call: Call, grant: Grant<Manage>) -> Result<Data<Page<BulkSend>>> {
    Ok(Data(Page { items: bulk::cancel(&call.app, grant, call.id(not_found)?, None).await?, next_cursor: None }))
}

/// The list is empty if that send is over already.
pub async fn cancel_one(call: Call, grant: Grant<Manage>) -> Result<Data<Page<BulkSend>>> {
    let id = call.id(not_found)?;
    let send = BulkId::parse(call.segment("bulkId")).ok_or_else(Error::not_found)?;
    Ok(Data(Page { items: bulk::cancel(&call.app, grant, id, Some(send)).await?, next_cursor: None }))
}
