//! Atividade › Não entregues: what failed or was not sent, to resend or discard.

use crate::app::deliveries::chosen::{self, Effect};
use crate::app::deliveries::{self, DeliveryFilter};
use crate::app::page::Page;
use crate::domain::deliveries::delivery::{Delivery, Status};
use crate::domain::deliveries::explain;
use crate::domain::deliveries::seen::Seen;
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::i18n::Message;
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
    chosen: Vec<Seen>,
    back: PageUrl,
}

/// Tells what became of the chosen deliveries, when some were left alone.
#[derive(Template)]
#[template(path = "activity/left_alone.html")]
struct Report<'a> {
    ui: &'a Ui,
    sentences: Vec<Message>,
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
    let ids = visit.fields.all("id").filter_map(DeliveryId::parse).take(*limits::PAGE_ITEMS.end() as usize);
    let mut chosen: Vec<Seen> = ids.map(|id| super::seen(visit, id)).collect();
    let back = visit.next_or(urls::DEAD_LETTERS);
    if chosen.is_empty() {
        return visit.done(back, Notice::NothingSelected);
    }
    match visit.fields.get("action") {
        Some("resend") => {
            // The list is newest first, and the oldest should go first.
            chosen.reverse();
            let effects = chosen::resend_all(&visit.app, grant, chosen).await?;
            report(visit, &effects, Notice::BulkStarted, |count| msg!("chosen-resent", count = count))
        }
        Some("discard") => {
            let effects = chosen::discard_all(&visit.app, grant, chosen).await?;
            report(visit, &effects, Notice::Discarded, |count| msg!("chosen-discarded", count = count))
        }
        _ => visit.dialog(msg!("discard-title", count = chosen.len()), DiscardQuestion { ui: &visit.ui, chosen, back }),
    }
}

/// A notice is enough if all were done. Otherwise a dialog counts them, with `done` for those that were.
fn report(visit: &Visit, effects: &[Effect], notice: Notice, done: fn(usize) -> Message) -> Result<HttpResponse> {
    let back = visit.next_or(urls::DEAD_LETTERS);
    if effects.iter().all(|effect| *effect == Effect::Done) {
        return visit.done(back, notice);
    }
    let mut sentences = Vec::new();
    for effect in [Effect::Arrived, Effect::Changed, Effect::HeldBack, Effect::Done] {
        let count = effects.iter().filter(|other| **other == effect).count();
        if count == 0 {
            continue;
        }
        sentences.push(match effect {
            Effect::Arrived => msg!("chosen-arrived", count = count),
            Effect::Changed => msg!("chosen-changed", count = count),
            Effect::HeldBack => msg!("chosen-held-back", count = count),
            Effect::Done => done(count),
        });
    }
    let title = if effects.contains(&Effect::Done) { msg!("chosen-some-left") } else { msg!("chosen-all-left") };
    visit.outcome(title, Report { ui: &visit.ui, sentences, back })
}
