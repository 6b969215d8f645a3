//! The list of events, and its search.
//!
//! A request reads through the log for one short step, and its answer asks for the next. The server keeps nothing in
//! between, so the address carries it: see [`Place`].

use crate::app::events::search::{self, EventFilter, Findings, Patience, Search};
use crate::app::page::{Page, Paging};
use crate::domain::deliveries::delivery::Status;
use crate::domain::events::catalogue::TypeSummary;
use crate::domain::events::event::Origin;
use crate::domain::events::event_type::EventType;
use crate::domain::events::search::ExactText;
use crate::domain::id::EventKey;
use crate::web::pages::period;
use crate::web::pages::prelude::*;

#[derive(Template)]
#[template(path = "activity/events.html")]
struct EventList<'a> {
    ui: &'a Ui,
    form: &'a Form,
    types: Vec<TypeSummary>,
    findings: Findings,
    place: Place,
}

/// Where a search stands, besides its cursor.
struct Place {
    /// No event had all the words, so these are the events with some.
    is_loose: bool,
    /// No earlier page had a match.
    is_first_page: bool,
    /// How many rows the page shows already. This step's are added to them.
    rows_shown: usize,
}

impl Place {
    fn read(query: &Params) -> Self {
        Self {
            is_loose: query.get("some").is_some(),
            is_first_page: query.get("cursor").is_none() || query.get("first").is_some(),
            rows_shown: query.get("rows").and_then(|rows| rows.parse().ok()).unwrap_or(0),
        }
    }
}

impl EventList<'_> {
    /// Counts those of earlier steps too.
    fn rows(&self) -> usize {
        self.place.rows_shown.saturating_add(self.findings.page.items.len())
    }

    fn has_found_nothing(&self) -> bool {
        self.place.is_first_page && self.rows() == 0
    }

    /// Whether what was typed could be a person's CPF, address or name, and found events with all of it.
    fn offers_erasure(&self) -> bool {
        let typed = self.form.value("q");
        let is_id = Search::new(typed, EventFilter::default()).is_ok_and(|search| search.is_for_id());
        !self.place.is_loose && !is_id && ExactText::new(typed).is_ok()
    }

    fn newest(&self) -> PageUrl {
        let mut url = self.ui.here.clone();
        for name in ["cursor", "some", "first", "rows", "long"] {
            url = url.with(name, "");
        }
        url
    }

    fn older(&self) -> PageUrl {
        self.newest()
            .with("cursor", self.findings.page.next_cursor.as_deref().unwrap_or_default())
            .with("some", flag(self.place.is_loose))
            .with("first", flag(self.has_found_nothing()))
    }

    fn next_step(&self) -> PageUrl {
        self.older().with("first", flag(self.place.is_first_page)).with("rows", &self.rows().to_string())
    }

    /// Without JavaScript each request takes a click, so it reads for longer.
    fn next_long_step(&self) -> PageUrl {
        self.older().with("long", "1")
    }
}

/// A parameter's value. An empty one leaves it out of the address.
fn flag(is_set: bool) -> &'static str {
    if is_set { "1" } else { "" }
}

/// How many of an event's deliveries have each status.
fn tally(statuses: &[Status]) -> Vec<(Status, usize)> {
    let count = |status: &Status| (*status, statuses.iter().filter(|other| *other == status).count());
    Status::ALL.iter().map(count).filter(|(_, count)| *count > 0).collect()
}

pub async fn show(visit: &Visit, grant: Grant<Inspect>) -> Result<HttpResponse> {
    let filter = EventFilter {
        types: Vec::from_iter(visit.query.parsed("eventType", EventType::parse)?),
        period: period::chosen(visit)?.unwrap_or_default(),
    };
    let mut place = Place::read(&visit.query);
    let search = match visit.query.parsed("q", |typed| Search::new(typed, filter.clone())) {
        Ok(search) => search,
        Err(error) => return refuse(visit, grant, error).await,
    };
    let findings = match search {
        Some(search) => find(visit, &grant, search, &mut place).await?,
        None => search::list(&visit.app, &grant, filter, visit.query.paging()?).await?,
    };
    // Of a later step, only the findings are shown.
    let is_later_step = visit.is_htmx() && visit.query.get("rows").is_some();
    let types =
        if is_later_step { Vec::new() } else { app::events::catalogue::list(&visit.app, grant.also()?).await? };
    let form = &Form::filled(visit.query.clone());
    visit.page(msg!("events"), EventList { ui: &visit.ui, form, types, findings, place })
}

async fn refuse(visit: &Visit, grant: Grant<Inspect>, error: Error) -> Result<HttpResponse> {
    let form = &Form::refused(visit.query.clone(), error);
    let types = app::events::catalogue::list(&visit.app, grant.also()?).await?;
    let findings = Findings { page: Page { items: Vec::new(), next_cursor: None }, paused: None };
    let place = Place::read(&visit.query);
    visit.form_page(msg!("events"), form, EventList { ui: &visit.ui, form, types, findings, place })
}

/// Looks for all the words and, once the whole log has shown that no event has them, for some.
async fn find(visit: &Visit, grant: &Grant<Inspect>, search: Search, place: &mut Place) -> Result<Findings> {
    let patience = if visit.query.get("long").is_some() { Patience::Moment } else { Patience::OneStep };
    let mut paging: Paging<EventKey> = visit.query.paging()?;
    paging.limit = paging.limit.saturating_sub(place.rows_shown).max(1);

    let Some(loosened) = search.loosened() else {
        place.is_loose = false;
        return search::find(&visit.app, grant, search, paging, patience).await;
    };
    if !place.is_loose {
        let findings = search::find(&visit.app, grant, search, paging, patience).await?;
        let is_over = findings.page.next_cursor.is_none();
        let has_found = !findings.page.items.is_empty() || place.rows_shown > 0 || !place.is_first_page;
        if has_found || !is_over {
            return Ok(findings);
        }
        place.is_loose = true;
        paging.cursor = None;
    }
    search::find(&visit.app, grant, loosened, paging, patience).await
}
