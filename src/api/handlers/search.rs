//! `GET /events/search`

use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::api::call::Call;
use crate::api::reply::Data;
use crate::api::schemas::Envelope;
use crate::app::Result;
use crate::app::events::search::{self, EventFilter, Search};
use crate::app::page::Page;
use crate::domain::events::event_type::EventType;
use crate::domain::identity::access::{Grant, Inspect};
use crate::domain::json;
use crate::domain::problem::At;
use crate::domain::time::Period;
use crate::http::{PageQuery, Param};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(!default, extend("requiredParameters" = ["q"]))]
pub struct SearchQuery {
    /// Words that the data must all have, or the id of an event or of a delivery.
    pub q: Param,
    pub event_type: Param,
    /// A time with its offset, or a date for the start of that day in UTC.
    pub since: Param,
    /// A time with its offset, or a date for the end of that day in UTC.
    pub until: Param,
    #[serde(flatten)]
    pub page: PageQuery,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Matches {
    #[schemars(with = "Vec<Envelope>")]
    items: Vec<Box<RawValue>>,
    next_cursor: Option<String>,
}

pub async fn find(call: Call, grant: Grant<Inspect>, asked: SearchQuery) -> Result<Data<Matches>> {
    let filter = EventFilter {
        types: Vec::from_iter(asked.event_type.parse(EventType::parse).at("eventType")?),
        period: Period::parse(asked.since.first(), asked.until.first(), &TimeZone::UTC)?,
    };
    let search = Search::new(asked.q.first().unwrap_or_default(), filter).at("q")?;
    let Page { items: bodies, next_cursor } = search::bodies(&call.app, &grant, search, asked.page.paging()?).await?;
    let mut items = Vec::with_capacity(bodies.len());
    for body in bodies {
        items.push(json::raw(body)?);
    }
    Ok(Data(Matches { items, next_cursor }))
}
