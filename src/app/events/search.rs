//! Finding stored events.

use std::time::{Duration, Instant};

use crate::app::page::{Page, Paging};
use crate::app::{App, Result};
use crate::domain::deliveries::delivery::Status;
use crate::domain::events::event::{Event, Unsent};
use crate::domain::events::search::Needle;
use crate::domain::id::{EventId, EventKey, WorkspaceId};
use crate::domain::identity::access::{Grant, Inspect};
use crate::domain::time::Timestamp;
pub use crate::store::events::EventFilter;
use crate::store::{self, Db, deliveries, events};

/// What to look for. An id answers alone; the other parts narrow each other.
pub struct Search {
    pub id: Option<EventId>,
    pub filter: EventFilter,
    pub text: Option<Needle>,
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
    /// How far back a text search got, if its step ended before the page was full.
    pub paused_at: Option<Timestamp>,
}

/// Text is the one thing that no index finds. So that a search holds nothing up, it reads for a
/// moment and then returns what it has, with a cursor to go on from.
const SEARCH_STEP: Duration = Duration::from_millis(100);
const SEARCH_CHUNK: usize = 1_000;

pub async fn events(app: &App, grant: Grant<Inspect>, search: Search, paging: Paging<EventKey>) -> Result<Findings> {
    let read = move |db: &Db| {
        let workspace = grant.workspace();
        let mut last_scanned = None;
        let keys = if let Some(id) = search.id {
            let exists = events::find(db, workspace, id)?.is_some();
            if exists { vec![id.key] } else { Vec::new() }
        } else if let Some(needle) = &search.text {
            let scan = scan(db, workspace, &search.filter, needle, paging)?;
            last_scanned = scan.paused_after;
            scan.matches
        } else {
            events::newest(db, workspace, &search.filter, paging.cursor, paging.limit + 1)?
        };
        let found = keys.into_iter().map(|key| found(db, key, search.text.as_ref())).collect::<store::Result<_>>()?;
        let mut page = Page::of(found, paging.limit, |found: &Found| found.event.id.key);
        let Some(last_scanned) = last_scanned else {
            return Ok(Findings { page, paused_at: None });
        };
        page.next_cursor = Some(last_scanned.to_string());
        let (event, _) = events::glance(db, last_scanned)?;
        Ok(Findings { page, paused_at: Some(event.created_at) })
    };
    app.store.read(read).await
}

fn found(db: &Db, key: EventKey, needle: Option<&Needle>) -> store::Result<Found> {
    let (event, start) = events::glance(db, key)?;
    let around_match = match needle {
        Some(needle) => events::with_data(db, key, |data| needle.find(data).map(str::to_owned))?,
        None => None,
    };
    let statuses = deliveries::of_event(db, key)?.iter().map(|brief| brief.status).collect();
    let unsent = super::why_unsent(db, &event)?;
    Ok(Found { event, excerpt: around_match.unwrap_or(start), statuses, unsent })
}

/// One step of a text search.
struct Scan {
    matches: Vec<EventKey>,
    /// The last event that was read, if time ran out.
    paused_after: Option<EventKey>,
}

fn scan(
    db: &Db,
    workspace: WorkspaceId,
    filter: &EventFilter,
    needle: &Needle,
    paging: Paging<EventKey>,
) -> store::Result<Scan> {
    let started = Instant::now();
    let mut matches = Vec::new();
    let mut cursor = paging.cursor;
    loop {
        let chunk = events::newest(db, workspace, filter, cursor, SEARCH_CHUNK)?;
        if chunk.is_empty() {
            return Ok(Scan { matches, paused_after: None });
        }
        for key in chunk {
            cursor = Some(key);
            if events::with_data(db, key, |data| needle.find(data).is_some())? {
                matches.push(key);
            }
            if matches.len() > paging.limit {
                return Ok(Scan { matches, paused_after: None });
            }
            if started.elapsed() > SEARCH_STEP {
                return Ok(Scan { matches, paused_after: cursor });
            }
        }
    }
}
