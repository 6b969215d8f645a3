//! `GET /events`

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::api::call::Call;
use crate::api::reply::Data;
use crate::api::schemas::Envelope;
use crate::app::Result;
use crate::app::events::feed::{self, Query};
use crate::app::page::Paging;
use crate::domain::events::event_type::Subscriptions;
use crate::domain::id::EventKey;
use crate::domain::identity::access::{Follow, Grant};
use crate::domain::problem::At;
use crate::domain::time::Timestamp;
use crate::domain::{json, limits, text};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Feed {
    #[schemars(with = "Vec<Envelope>")]
    items: Vec<Box<RawValue>>,
    next_cursor: EventKey,
}

pub async fn read(call: Call, _: Grant<Follow>) -> Result<Data<Feed>> {
    let params = call.query()?;
    let Paging { limit, cursor } = params.paging()?;
    let query = Query {
        types: Subscriptions::parse_list(params.all("types")).at("types")?,
        since: params.parsed("since", Timestamp::parse)?,
        with_triggers: false,
        cursor,
        limit,
        bytes: limits::PAGE_BYTES,
    };
    let wait = params.parsed("wait", |seconds| text::in_range(seconds.parse().ok(), limits::FEED_WAIT_SECONDS))?;
    let patience = Duration::from_secs(wait.unwrap_or(0).unsigned_abs());
    let stretch = feed::next(&call.app, async || Ok(call.actor().await?.may()?), query, patience).await?;
    let items = stretch.events.into_iter().map(|(_, body)| json::raw(body)).collect::<std::result::Result<_, _>>()?;
    Ok(Data(Feed { items, next_cursor: stretch.cursor }))
}
