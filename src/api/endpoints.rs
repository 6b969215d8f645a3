//! `/webhooks/endpoints`

use actix_web::HttpResponse;
use serde::Serialize;

use super::call::Call;
use super::deliveries::DeliveryView;
use super::reply;
use crate::app::endpoints::{self, not_found};
use crate::app::{Result, deliveries, secrets};
use crate::domain::access::{Grant, Inspect, Manage};
use crate::domain::id::EndpointId;
use crate::domain::secret::Secret;

#[derive(Serialize)]
struct Removed {
    id: EndpointId,
}

#[derive(Serialize)]
struct Revealed {
    secret: Secret,
}

pub async fn list(call: Call, grant: Grant<Inspect>) -> Result<HttpResponse> {
    Ok(reply::ok(endpoints::list(&call.app, grant, call.query().paging()?).await?))
}

pub async fn create(mut call: Call, grant: Grant<Manage>) -> Result<HttpResponse> {
    let new = call.input().await?;
    Ok(reply::created(endpoints::create(&call.app, grant, new).await?))
}

pub async fn show(call: Call, grant: Grant<Inspect>) -> Result<HttpResponse> {
    Ok(reply::ok(endpoints::get(&call.app, grant, call.id(not_found)?).await?))
}

pub async fn update(mut call: Call, grant: Grant<Manage>) -> Result<HttpResponse> {
    let (id, change) = (call.id(not_found)?, call.input().await?);
    Ok(reply::ok(endpoints::update(&call.app, grant, id, change).await?))
}

pub async fn remove(call: Call, grant: Grant<Manage>) -> Result<HttpResponse> {
    let id = call.id(not_found)?;
    endpoints::remove(&call.app, grant, id).await?;
    Ok(reply::ok(Removed { id }))
}

pub async fn test(mut call: Call, grant: Grant<Manage>) -> Result<HttpResponse> {
    call.no_input().await?;
    Ok(reply::ok(DeliveryView::from(deliveries::ping(&call.app, grant, call.id(not_found)?).await?)))
}

pub async fn reveal(call: Call, grant: Grant<Manage>) -> Result<HttpResponse> {
    Ok(reply::ok(Revealed { secret: secrets::reveal(&call.app, grant, call.id(not_found)?).await?.secret }))
}

pub async fn rotate(mut call: Call, grant: Grant<Manage>) -> Result<HttpResponse> {
    let (id, rotation) = (call.id(not_found)?, call.input().await?);
    Ok(reply::ok(secrets::rotate(&call.app, grant, id, rotation).await?))
}
