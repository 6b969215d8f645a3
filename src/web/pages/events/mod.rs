//! Atividade › Eventos

pub mod catalogue;
pub mod send_one;
pub mod trigger;

use super::deliveries::Rows;
use super::period;
use super::prelude::*;
use crate::app::events::search::{self, EventFilter, Findings, Search};
use crate::app::events::{self, EventDetail};
use crate::domain::deliveries::delivery::Status;
use crate::domain::endpoints::template::Fault;
use crate::domain::events::catalogue::TypeSummary;
use crate::domain::events::event::Origin;
use crate::domain::events::event_type::EventType;
use crate::domain::events::search::Needle;
use crate::domain::id::EventId;
use crate::domain::json;
use crate::web::respond::attachment;
use crate::web::snippets::SHOWN_BYTES;

#[derive(Template)]
#[template(path = "activity/events.html")]
struct EventList<'a> {
    ui: &'a Ui,
    form: Form,
    types: Vec<TypeSummary>,
    findings: Findings,
}

#[derive(Template)]
#[template(path = "activity/event.html")]
struct EventPage<'a> {
    ui: &'a Ui,
    detail: &'a EventDetail,
    rows: Rows<'a>,
    /// Whether there is an endpoint that it could still be sent to.
    can_send: bool,
    /// The endpoints whose filter held the event back or failed on it: each one's name, and the error if any.
    notes: Vec<(String, &'a Option<Fault>)>,
    /// The text, and whether that is all of it.
    body: (String, bool),
}

/// How many of an event's deliveries have each status.
fn tally(statuses: &[Status]) -> Vec<(Status, usize)> {
    let count = |status: &Status| (*status, statuses.iter().filter(|other| *other == status).count());
    Status::ALL.iter().map(count).filter(|(_, count)| *count > 0).collect()
}

pub async fn list(visit: &Visit, grant: Grant<Inspect>) -> Result<HttpResponse> {
    let id = visit.query.get("q").and_then(EventId::parse);
    let filter = EventFilter {
        types: Vec::from_iter(visit.query.parsed("eventType", EventType::parse)?),
        period: period::chosen(visit)?.unwrap_or_default(),
    };
    let text = visit.query.parsed("q", Needle::new)?;
    // What reads as an id is looked up, and not searched for in the bodies.
    let search = Search { id, filter, text: if id.is_some() { None } else { text } };
    let types = app::events::catalogue::list(&visit.app, grant.also()?).await?;
    let findings = search::events(&visit.app, grant, search, visit.query.paging()?).await?;
    visit.page(msg!("events"), EventList { ui: &visit.ui, form: Form::filled(visit.query.clone()), types, findings })
}

fn event_id(visit: &Visit) -> Result<EventId> {
    EventId::parse(visit.segment("id")).ok_or_else(Error::not_found)
}

async fn find(visit: &Visit, grant: Grant<Inspect>) -> Result<EventDetail> {
    events::get(&visit.app, grant, event_id(visit)?).await
}

pub async fn show(visit: &Visit, grant: Grant<Inspect>) -> Result<HttpResponse> {
    let detail = &find(visit, grant.clone()).await?;
    let can_send = !events::send_one::possible_endpoints(&visit.app, grant.clone(), detail.event.id).await?.is_empty();
    let endpoints = app::endpoints::list_all(&visit.app, grant).await?;
    let label =
        |id| endpoints.iter().find(|endpoint| endpoint.id == id).map(|endpoint| endpoint.label()).unwrap_or_default();
    let notes = detail.filter_notes.iter().map(|note| (label(note.endpoint_id), &note.error)).collect();
    let oldest_first: Vec<_> = detail.deliveries.items.iter().rev().cloned().collect();
    let rows = Rows::new(visit, &oldest_first, &endpoints);
    let content =
        EventPage { ui: &visit.ui, detail, rows, can_send, notes, body: json::pretty(&detail.body, SHOWN_BYTES) };
    visit.page(detail.event.id.to_string(), content)
}

pub async fn download(visit: &Visit, grant: Grant<Inspect>) -> Result<HttpResponse> {
    let EventDetail { event, body, .. } = find(visit, grant).await?;
    Ok(attachment(event.id, body))
}

pub async fn confirm_erase(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let id = find(visit, grant.also()?).await?.event.id;
    visit.confirm(&Question {
        title: msg!("erase"),
        consequence: msg!("erase-consequence"),
        items: vec![id.to_string()],
        button: msg!("erase"),
        back: urls::EVENT.of(&id),
    })
}

pub async fn erase(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let id = event_id(visit)?;
    events::erase(&visit.app, grant, id).await?;
    visit.done(urls::EVENT.of(&id), Notice::Removed)
}
