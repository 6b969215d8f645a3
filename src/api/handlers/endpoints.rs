//! `/webhooks/endpoints`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::deliveries::DeliveryView;
use crate::api::call::Call;
use crate::api::reply::Data;
use crate::app::endpoints::preview::{self, Preview};
use crate::app::endpoints::{self, EndpointWithSecret, not_found, signing_secrets};
use crate::app::page::Page;
use crate::app::{Result, deliveries};
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::id::EndpointId;
use crate::domain::identity::access::{Grant, Inspect, Manage};
use crate::domain::secret::Secret;
use crate::http::PageQuery;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Removed {
    pub id: EndpointId,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Revealed {
    pub secret: Secret,
}

pub async fn list(call: Call, grant: Grant<Inspect>, query: PageQuery) -> Result<Data<Page<Endpoint>>> {
    Ok(Data(endpoints::list(&call.app, grant, query.paging()?).await?))
}

pub async fn create(mut call: Call, grant: Grant<Manage>) -> Result<Data<EndpointWithSecret, 201>> {
    let new = call.input().await?;
    Ok(Data(endpoints::create(&call.app, grant, new).await?))
}

pub async fn show(call: Call, grant: Grant<Inspect>) -> Result<Data<Endpoint>> {
    Ok(Data(endpoints::get(&call.app, grant, call.id(not_found)?).await?))
}

pub async fn update(mut call: Call, grant: Grant<Manage>) -> Result<Data<Endpoint>> {
    let id = call.id(not_found)?;
    let change = call.input().await?;
    Ok(Data(endpoints::update(&call.app, grant, id, change).await?))
}

pub async fn remove(call: Call, grant: Grant<Manage>) -> Result<Data<Removed>> {
    let id = call.id(not_found)?;
    endpoints::remove(&call.app, grant, id).await?;
    Ok(Data(Removed { id }))
}

pub async fn test(mut call: Call, grant: Grant<Manage>) -> Result<Data<DeliveryView>> {
    call.no_input().await?;
    let sent = deliveries::ping(&call.app, grant, call.id(not_found)?).await?;
    Ok(Data(sent.into()))
}

pub async fn reveal(call: Call, grant: Grant<Manage>) -> Result<Data<Revealed>> {
    let revealed = signing_secrets::reveal(&call.app, grant, call.id(not_found)?).await?;
    Ok(Data(Revealed { secret: revealed.secret }))
}

pub async fn rotate(mut call: Call, grant: Grant<Manage>) -> Result<Data<EndpointWithSecret>> {
    let id = call.id(not_found)?;
    let rotation = call.input().await?;
    Ok(Data(signing_secrets::rotate(&call.app, grant, id, rotation).await?))
}

pub async fn preview(mut call: Call, grant: Grant<Manage>) -> Result<Data<Preview>> {
    let trial = call.input().await?;
    Ok(Data(preview::run(&call.app, grant, trial, call.language()).await?))
}
