//! Atividade › Entregas

pub mod bulk;
pub mod dead_letters;
pub mod overview;

use super::period;
use super::prelude::*;
use crate::app::deliveries::chosen::{self, Effect};
use crate::app::deliveries::{self, Sent};
use crate::app::page::Page;
use crate::domain::deliveries::attempt::Attempt;
use crate::domain::deliveries::delivery::{Delivery, Progress, Status};
use crate::domain::deliveries::explain;
use crate::domain::deliveries::seen::Seen;
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::endpoints::template::Fault;
use crate::domain::events::catalogue::TypeSummary;
use crate::domain::id::{DeliveryId, EndpointId, Id};
use crate::domain::json;
use crate::http;
use crate::web::respond::attachment;
use crate::web::snippets::{self, SHOWN_BYTES};

#[derive(Template)]
#[template(path = "activity/delivery_rows.html")]
pub struct Rows<'a> {
    ui: &'a Ui,
    deliveries: &'a [Delivery],
    endpoints: &'a [Endpoint],
    /// Whether there is a column for the endpoint. An endpoint's own page has none.
    names_endpoints: bool,
    /// The length of the server's retry schedule, for endpoints with none of their own.
    usual_waits: usize,
}

impl askama::filters::HtmlSafe for Rows<'_> {}

impl<'a> Rows<'a> {
    pub fn new(visit: &'a Visit, deliveries: &'a [Delivery], endpoints: &'a [Endpoint]) -> Self {
        Self { ui: &visit.ui, deliveries, endpoints, names_endpoints: true, usual_waits: visit.site.retry_waits }
    }

    fn endpoint(&self, delivery: &Delivery) -> Option<&Endpoint> {
        self.endpoints.iter().find(|endpoint| endpoint.id == delivery.endpoint)
    }

    fn can_resend(&self, delivery: &Delivery) -> bool {
        !delivery.is_erased() && self.endpoint(delivery).is_none_or(|endpoint| !endpoint.removed)
    }

    fn attempts(&self, delivery: &Delivery) -> String {
        let own = self.endpoint(delivery).and_then(|endpoint| endpoint.options.retry_schedule.as_ref());
        let waits = own.map_or(self.usual_waits, Vec::len);
        match delivery.progress {
            Progress::Retrying { series_attempts, .. } if series_attempts as usize <= waits => {
                self.ui.say(msg!("attempts-of", made = series_attempts, all = waits + 1))
            }
            _ => delivery.attempts.to_string(),
        }
    }
}

/// The log with its filters, for this page and for an endpoint's.
#[derive(Template)]
#[template(path = "activity/delivery_log.html")]
pub struct Log<'a> {
    visit: &'a Visit,
    ui: &'a Ui,
    form: Form,
    page: Page<Delivery>,
    endpoints: Vec<Endpoint>,
    types: Vec<TypeSummary>,
    names_endpoints: bool,
}

impl askama::filters::HtmlSafe for Log<'_> {}

impl<'a> Log<'a> {
    pub async fn load(visit: &'a Visit, grant: Grant<Inspect>, only: Option<EndpointId>) -> Result<Self> {
        let mut page = Page::empty();
        if let Some(mut filter) = visit.query.read::<http::DeliveryQuery>().filter(&visit.ui.zone)? {
            filter.endpoint = only.or(filter.endpoint);
            filter.period = period::chosen(visit)?.unwrap_or(filter.period);
            page = deliveries::list(&visit.app, grant.clone(), filter, visit.query.paging()?).await?;
        }
        let types = app::events::catalogue::list(&visit.app, grant.also()?).await?;
        let endpoints = app::endpoints::list_all(&visit.app, grant).await?;
        Ok(Self {
            visit,
            ui: &visit.ui,
            form: Form::filled(visit.query.clone()),
            page,
            endpoints,
            types,
            names_endpoints: only.is_none(),
        })
    }

    fn rows(&self) -> Rows<'_> {
        Rows { names_endpoints: self.names_endpoints, ..Rows::new(self.visit, &self.page.items, &self.endpoints) }
    }

    fn is_filtered(&self) -> bool {
        ["status", "endpointId", "eventId", "eventType", "periodo", "dia", "since", "until"]
            .iter()
            .any(|name| self.form.values.get(name).is_some())
    }
}

#[derive(Template)]
#[template(path = "activity/deliveries.html")]
struct LogPage<'a> {
    ui: &'a Ui,
    log: Log<'a>,
}

#[derive(Template)]
#[template(path = "activity/delivery.html")]
struct DeliveryPage<'a> {
    ui: &'a Ui,
    delivery: &'a Delivery,
    endpoint: &'a Endpoint,
    attempts: Vec<Attempt>,
    /// The resend that the reader has just asked for.
    resent: Option<&'a Attempt>,
    /// The text, and whether that is all of it.
    body: (String, bool),
    template_error: Option<Fault>,
    curl: String,
    /// Where its last attempt went, masked.
    last_url: Option<&'a str>,
    /// The reader has just asked for a resend, and the filter did not let it go.
    was_held_back: bool,
    /// The reader has just asked for a resend, from a page that was out of date.
    had_changed: bool,
}

#[derive(Template)]
#[template(path = "activity/resend.html")]
struct ResendQuestion<'a> {
    ui: &'a Ui,
    delivery: &'a Delivery,
    endpoint: &'a Endpoint,
}

/// The delivery whose id was typed in the log's search box, if there is one.
pub async fn searched_for(visit: &Visit, grant: &Grant<Inspect>) -> Result<Option<DeliveryId>> {
    let Some(id) = visit.query.get("eventId").and_then(DeliveryId::parse) else { return Ok(None) };
    match deliveries::get(&visit.app, grant.clone(), id).await {
        Ok(_) => Ok(Some(id)),
        Err(error) if error.is_not_found() => Ok(None),
        Err(error) => Err(error),
    }
}

pub async fn list(visit: &Visit, grant: Grant<Inspect>) -> Result<HttpResponse> {
    if let Some(id) = searched_for(visit, &grant).await? {
        return Ok(visit.go(urls::DELIVERY.of(&id)));
    }
    let log = Log::load(visit, grant, None).await?;
    visit.page(msg!("deliveries"), LogPage { ui: &visit.ui, log })
}

pub async fn show(visit: &Visit, grant: Grant<Inspect>) -> Result<HttpResponse> {
    let (Sent { delivery, body, template_error }, attempts) =
        deliveries::get(&visit.app, grant.clone(), visit.id()?).await?;
    let endpoints = app::endpoints::list_all(&visit.app, grant).await?;
    let endpoint = endpoints.iter().find(|endpoint| endpoint.id == delivery.endpoint).ok_or_else(Error::not_found)?;
    let url = attempts.last().and_then(|attempt| attempt.url.as_deref()).unwrap_or(&endpoint.url);
    let was_resent = visit.query.get("reenviada").is_some();
    let was_held_back = was_resent && delivery.filter_error.is_some();
    let resent = match &delivery.last_attempt {
        Some(attempt) if was_resent && !was_held_back && !attempt.is_of_series() => Some(attempt),
        _ => None,
    };
    let page = DeliveryPage {
        last_url: delivery.last_attempt.as_ref().and_then(|attempt| attempt.url.as_deref()),
        ui: &visit.ui,
        resent,
        curl: snippets::repeat(endpoint, url, &delivery.event, &body),
        body: json::pretty(&body, SHOWN_BYTES),
        template_error,
        was_held_back,
        had_changed: visit.query.get("mudou").is_some(),
        delivery: &delivery,
        endpoint,
        attempts,
    };
    visit.page(msg!("delivery"), page)
}

/// Asks before a second copy is sent of a delivery that has arrived.
pub async fn ask_to_resend(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let (Sent { delivery, .. }, _) = deliveries::get(&visit.app, grant.also()?, visit.id()?).await?;
    if delivery.status() != Status::Succeeded {
        return Ok(visit.go(urls::DELIVERY.of(&delivery.id)));
    }
    let endpoint = &app::endpoints::get(&visit.app, grant.also()?, delivery.endpoint).await?;
    visit.dialog(msg!("resend-again-title"), ResendQuestion { ui: &visit.ui, delivery: &delivery, endpoint })
}

/// Waits for the attempt, so that the next page can tell how it ended.
pub async fn resend(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let id: DeliveryId = visit.id()?;
    let page = match chosen::resend(&visit.app, grant, seen(visit, id)).await? {
        Effect::Done | Effect::HeldBack => urls::resend_outcome(&id),
        Effect::Arrived | Effect::Changed => urls::resend_not_made(&id),
    };
    Ok(visit.go(page))
}

/// What the form's page showed of a delivery. The macro `seen` in `parts.html` writes that field.
fn seen(visit: &Visit, id: DeliveryId) -> Seen {
    Seen { id, state: visit.fields.get(&format!("seen-{id}")).map(str::to_owned) }
}

/// The body that the endpoint gets, which a template may have made.
pub async fn download(visit: &Visit, grant: Grant<Inspect>) -> Result<HttpResponse> {
    let (Sent { delivery, body, .. }, _) = deliveries::get(&visit.app, grant, visit.id()?).await?;
    Ok(attachment(delivery.event.id, body))
}
