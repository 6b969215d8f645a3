//! Reading events in order from a position: for the polling feed, and for listeners.

use std::time::Duration;

use tokio::time::{Instant, sleep, sleep_until};

use crate::app::{App, Code, Error, Result};
use crate::domain::events::event::Event;
use crate::domain::events::event_type::{EventType, Subscriptions};
use crate::domain::id::{EventKey, WorkspaceId};
use crate::domain::identity::access::{Follow, Grant};
use crate::domain::time::{Period, Timestamp};
use crate::msg;
use crate::store::events;
use crate::store::events::feed::{self, Selection};
use crate::store::{CACHE_TIME, Db};

#[derive(Clone)]
pub struct Query {
    /// Absent means all.
    pub types: Option<Subscriptions>,
    pub since: Option<Timestamp>,
    pub with_triggers: bool,
    /// Absent starts at the oldest event that is kept.
    pub cursor: Option<EventKey>,
    pub limit: usize,
    /// The stretch ends once its bodies pass this.
    pub bytes: usize,
}

pub struct Stretch {
    /// Each with its body.
    pub events: Vec<(Event, String)>,
    /// Where to go on from.
    pub cursor: EventKey,
}

/// Waits until there is an event, for at most `patience`. `check` is asked for the grant anew before
/// each read, so that nothing reaches a caller whose token was revoked meanwhile.
pub async fn next(
    app: &App,
    check: impl AsyncFn() -> Result<Grant<Follow>>,
    mut query: Query,
    patience: Duration,
) -> Result<Stretch> {
    let deadline = Instant::now() + patience;
    loop {
        let mut news = app.store.news();
        let (grant, asked) = (check().await?, query.clone());
        let stretch = app.store.read(move |db| read(db, &grant, &asked)).await?;
        if !stretch.events.is_empty() {
            return Ok(stretch);
        }
        query.cursor = Some(stretch.cursor);
        loop {
            tokio::select! {
                biased;
                () = app.waits_ended() => return Ok(stretch),
                () = sleep_until(deadline) => return Ok(stretch),
                _ = news.changed() => break,
                // A token that is revoked at the shell makes no news.
                () = sleep(CACHE_TIME) => drop(check().await?),
            }
        }
    }
}

/// Returns the position of the newest event, if `cursor` can still be resumed from.
pub(super) fn check_cursor(db: &Db, workspace: WorkspaceId, cursor: Option<EventKey>) -> Result<EventKey> {
    let head = feed::head(db)?;
    match cursor {
        Some(cursor) if cursor > head || cursor < feed::horizon(db, workspace)? || feed::was_dropped(db, cursor)? => {
            Err(Error::new(Code::CursorExpired, msg!("cursor-expired")))
        }
        _ => Ok(head),
    }
}

fn read(db: &Db, grant: &Grant<Follow>, query: &Query) -> Result<Stretch> {
    let allowed = grant.actor().token.as_ref().and_then(|token| token.types.as_ref());
    check_allowed(allowed, query)?;
    let head = check_cursor(db, grant.workspace(), query.cursor)?;
    let wants = |name: &EventType| allowed.into_iter().chain(&query.types).all(|types| types.matches(name));
    let selection = Selection {
        workspace: grant.workspace(),
        wants: &wants,
        period: Period { since: query.since, until: None },
        with_triggers: query.with_triggers,
    };
    let keys = feed::after(
        db,
        &selection,
        query.cursor.map_or_else(|| feed::horizon(db, grant.workspace()), Ok)?,
        query.limit,
    )?;

    let (mut stretch, mut bytes) = (Stretch { events: Vec::new(), cursor: head }, 0);
    for key in keys {
        let (event, data) = events::get(db, key)?;
        let body = event.body(&data);
        bytes += body.len();
        stretch.events.push((event, body));
        if bytes >= query.bytes || stretch.events.len() == query.limit {
            stretch.cursor = key;
            break;
        }
    }
    Ok(stretch)
}

/// Asking by name for a type that the key cannot read would otherwise look like a quiet day.
fn check_allowed(allowed: Option<&Subscriptions>, query: &Query) -> Result<()> {
    let mut named = query
        .types
        .iter()
        .flat_map(Subscriptions::as_slice)
        .filter_map(|pattern| EventType::parse(pattern.as_str()).ok());
    match named.find(|name| allowed.is_some_and(|allowed| !allowed.matches(name))) {
        Some(name) => Err(Error::new(Code::Forbidden, msg!("type-not-in-key", name = name.as_str()))),
        None => Ok(()),
    }
}
