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
    /// A read ends once its bodies come to this many bytes.
    pub bytes: usize,
}

/// What one read of the feed returns.
pub struct Stretch {
    /// Each with its body.
    pub events: Vec<(Event, String)>,
    /// Where to go on from.
    pub cursor: EventKey,
}

/// Waits until there is an event, for at most `timeout`. `check` is asked for the grant anew before
/// each read, so that nothing reaches a caller whose token was revoked meanwhile.
pub async fn next(
    app: &App,
    check: impl AsyncFn() -> Result<Grant<Follow>>,
    mut query: Query,
    timeout: Duration,
) -> Result<Stretch> {
    let deadline = Instant::now() + timeout;
    loop {
        // Subscribed before the read, so that a commit in between is not missed.
        let mut news = app.store.news();
        let grant = check().await?;
        let asked = query.clone();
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
                // `steel admin` revokes tokens from another process, whose commits are not announced.
                () = sleep(CACHE_TIME) => {
                    check().await?;
                }
            }
        }
    }
}

/// Returns the position of the newest event, if `cursor` can still be resumed from.
pub(super) fn check_cursor(db: &Db, workspace: WorkspaceId, cursor: Option<EventKey>) -> Result<EventKey> {
    let head = feed::head(db)?;
    let Some(cursor) = cursor else { return Ok(head) };
    if cursor > head || cursor < feed::horizon(db, workspace)? || feed::was_dropped(db, cursor)? {
        return Err(Error::new(Code::CursorExpired, msg!("cursor-expired")));
    }
    Ok(head)
}

fn read(db: &Db, grant: &Grant<Follow>, query: &Query) -> Result<Stretch> {
    let allowed = grant.actor().token.as_ref().and_then(|token| token.types.as_ref());
    check_allowed(allowed, query)?;
    let head = check_cursor(db, grant.workspace(), query.cursor)?;
    let wants = |name: &EventType| {
        allowed.is_none_or(|types| types.matches(name)) && query.types.as_ref().is_none_or(|types| types.matches(name))
    };
    let selection = Selection {
        workspace: grant.workspace(),
        wants: &wants,
        period: Period { since: query.since, until: None },
        with_triggers: query.with_triggers,
    };
    let after = match query.cursor {
        Some(cursor) => cursor,
        None => feed::horizon(db, grant.workspace())?,
    };
    let keys = feed::after(db, &selection, after, query.limit)?;

    let mut stretch = Stretch { events: Vec::new(), cursor: head };
    let mut bytes = 0;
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

/// Refuses a query that names a type which the key may not read. An empty answer would look as if there were no events.
fn check_allowed(allowed: Option<&Subscriptions>, query: &Query) -> Result<()> {
    let (Some(allowed), Some(asked)) = (allowed, &query.types) else { return Ok(()) };
    for pattern in asked.as_slice() {
        if let Ok(name) = EventType::parse(pattern.as_str())
            && !allowed.matches(&name)
        {
            return Err(Error::new(Code::Forbidden, msg!("type-not-in-key", name = name.as_str())));
        }
    }
    Ok(())
}
