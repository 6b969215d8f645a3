//! The fields of a query string or a form.

use crate::app::Result;
use crate::app::deliveries::DeliveryFilter;
use crate::app::page::Paging;
use crate::domain::deliveries::delivery::Status;
use crate::domain::events::event_type::EventType;
use crate::domain::id::{EventId, Id};
use crate::domain::problem::{At, Problem};
use crate::domain::time::{Period, Timestamp};
use crate::domain::{limits, text};

#[derive(Clone, Default)]
pub struct Params(Vec<(String, String)>);

impl Params {
    /// It keeps one field more than the limit, which is enough to [refuse](Self::check_size) the rest.
    pub fn parse(encoded: &[u8]) -> Self {
        Self(url::form_urlencoded::parse(encoded).into_owned().take(limits::FORM_FIELDS + 1).collect())
    }

    pub fn check_size(&self) -> Result<()> {
        Ok(text::at_most_items(self.0.len(), limits::FORM_FIELDS)?)
    }

    /// Without surrounding spaces; blank means absent.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter(move |(key, _)| key == name)
            .map(|(_, value)| value.trim())
            .filter(|value| !value.is_empty())
    }

    /// Exactly as it was typed, for a password or for showing a form again.
    pub fn raw(&self, name: &str) -> &str {
        self.0.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value)
    }

    pub fn with(mut self, name: &str, value: impl Into<String>) -> Self {
        self.0.push((name.to_owned(), value.into()));
        self
    }

    pub fn without(mut self, name: &str) -> Self {
        self.0.retain(|(key, _)| key != name);
        self
    }

    pub fn encode(&self) -> String {
        url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs(self.0.iter().filter(|(_, value)| !value.is_empty()))
            .finish()
    }

    pub fn paging<I: Id>(&self) -> Result<Paging<I>> {
        Ok(Paging::parse(self.get("limit"), self.get("cursor"))?)
    }

    /// A problem that `parse` finds is placed at the field.
    pub fn parsed<T>(&self, name: &str, parse: impl Fn(&str) -> std::result::Result<T, Problem>) -> Result<Option<T>> {
        Ok(self.get(name).map(parse).transpose().map_err(|problem| problem.at(name))?)
    }
}

/// The delivery log's filters, under the names that the API and the pages both use.
/// `None` if one of them can match nothing.
pub fn delivery_filter(query: &Params) -> Result<Option<DeliveryFilter>> {
    let status = |name| Status::parse(name).at("status");
    let filter = DeliveryFilter {
        statuses: query
            .all("status")
            .flat_map(|names| names.split(','))
            .map(status)
            .collect::<std::result::Result<_, _>>()?,
        endpoint: query.get("endpointId").and_then(Id::parse),
        event: query.get("eventId").and_then(EventId::parse),
        event_type: query.parsed("eventType", EventType::parse)?,
        period: Period {
            since: query.parsed("since", Timestamp::parse)?,
            until: query.parsed("until", Timestamp::parse)?,
        },
        ..DeliveryFilter::default()
    };
    let well_formed = filter.endpoint.is_some() == query.get("endpointId").is_some()
        && filter.event.is_some() == query.get("eventId").is_some();
    Ok(well_formed.then_some(filter))
}
