//! Finding stored events.

use std::time::{Duration, Instant};

use crate::app::page::{Page, Paging};
use crate::app::{App, Result};
use crate::domain::deliveries::delivery::Status;
use crate::domain::events::event::Event;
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
        let (mut keys, mut paused_at) = (Vec::new(), None);
        match (search.id, &search.text) {
            (Some(id), _) => keys.extend(events::find(db, grant.workspace(), id)?.map(|_| id.key)),
            (None, None) => {
                keys = events::newest(db, grant.workspace(), &search.filter, paging.cursor, paging.limit + 1)?
            }
            (None, Some(needle)) => (keys, paused_at) = scan(db, grant.workspace(), &search.filter, needle, paging)?,
        }
        let found = keys.into_iter().map(|key| found(db, key, search.text.as_ref())).collect::<store::Result<_>>()?;
        let mut page = Page::of(found, paging.limit, |found: &Found| found.event.id.key);
        page.next_cursor = paused_at.map(|key| key.to_string()).or(page.next_cursor);
        Ok(Findings {
            page,
            paused_at: paused_at.map(|key| events::glance(db, key)).transpose()?.map(|(event, _)| event.created_at),
        })
    };
    app.store.read(read).await
}

fn found(db: &Db, key: EventKey, needle: Option<&Needle>) -> store::Result<Found> {
    let (event, start) = events::glance(db, key)?;
    let around =
        needle.map(|needle| events::with_data(db, key, |data| needle.find(data).map(str::to_owned))).transpose()?;
    Ok(Found {
        event,
        excerpt: around.flatten().unwrap_or(start),
        statuses: deliveries::of_event(db, key)?.iter().map(|brief| brief.status).collect(),
    })
}

/// Returns the matches, and the last event read if time ran out.
fn scan(
    db: &Db,
    workspace: WorkspaceId,
    filter: &EventFilter,
    needle: &Needle,
    paging: Paging<EventKey>,
) -> store::Result<(Vec<EventKey>, Option<EventKey>)> {
    let (started, mut matches, mut cursor) = (Instant::now(), Vec::new(), paging.cursor);
    while let chunk = events::newest(db, workspace, filter, cursor, SEARCH_CHUNK)?
        && !chunk.is_empty()
    {
        for key in chunk {
            cursor = Some(key);
            if events::with_data(db, key, |data| needle.find(data).is_some())? {
                matches.push(key);
            }
            if matches.len() > paging.limit {
                return Ok((matches, None));
            }
            if started.elapsed() > SEARCH_STEP {
                return Ok((matches, cursor));
            }
        }
    }
    Ok((matches, None))
}
