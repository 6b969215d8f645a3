//! Recover and replay. These only start a bulk send; the endpoint's lane works through it.

use std::time::Duration;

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

/// How many events one reading counts, so that a long count holds no snapshot open.
const COUNT_STEP: usize = 5_000;
/// A filter has to read each one.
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
    let (since, until) =
        (since.map(Timestamp::parse).transpose().at("since")?, until.map(Timestamp::parse).transpose().at("until")?);
    if since.zip(until).is_some_and(|(since, until)| since > until) {
        return Err(Problem::new("invalid_time", msg!("period-reversed")).at("until").into());
    }
    Ok(Period { since, until })
}

pub async fn recover(app: &App, grant: Grant<Manage>, id: EndpointId, asked: Recover) -> Result<Queued> {
    let (period, reader) = (period(asked.since.as_deref(), asked.until.as_deref())?, grant.clone());
    let total =
        app.store.read(move |db| Result::Ok(bulk::count_undelivered(db, &find(db, &reader, id)?, period)?)).await?;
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
        Ok(Selection { kind: BulkKind::Replay, period: period(Some(&self.since), self.until.as_deref())?, types })
    }
}

pub async fn replay(app: &App, grant: Grant<Manage>, id: EndpointId, asked: Replay) -> Result<Queued> {
    let selection = asked.selection()?;
    // Counting takes a while, so what would not start is turned away first.
    let (reader, same) = (grant.clone(), selection.clone());
    if !asked.dry_run && !app.store.read(move |db| may_start(db, &find(db, &reader, id)?, &same)).await? {
        return Ok(Queued { queued: 0 });
    }
    let (total, _) = count_replay(app, &grant, id, &asked, usize::MAX).await?;
    if asked.dry_run {
        return Ok(Queued { queued: total });
    }
    app.store.transaction(move |tx| start(tx, &grant, &find(tx, &grant, id)?, &selection, total)).await
}

/// Counts for at most `steps` readings, and tells whether that was all.
pub async fn count_replay(
    app: &App,
    grant: &Grant<Manage>,
    id: EndpointId,
    asked: &Replay,
    steps: usize,
) -> Result<(i64, bool)> {
    let selection = asked.selection()?;
    let last = app.store.read(feed::head).await?.key();
    let (mut total, mut cursor) = (0, Some(0));
    for _ in 0..steps {
        let Some(after) = cursor else { break };
        let (grant, selection) = (grant.clone(), selection.clone());
        let step = move |db: &Db| {
            let endpoint = find(db, &grant, id)?;
            let most = if endpoint.options.filter.is_some() { FILTERED_COUNT_STEP } else { COUNT_STEP };
            Result::Ok(replay::select(db, &endpoint, &selection, after, last, most)?)
        };
        let (keys, next) = app.store.read(step).await?;
        (total, cursor) = (total + keys.len() as i64, next);
    }
    Ok((total, cursor.is_none()))
}

/// False for a repeat.
fn may_start(db: &Db, endpoint: &Endpoint, selection: &Selection) -> Result<bool> {
    if endpoint.active { Ok(!bulk::is_repeat(db, endpoint.id, selection)?) } else { Err(switched_off()) }
}

fn start(tx: &mut Tx, grant: &Grant<Manage>, endpoint: &Endpoint, selection: &Selection, total: i64) -> Result<Queued> {
    if !may_start(tx, endpoint, selection)? || total == 0 {
        return Ok(Queued { queued: 0 });
    }
    bulk::start(tx, endpoint.id, selection, total)?;
    let action = if selection.kind == BulkKind::Replay { Action::Replayed } else { Action::Recovered };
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
        // All end first, so that none inherits from another.
        stopped.iter().try_for_each(|send| bulk::end(tx, send.id))?;
        let mut unfinished = Vec::new();
        for send in &stopped {
            audit::record(tx, &grant, Action::BulkCancelled, subject(&endpoint))?;
            unfinished.extend(take_back_some(tx, id, send.id, first_wait)?.then_some(send.id));
        }
        Result::Ok((stopped, unfinished))
    };
    let (stopped, unfinished) = app.store.transaction(stop).await?;
    for send in unfinished {
        while app.store.transaction(move |tx| take_back_some(tx, id, send, first_wait)).await? {}
    }
    Ok(stopped)
}

/// What was owed before the send is owed again. Returns whether more may remain.
fn take_back_some(tx: &mut Tx, id: EndpointId, send: BulkId, first_wait: Duration) -> Result<bool> {
    let (mut endpoint, now) = (endpoints::get(tx, id)?, Timestamp::now());
    let debt = endpoint.takes_debts().then(|| Debt::new(first_wait, &endpoint.health, now));
    let has_more = take_back::some(tx, id, send, debt.as_ref())?;
    probes::start(tx, &mut endpoint, now + first_wait)?;
    endpoints::save(tx, &endpoint)?;
    Ok(has_more)
}
