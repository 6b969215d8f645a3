//! `GET /events`

use std::time::Duration;

use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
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
use crate::domain::time::Period;
use crate::domain::{json, limits, text};
use crate::http::{PageQuery, Param};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct FeedQuery {
    types: Param,
    /// A time with its offset, or a date for the start of that day in UTC.
    since: Param,
    #[serde(flatten)]
    page: PageQuery,
    #[schemars(with = "i64", range(min = *limits::FEED_WAIT_SECONDS.start(), max = *limits::FEED_WAIT_SECONDS.end()))]
    wait: Param,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Feed {
    #[schemars(with = "Vec<Envelope>")]
    items: Vec<Box<RawValue>>,
    next_cursor: EventKey,
}

pub async fn read(call: Call, _: Grant<Follow>, asked: FeedQuery) -> Result<Data<Feed>> {
    let Paging { limit, cursor } = asked.page.paging()?;
    let query = Query {
        types: Subscriptions::parse_list(asked.types.all()).at("types")?,
        since: Period::parse(asked.since.first(), None, &TimeZone::UTC)?.since,
        with_triggers: false,
        cursor,
        limit,
        bytes: limits::PAGE_BYTES,
    };
    let seconds = |text: &str| text::in_range(text.parse().ok(), limits::FEED_WAIT_SECONDS);
    let wait = asked.wait.parse(seconds).at("wait")?;
    let patience = Duration::from_secs(wait.unwrap_or(0).unsigned_abs());

    // The token may be revoked during the wait, so the grant is asked for anew before each read.
    let check_token = async || Ok(call.actor().await?.may()?);
    let stretch = feed::next(&call.app, check_token, query, patience).await?;
    let mut items = Vec::with_capacity(stretch.events.len());
    for (_, body) in stretch.events {
        items.push(json::raw(body)?);
    }
    Ok(Data(Feed { items, next_cursor: stretch.cursor }))
}
