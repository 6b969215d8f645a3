//! Counts what a bulk send would send.

use std::time::{Duration, Instant};

use crate::app::endpoints::lookup::find;
use crate::app::{App, Result};
use crate::domain::deliveries::bulk::{BulkKind, Count, Selection};
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::id::{EndpointId, Id};
use crate::domain::identity::access::{Grant, Manage};
use crate::domain::time::{Period, Timestamp};
use crate::store::deliveries::{bulk, replay};
use crate::store::events::feed;
use crate::store::{self, Db, Urgency};

/// How many events are counted in one read, so that a long count does not keep one snapshot open throughout.
const STEP: usize = 5_000;
/// Fewer for an endpoint with a filter, which has to read each event's data.
const FILTERED_STEP: usize = 500;
/// How long a replay that was confirmed may be held up by counting it once more.
const PATIENCE_OF_RECOUNT: Duration = Duration::from_secs(10);
const MILLISECOND: Duration = Duration::from_millis(1);

/// Fixes the moment that the count is about. Nothing is counted yet.
pub async fn begin(app: &App, grant: &Grant<Manage>, id: EndpointId, selection: &Selection) -> Result<Count> {
    let grant = grant.clone();
    let read = move |db: &Db| Result::Ok((find(db, &grant, id)?, feed::head(db)?));
    let (endpoint, newest) = app.store.read(read).await?;
    // If the clock was set back, the newest events are later than now.
    let at = Timestamp::now().max(Timestamp::from_millis(newest.key() / 1_000));
    // An event of that very millisecond may not be committed yet. It will be once a later write is.
    tokio::time::sleep(MILLISECOND).await;
    app.store.write_or_abort_batch(Urgency::Now, |_| Ok(())).await?;
    Ok(Count {
        at,
        endpoint_updated_at: endpoint.updated_at,
        period: selection.period,
        checksum: selection.checksum(id),
        total: 0,
        cursor: Some(0),
    })
}

/// Counts on until the end, or until `patience` has run out. It takes one step at least.
pub async fn go_on(
    app: &App,
    grant: &Grant<Manage>,
    id: EndpointId,
    selection: &Selection,
    mut count: Count,
    patience: Duration,
) -> Result<Count> {
    count.check_is_of(id, selection)?;
    let started = Instant::now();
    while let Some(cursor) = count.cursor {
        let grant = grant.clone();
        let selection = selection.clone();
        let read = move |db: &Db| Result::Ok(step(db, &find(db, &grant, id)?, &selection, count, cursor)?);
        count = app.store.read(read).await?;
        if started.elapsed() >= patience {
            break;
        }
    }
    Ok(count)
}

/// How many of those that were counted are still to be sent. Some may have been sent, discarded or erased since.
pub(super) async fn still_to_send(
    app: &App,
    grant: &Grant<Manage>,
    id: EndpointId,
    selection: &Selection,
    count: Count,
) -> Result<i64> {
    if selection.kind == BulkKind::Recover {
        let grant = grant.clone();
        let selection = selection.clone();
        let read = move |db: &Db| Result::Ok(still_to_recover(db, &find(db, &grant, id)?, &selection, &count)?);
        return Ok(count.total.min(app.store.read(read).await?));
    }
    let from_start = Count { total: 0, cursor: Some(0), ..count };
    let recount = go_on(app, grant, id, selection, from_start, PATIENCE_OF_RECOUNT).await?;
    Ok(if recount.cursor.is_none() { count.total.min(recount.total) } else { count.total })
}

/// Reading each dead letter tells which were still queued when she counted. For many, the roll-ups have to do.
fn still_to_recover(db: &Db, endpoint: &Endpoint, selection: &Selection, count: &Count) -> store::Result<i64> {
    let at_most = dead_letters(db, endpoint, selection.period, count.at)?;
    if at_most > STEP as i64 {
        return Ok(at_most);
    }
    bulk::count_to_recover(db, endpoint, &selection.as_counted(count))
}

fn step(db: &Db, endpoint: &Endpoint, selection: &Selection, count: Count, after: i64) -> store::Result<Count> {
    if selection.kind == BulkKind::Recover {
        let total = dead_letters(db, endpoint, selection.period, count.at)?;
        return Ok(Count { total, cursor: None, ..count });
    }
    let most = if endpoint.options.filter.is_some() { FILTERED_STEP } else { STEP };
    let (chosen, cursor) = replay::select(db, endpoint, &selection.as_counted(&count), after, i64::MAX, most)?;
    Ok(Count { total: count.total + chosen.len() as i64, cursor, ..count })
}

/// Those of a period that were created by `at`.
fn dead_letters(db: &Db, endpoint: &Endpoint, period: Period, at: Timestamp) -> store::Result<i64> {
    // Ending the period there would mean reading all of the last hour from the log. Few are newer.
    let newer = Period { since: period.since.max(Some(at + MILLISECOND)), ..period };
    Ok(bulk::count_undelivered(db, endpoint, period)? - bulk::count_undelivered(db, endpoint, newer)?)
}
