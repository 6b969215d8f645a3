//! Atividade › Não entregues: what failed or was not sent, to resend or discard.

use crate::app::deliveries::{self, DeliveryFilter};
use crate::app::page::Page;
use crate::domain::deliveries::delivery::{Delivery, Status};
use crate::domain::deliveries::explain;
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::id::{DeliveryId, Id};
use crate::domain::limits;
use crate::web::pages::prelude::*;

#[derive(Template)]
#[template(path = "activity/dead_letters.html")]
struct DeadLetters<'a> {
    ui: &'a Ui,
    form: Form,
    page: Page<Delivery>,
    endpoints: &'a [Endpoint],
    chosen: Option<&'a Endpoint>,
}

#[derive(Template)]
#[template(path = "activity/discard.html")]
struct DiscardQuestion<'a> {
    ui: &'a Ui,
    ids: Vec<DeliveryId>,
    back: PageUrl,
}

impl DeadLetters<'_> {
    fn endpoint(&self, delivery: &Delivery) -> String {
        self.endpoints.iter().find(|endpoint| endpoint.id == delivery.endpoint).map(Endpoint::label).unwrap_or_default()
    }
}

pub async fn list(visit: &Visit, grant: Grant<Inspect>) -> Result<HttpResponse> {
    let endpoints = &app::endpoints::list_all(&visit.app, grant.clone()).await?;
    let chosen_id = visit.query.get("endpointId").and_then(Id::parse);
    let chosen = endpoints.iter().find(|endpoint| Some(endpoint.id) == chosen_id);
    let filter = DeliveryFilter {
        endpoint: chosen.map(|endpoint| endpoint.id),
        statuses: Status::UNDELIVERED.to_vec(),
        only_resendable: true,
        ..DeliveryFilter::default()
    };
    let page = deliveries::list(&visit.app, grant, filter, visit.query.paging()?).await?;
    let content = DeadLetters { ui: &visit.ui, form: Form::filled(visit.query.clone()), page, endpoints, chosen };
    visit.page(msg!("dead-letters"), content)
}

/// Also takes the Descartar of a single delivery's page.
pub async fn act(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let ids: Vec<DeliveryId> =
        visit.fields.all("id").filter_map(Id::parse).take(*limits::PAGE_ITEMS.end() as usize).collect();
    let back = visit.next_or(urls::DEAD_LETTERS);
    if ids.is_empty() {
        return visit.done(back, Notice::NothingSelected);
    }
    match visit.fields.get("action") {
        Some("resend") => {
            // The list is newest first, and the oldest should go first.
            deliveries::resend_many(&visit.app, grant, ids.into_iter().rev().collect()).await?;
            visit.done(back, Notice::BulkStarted)
        }
        Some("discard") => {
            deliveries::discard_many(&visit.app, grant, ids).await?;
            visit.done(back, Notice::Discarded)
        }
        _ => visit.dialog(msg!("discard-title", count = ids.len()), DiscardQuestion { ui: &visit.ui, ids, back }),
    }
}
