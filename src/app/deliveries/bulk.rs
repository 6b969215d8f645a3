//! Recover and replay. These only start a bulk send; the endpoint's lane works through it.

use std::time::Duration;

use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::app::endpoints::lookup::{find, subject, switched_off};
use crate::app::{App, Result};
use crate::domain::deliveries::bulk::{BulkKind, BulkSend, Selection};
use crate::domain::deliveries::owing::Debt;
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::events::event_type::Subscriptions;
use crate::domain::id::{BulkId, EndpointId, Id};
use crate::domain::identity::access::{Grant, Inspect, Manage};
use crate::domain::identity::audit::Action;
use crate::domain::problem::{At, Problem};
use crate::domain::time::{Period, Timestamp};
use crate::msg;
use crate::store::deliveries::probes;
use crate::store::deliveries::{bulk, replay, take_back};
use crate::store::events::feed;
use crate::store::identity::audit;
use crate::store::{Db, Tx, endpoints};

/// How many events are counted in one read, so that a long count does not keep one snapshot open throughout.
const COUNT_STEP: usize = 5_000;
/// Fewer for an endpoint with a filter, which has to read each event's data.
const FILTERED_COUNT_STEP: usize = 500;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Recover {
    pub since: Option<String>,
    pub until: Option<String>,
    /// Only count.
    pub dry_run: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Replay {
    pub since: String,
    pub until: Option<String>,
    pub types: Option<Vec<String>>,
    /// Only count.
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Queued {
    /// Zero if the same was asked for already.
    pub queued: i64,
}

fn period(since: Option<&str>, until: Option<&str>) -> Result<Period> {
    let Period { since, until } = Period::parse(since, until, &TimeZone::UTC)?;
    if since.zip(until).is_some_and(|(since, until)| since > until) {
        return Err(Problem::new("invalid_time", msg!("period-reversed")).at("until").into());
    }
    Ok(Period { since, until })
}

pub async fn recover(app: &App, grant: Grant<Manage>, id: EndpointId, asked: Recover) -> Result<Queued> {
    let period = period(asked.since.as_deref(), asked.until.as_deref())?;
    let reader = grant.clone();
    let count = move |db: &Db| -> Result<i64> {
        let endpoint = find(db, &reader, id)?;
        Ok(bulk::count_undelivered(db, &endpoint, period)?)
    };
    let total = app.store.read(count).await?;
    if asked.dry_run {
        return Ok(Queued { queued: total });
    }
    let selection = Selection { period, ..Selection::all(BulkKind::Recover) };
    app.store.transaction(move |tx| start(tx, &grant, &find(tx, &grant, id)?, &selection, total)).await
}

pub(in crate::app) fn recover_all(tx: &mut Tx, grant: &Grant<Manage>, endpoint: &Endpoint) -> Result<Queued> {
    let total = bulk::count_undelivered(tx, endpoint, Period::default())?;
    start(tx, grant, endpoint, &Selection::all(BulkKind::Recover), total)
}

impl Replay {
    fn selection(&self) -> Result<Selection> {
        let types = self.types.as_deref().map(Subscriptions::parse).transpose().at("types")?;
        let period = period(Some(&self.since), self.until.as_deref())?;
        Ok(Selection { kind: BulkKind::Replay, period, types })
    }
}

pub async fn replay(app: &App, grant: Grant<Manage>, id: EndpointId, asked: Replay) -> Result<Queued> {
    let selection = asked.selection()?;
    // Counting takes a while, so what would not start is turned away first.
    if !asked.dry_run {
        let grant = grant.clone();
        let selection = selection.clone();
        let would_start = app.store.read(move |db| may_start(db, &find(db, &grant, id)?, &selection)).await?;
        if !would_start {
            return Ok(Queued { queued: 0 });
        }
    }
    let (total, _) = count_replay(app, &grant, id, &asked, usize::MAX).await?;
    if asked.dry_run {
        return Ok(Queued { queued: total });
    }
    app.store.transaction(move |tx| start(tx, &grant, &find(tx, &grant, id)?, &selection, total)).await
}

/// Counts in at most `steps` reads. Returns the count, and whether it is complete.
pub async fn count_replay(
    app: &App,
    grant: &Grant<Manage>,
    id: EndpointId,
    asked: &Replay,
    steps: usize,
) -> Result<(i64, bool)> {
    let selection = asked.selection()?;
    let last = app.store.read(feed::head).await?.key();
    let mut total = 0;
    let mut cursor = Some(0);
    for _ in 0..steps {
        let Some(after) = cursor else { break };
        let grant = grant.clone();
        let selection = selection.clone();
        let step = move |db: &Db| {
            let endpoint = find(db, &grant, id)?;
            let most = if endpoint.options.filter.is_some() { FILTERED_COUNT_STEP } else { COUNT_STEP };
            Result::Ok(replay::select(db, &endpoint, &selection, after, last, most)?)
        };
        let (keys, next) = app.store.read(step).await?;
        total += keys.len() as i64;
        cursor = next;
    }
    Ok((total, cursor.is_none()))
}

/// False if the same send was asked for already.
fn may_start(db: &Db, endpoint: &Endpoint, selection: &Selection) -> Result<bool> {
    if !endpoint.active {
        return Err(switched_off());
    }
    Ok(!bulk::is_repeat(db, endpoint.id, selection)?)
}

fn start(tx: &mut Tx, grant: &Grant<Manage>, endpoint: &Endpoint, selection: &Selection, total: i64) -> Result<Queued> {
    if !may_start(tx, endpoint, selection)? || total == 0 {
        return Ok(Queued { queued: 0 });
    }
    bulk::start(tx, endpoint.id, selection, total)?;
    let action = match selection.kind {
        BulkKind::Replay => Action::Replayed,
        BulkKind::Recover => Action::Recovered,
    };
    audit::record(tx, grant, action, subject(endpoint).with_detail(total.to_string()))?;
    Ok(Queued { queued: total })
}

pub async fn under_way(app: &App, grant: Grant<Inspect>, id: EndpointId) -> Result<Vec<BulkSend>> {
    app.store.read(move |db| Ok(bulk::under_way(db, find(db, &grant, id)?.id)?)).await
}

/// Stops one send, or else all of the endpoint's, and takes back what they have queued. Returns what it stopped.
pub async fn cancel(app: &App, grant: Grant<Manage>, id: EndpointId, only: Option<BulkId>) -> Result<Vec<BulkSend>> {
    let first_wait = app.probe_interval;
    let stop = move |tx: &mut Tx| {
        let endpoint = find(tx, &grant, id)?;
        let mut stopped = bulk::under_way(tx, id)?;
        stopped.retain(|send| only.is_none_or(|only| only == send.id));
        // A send that goes on inherits what a stopped one had queued. So all must end before any is taken back.
        for send in &stopped {
            bulk::end(tx, send.id)?;
        }
        let mut unfinished = Vec::new();
        for send in &stopped {
            audit::record(tx, &grant, Action::BulkCancelled, subject(&endpoint))?;
            let has_more = take_back_some(tx, id, send.id, first_wait)?;
            if has_more {
                unfinished.push(send.id);
            }
        }
        Result::Ok((stopped, unfinished))
    };
    let (stopped, unfinished) = app.store.transaction(stop).await?;
    for send in unfinished {
        while app.store.transaction(move |tx| take_back_some(tx, id, send, first_wait)).await? {}
    }
    Ok(stopped)
}

/// Takes back one batch of what a stopped send has queued, and returns whether more may remain.
/// A delivery that was owed before the send is owed again.
fn take_back_some(tx: &mut Tx, id: EndpointId, send: BulkId, first_wait: Duration) -> Result<bool> {
    let mut endpoint = endpoints::get(tx, id)?;
    let now = Timestamp::now();
    let debt = endpoint.takes_debts().then(|| Debt::new(first_wait, &endpoint.health, now));
    let has_more = take_back::some(tx, id, send, debt.as_ref())?;
    probes::start(tx, &mut endpoint, now + first_wait)?;
    endpoints::save(tx, &endpoint)?;
    Ok(has_more)
}
