//! Ajustes › Webhooks: the list, and each endpoint's own page.

pub mod checker;
pub mod endpoint_actions;
pub mod endpoint_form;
mod endpoint_options;
mod header_rows;
pub(super) mod option_fields;

use super::deliveries::{Log, searched_for};
use super::period;
use super::prelude::*;
use crate::app::deliveries::Sent;
use crate::app::endpoints::activity::{self, EndpointSummary};
use crate::app::endpoints::signing_secrets::{self, Overlap};
use crate::domain::deliveries::delivery::Status;
use crate::domain::deliveries::explain;
use crate::domain::deliveries::figures::Range;
use crate::domain::id::Id;
use crate::domain::limits;
use crate::web::chart::Chart;

#[derive(Template)]
#[template(path = "endpoints/list.html")]
struct EndpointList<'a> {
    ui: &'a Ui,
    endpoints: Vec<EndpointSummary>,
    places_left: usize,
    test: Option<Sent>,
}

#[derive(Template)]
#[template(path = "endpoints/show.html")]
struct EndpointPage<'a> {
    ui: &'a Ui,
    summary: EndpointSummary,
    p95_ms: Option<i64>,
    overlaps: Vec<Overlap>,
    test: Option<Sent>,
    log: Log<'a>,
}

/// The ping that the reader has just sent, which `?teste=` names.
async fn test(visit: &Visit, grant: &Grant<Inspect>) -> Result<Option<Sent>> {
    let Some(id) = visit.query.get("teste").and_then(Id::parse) else { return Ok(None) };
    let (sent, _) = app::deliveries::get(&visit.app, grant.clone(), id).await?;
    Ok(Some(sent))
}

pub async fn list(visit: &Visit, grant: Grant<Inspect>) -> Result<HttpResponse> {
    let test = test(visit, &grant).await?;
    let endpoints = activity::overview(&visit.app, grant, Range::Day, &visit.ui.zone).await?.endpoints;
    let places_left = limits::ENDPOINTS_PER_WORKSPACE - endpoints.len();
    visit.page(msg!("webhooks"), EndpointList { ui: &visit.ui, endpoints, places_left, test })
}

pub async fn show(visit: &Visit, grant: Grant<Inspect>) -> Result<HttpResponse> {
    if let Some(id) = searched_for(visit, &grant).await? {
        return Ok(visit.go(urls::DELIVERY.of(&id)));
    }
    let (summary, p95_ms) =
        activity::of_endpoint(&visit.app, grant.clone(), visit.id()?, period::range(visit), &visit.ui.zone).await?;
    let test = test(visit, &grant).await?;
    let overlaps = signing_secrets::overlaps(&visit.app, grant.clone(), summary.endpoint.id).await?;
    let log = Log::load(visit, grant, Some(summary.endpoint.id)).await?;
    visit.page(summary.endpoint.label(), EndpointPage { ui: &visit.ui, summary, p95_ms, overlaps, test, log })
}
