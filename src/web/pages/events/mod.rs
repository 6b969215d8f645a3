//! Atividade › Eventos

pub mod catalogue;
pub mod erasures;
pub mod list;
pub mod send_one;
pub mod trigger;

use super::deliveries::Rows;
use super::prelude::*;
use crate::app::events::{self, EventDetail};
use crate::domain::endpoints::template::Fault;
use crate::domain::events::event::Origin;
use crate::domain::id::EventId;
use crate::domain::json;
use crate::web::respond::attachment;
use crate::web::snippets::SHOWN_BYTES;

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
