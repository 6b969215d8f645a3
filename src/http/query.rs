//! The query parameters that the API and the pages both take.
//!
//! A query is a struct of [`Param`]s. Its fields name the parameters, and their `schemars` attributes are
//! what the OpenAPI document says of them.

use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::app::deliveries::DeliveryFilter;
use crate::app::page::Paging;
use crate::domain::deliveries::delivery::Status;
use crate::domain::events::event_type::EventType;
use crate::domain::id::{EndpointId, EventId, Id};
use crate::domain::limits;
use crate::domain::problem::{At, Problem};
use crate::domain::time::Period;

/// Every value that was given under one name.
///
/// The values stay text until they are asked for, since serde could report a bad one only in English.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(with = "String", inline, description = "")]
pub struct Param(Vec<String>);

impl Param {
    /// For a parameter that takes one value. If it is repeated, the first counts.
    pub fn first(&self) -> Option<&str> {
        self.all().next()
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn parse<T>(&self, parse: impl Fn(&str) -> Result<T, Problem>) -> Result<Option<T>, Problem> {
        self.first().map(parse).transpose()
    }
}

impl FromIterator<String> for Param {
    fn from_iter<I: IntoIterator<Item = String>>(values: I) -> Self {
        Self(Vec::from_iter(values))
    }
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(!default)]
pub struct PageQuery {
    pub cursor: Param,
    #[schemars(with = "i64", range(min = *limits::PAGE_ITEMS.start(), max = *limits::PAGE_ITEMS.end()))]
    pub limit: Param,
}

impl PageQuery {
    pub fn paging<I: Id>(&self) -> Result<Paging<I>, Problem> {
        Paging::parse(self.limit.first(), self.cursor.first())
    }
}

/// The delivery log's filters.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(!default)]
pub struct DeliveryQuery {
    pub endpoint_id: Param,
    pub status: Param,
    pub event_id: Param,
    pub event_type: Param,
    /// A time with its offset, or a date for the start of that day in UTC.
    pub since: Param,
    /// A time with its offset, or a date for the end of that day in UTC.
    pub until: Param,
    #[serde(flatten)]
    pub page: PageQuery,
}

impl DeliveryQuery {
    /// `None` if an id is malformed. It then matches nothing, just like an unknown one.
    /// A date alone is a day in `zone`.
    pub fn filter(&self, zone: &TimeZone) -> Result<Option<DeliveryFilter>, Problem> {
        let mut filter = DeliveryFilter::default();
        for name in self.status.all().flat_map(|names| names.split(',')) {
            filter.statuses.push(Status::parse(name).at("status")?);
        }
        filter.event_type = self.event_type.parse(EventType::parse).at("eventType")?;
        filter.period = Period::parse(self.since.first(), self.until.first(), zone)?;
        if let Some(text) = self.endpoint_id.first() {
            let Some(id) = EndpointId::parse(text) else { return Ok(None) };
            filter.endpoint = Some(id);
        }
        if let Some(text) = self.event_id.first() {
            let Some(id) = EventId::parse(text) else { return Ok(None) };
            filter.event = Some(id);
        }
        Ok(Some(filter))
    }
}
