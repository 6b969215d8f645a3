//! Finding stored events.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::app::page::{Page, Paging};
use crate::app::{App, Code, Error, Result};
use crate::domain::deliveries::delivery::Status;
use crate::domain::events::event::{Event, Unsent};
use crate::domain::events::search::{Buffers, Words};
use crate::domain::id::{DeliveryId, EventId, EventKey, Id, WorkspaceId};
use crate::domain::identity::access::{Grant, Inspect};
use crate::domain::limits;
use crate::domain::problem::Problem;
use crate::msg;
pub use crate::store::events::EventFilter;
use crate::store::events::scan;
pub use crate::store::events::scan::Progress;
use crate::store::{self, Db, deliveries, events};

/// How long a caller waits for more, once there is something to answer with.
const MOMENT: Duration = Duration::from_secs(3);

/// What to look for. The id of an event or of a delivery answers alone; words are narrowed by the filter.
#[derive(Clone)]
pub struct Search {
    event: Option<EventId>,
    delivery: Option<DeliveryId>,
    words: Words,
    filter: EventFilter,
}

impl Search {
    pub fn new(typed: &str, filter: EventFilter) -> std::result::Result<Self, Problem> {
        let bare = typed.trim_matches(|letter: char| !letter.is_alphanumeric());
        let words = Words::all_of(typed)?;
        Ok(Self { event: EventId::parse(bare), delivery: DeliveryId::parse(bare), words, filter })
    }

    pub fn is_for_id(&self) -> bool {
        self.event.is_some() || self.delivery.is_some()
    }

    /// The search for events with some of the words, if there are several.
    pub fn loosened(&self) -> Option<Self> {
        Some(Self { words: self.words.loosened()?, ..self.clone() })
    }
}

/// How long to go on reading through the log.
#[derive(Clone, Copy)]
pub enum Patience {
    /// For a page that asks again by itself.
    OneStep,
    /// For a person who has to click for more.
    Moment,
    /// For a program, which could take an empty answer to mean that there is nothing.
    UntilFound,
    /// For a count, which has to be complete.
    Endless,
}

impl Patience {
    /// Whether to take another step. A server that is stopping takes none, and says so rather than answer too little.
    pub(super) fn lasts(self, app: &App, started: Instant, has_found: bool) -> Result<bool> {
        let lasts = match self {
            Self::OneStep => false,
            Self::Moment => started.elapsed() < MOMENT,
            Self::UntilFound => started.elapsed() < MOMENT || !has_found,
            Self::Endless => true,
        };
        if lasts && *app.stopping.borrow() {
            return Err(Error::new(Code::Overloaded, msg!("overloaded")));
        }
        Ok(lasts)
    }
}

pub struct Found {
    pub event: Event,
    /// The start of its data, or the part where the text was found.
    pub excerpt: String,
    pub statuses: Vec<Status>,
    /// Set if it has no deliveries.
    pub unsent: Option<Unsent>,
}

pub struct Findings {
    pub page: Page<Found>,
    /// How far back the search got, if patience ran out before the page was full.
    pub paused: Option<Progress>,
}

/// The newest events, with no search.
pub async fn list(
    app: &App,
    grant: &Grant<Inspect>,
    filter: EventFilter,
    paging: Paging<EventKey>,
) -> Result<Findings> {
    let workspace = grant.workspace();
    let read = move |db: &Db| {
        let keys = events::newest(db, workspace, &filter, paging.cursor, paging.limit + 1)?;
        keys.into_iter().map(|key| found(db, key, None)).collect::<store::Result<_>>()
    };
    let found = app.store.read(read).await?;
    Ok(Findings { page: Page::of(found, paging.limit, key_of), paused: None })
}

/// Newest first.
pub async fn find(
    app: &App,
    grant: &Grant<Inspect>,
    search: Search,
    paging: Paging<EventKey>,
    patience: Patience,
) -> Result<Findings> {
    let started = Instant::now();
    let workspace = grant.workspace();
    let search = Arc::new(search);
    let mut matches = Vec::new();
    let mut cursor = paging.cursor;
    loop {
        let search = search.clone();
        // One beyond the limit shows that there is a next page.
        let wanted = paging.limit + 1 - matches.len();
        let (more, progress) = app.store.read(move |db| step(db, workspace, &search, cursor, wanted)).await?;
        matches.extend(more);
        let Some(progress) = progress.filter(|_| matches.len() <= paging.limit) else {
            return Ok(Findings { page: Page::of(matches, paging.limit, key_of), paused: None });
        };
        if !patience.lasts(app, started, !matches.is_empty())? {
            let paused = (matches.len() < paging.limit).then_some(progress);
            let page = Page { items: matches, next_cursor: Some(progress.cursor.to_string()) };
            return Ok(Findings { page, paused });
        }
        cursor = Some(progress.cursor);
    }
}

/// The bodies of the events that match, as endpoints get them. An empty page means that there are none.
pub async fn bodies(
    app: &App,
    grant: &Grant<Inspect>,
    search: Search,
    paging: Paging<EventKey>,
) -> Result<Page<String>> {
    let workspace = grant.workspace();
    let Findings { page, .. } = find(app, grant, search, paging, Patience::UntilFound).await?;
    let read = move |db: &Db| {
        // An event may have expired since it was found.
        let load = |found: Found| {
            let stored = events::find(db, workspace, found.event.id)?;
            store::Result::Ok(stored.map(|(event, data)| event.body(&data)))
        };
        page.load(limits::PAGE_BYTES, key_of, load, |body| body.as_ref().map_or(0, String::len))
    };
    let Page { items, next_cursor } = app.store.read(read).await?;
    Ok(Page { items: items.into_iter().flatten().collect(), next_cursor })
}

fn step(
    db: &Db,
    workspace: WorkspaceId,
    search: &Search,
    cursor: Option<EventKey>,
    wanted: usize,
) -> store::Result<(Vec<Found>, Option<Progress>)> {
    if let Some(key) = named_event(db, workspace, search)? {
        return Ok((vec![found(db, key, None)?], None));
    }
    let mut buffers = Buffers::default();
    let mut excerpts = Vec::new();
    let progress = scan::step(db, workspace, &search.filter, cursor, |key, data| {
        if let Some(excerpt) = search.words.find(data, &mut buffers) {
            excerpts.push((key, excerpt));
        }
        if excerpts.len() < wanted { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    let matches = excerpts.into_iter().map(|(key, excerpt)| found(db, key, Some(excerpt)));
    Ok((matches.collect::<store::Result<_>>()?, progress))
}

/// An id that names nothing here is searched for like any word, since another system's may look like ours.
fn named_event(db: &Db, workspace: WorkspaceId, search: &Search) -> store::Result<Option<EventKey>> {
    if let Some(id) = search.event {
        return Ok(events::find(db, workspace, id)?.map(|_| id.key));
    }
    let Some(id) = search.delivery else { return Ok(None) };
    Ok(deliveries::find(db, workspace, id)?.map(|delivery| delivery.event.id.key))
}

pub(super) fn found(db: &Db, key: EventKey, excerpt: Option<String>) -> store::Result<Found> {
    let (event, start) = events::glance(db, key)?;
    let statuses = deliveries::of_event(db, key)?.iter().map(|brief| brief.status).collect();
    let unsent = super::why_unsent(db, &event)?;
    Ok(Found { event, excerpt: excerpt.unwrap_or(start), statuses, unsent })
}

fn key_of(found: &Found) -> EventKey {
    found.event.id.key
}
