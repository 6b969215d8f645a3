//! `/events/erasures`

use crate::api::call::Call;
use crate::api::reply::Data;
use crate::app::events::erasures;
use crate::app::{Error, Result};
use crate::domain::events::erasure::Erasure;
use crate::domain::identity::access::{Grant, Inspect, Manage};

pub async fn create(mut call: Call, grant: Grant<Manage>) -> Result<Data<Erasure, 202>> {
    let asked = call.input().await?;
    Ok(Data(erasures::create(&call.app, &grant, asked).await?))
}

pub async fn confirm(mut call: Call, grant: Grant<Manage>) -> Result<Data<Erasure, 202>> {
    call.no_input().await?;
    Ok(Data(erasures::confirm(&call.app, grant, call.id(Error::not_found)?).await?))
}

pub async fn show(call: Call, grant: Grant<Inspect>) -> Result<Data<Erasure>> {
    Ok(Data(erasures::get(&call.app, &grant, call.id(Error::not_found)?).await?))
}
