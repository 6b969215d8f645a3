//! Recover and replay. These only start a bulk send; the endpoint's lane works through it.

use std::time::Duration;

use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::counting;
use crate::app::endpoints::lookup::{find, subject, switched_off};
use crate::app::{App, Result};
use crate::domain::deliveries::bulk::{BulkKind, BulkSend, Count, Selection};
use crate::domain::deliveries::owing::Debt;
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::events::event_type::Subscriptions;
use crate::domain::id::{BulkId, EndpointId};
use crate::domain::identity::access::{Grant, Inspect, Manage};
use crate::domain::identity::audit::Action;
use crate::domain::problem::{At, Problem};
use crate::domain::time::{Period, Timestamp};
use crate::msg;
use crate::store::deliveries::probes;
use crate::store::deliveries::{bulk, take_back};
use crate::store::identity::audit;
use crate::store::{Db, Tx, endpoints};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Recover {
    pub since: Option<String>,
    pub until: Option<String>,
    /// Only count.
    pub dry_run: bool,
    /// From the answer to a dry run with the same fields. Only what that counted is sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counted: Option<String>,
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
    /// From the answer to a dry run with the same fields. Only what that counted is sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counted: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Queued {
    /// Zero if the same was asked for already.
    pub queued: i64,
    /// After a dry run: what to pass as `counted`, to send just these.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counted: Option<String>,
    /// Present if the same send is under way or, for a replay, has just ended. Asking for it now queues nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub repeat: bool,
}

impl Queued {
    const REPEAT: Self = Self { queued: 0, counted: None, repeat: true };

    fn of(queued: i64) -> Self {
        Self { queued, counted: None, repeat: false }
    }
}

pub async fn recover(app: &App, grant: Grant<Manage>, id: EndpointId, asked: Recover) -> Result<Queued> {
    let period = Period::parse(asked.since.as_deref(), asked.until.as_deref(), &TimeZone::UTC)?;
    let selection = Selection::new(BulkKind::Recover, period, None)?;
    count_or_send(app, grant, id, selection, asked.dry_run, asked.counted).await
}

pub(in crate::app) fn recover_all(tx: &mut Tx, grant: &Grant<Manage>, endpoint: &Endpoint) -> Result<Queued> {
    let total = bulk::count_undelivered(tx, endpoint, Period::default())?;
    start(tx, grant, endpoint, &Selection::all(BulkKind::Recover), total)
}

pub async fn replay(app: &App, grant: Grant<Manage>, id: EndpointId, asked: Replay) -> Result<Queued> {
    let types = asked.types.as_deref().map(Subscriptions::parse).transpose().at("types")?;
    let period = Period::parse(Some(&asked.since), asked.until.as_deref(), &TimeZone::UTC)?;
    let selection = Selection::new(BulkKind::Replay, period, types)?;
    count_or_send(app, grant, id, selection, asked.dry_run, asked.counted).await
}

async fn count_or_send(
    app: &App,
    grant: Grant<Manage>,
    id: EndpointId,
    selection: Selection,
    is_dry_run: bool,
    counted: Option<String>,
) -> Result<Queued> {
    let counted = counted.as_deref().map(Count::parse).transpose().at("counted")?;
    if !is_dry_run {
        if let Some(count) = counted {
            return send_counted(app, grant, id, selection, count).await;
        }
        // Counting takes a while, so what would not start is turned away first.
        let grant = grant.clone();
        let selection = selection.clone();
        let would_start = app.store.read(move |db| may_start(db, &find(db, &grant, id)?, &selection)).await?;
        if !would_start {
            return Ok(Queued::REPEAT);
        }
    }
    let count = counting::begin(app, &grant, id, &selection).await?;
    let count = counting::go_on(app, &grant, id, &selection, count, Duration::MAX).await?;
    if is_dry_run {
        let repeat = is_repeat(app, &grant, id, &selection).await?;
        return Ok(Queued { queued: count.total, counted: Some(count.to_string()), repeat });
    }
    app.store.transaction(move |tx| start(tx, &grant, &find(tx, &grant, id)?, &selection, count.total)).await
}

/// Sends what was counted, and nothing that has come or failed since.
pub async fn send_counted(
    app: &App,
    grant: Grant<Manage>,
    id: EndpointId,
    selection: Selection,
    count: Count,
) -> Result<Queued> {
    if count.cursor.is_some() {
        return Err(Problem::new("invalid_count", msg!("invalid-count")).at("counted").into());
    }
    count.check_is_of(id, &selection)?;
    let total = counting::still_to_send(app, &grant, id, &selection, count).await?;
    let write = move |tx: &mut Tx| {
        let endpoint = find(tx, &grant, id)?;
        if selection.kind == BulkKind::Replay && endpoint.updated_at != count.endpoint_updated_at {
            return Err(Problem::new("count_outdated", msg!("count-outdated")).into());
        }
        start(tx, &grant, &endpoint, &selection.as_counted(&count), total)
    };
    app.store.transaction(write).await
}

/// Whether asking for this now would queue nothing, since the same is under way or has just ended.
pub async fn is_repeat(app: &App, grant: &Grant<Manage>, id: EndpointId, selection: &Selection) -> Result<bool> {
    let grant = grant.clone();
    let selection = selection.clone();
    app.store.read(move |db| Ok(bulk::is_repeat(db, find(db, &grant, id)?.id, &selection)?)).await
}

/// False if the same send was asked for already.
fn may_start(db: &Db, endpoint: &Endpoint, selection: &Selection) -> Result<bool> {
    if !endpoint.active {
        return Err(switched_off());
    }
    Ok(!bulk::is_repeat(db, endpoint.id, selection)?)
}

fn start(tx: &mut Tx, grant: &Grant<Manage>, endpoint: &Endpoint, selection: &Selection, total: i64) -> Result<Queued> {
    if !may_start(tx, endpoint, selection)? {
        return Ok(Queued::REPEAT);
    }
    if total == 0 {
        return Ok(Queued::of(0));
    }
    bulk::start(tx, endpoint.id, selection, total)?;
    let action = match selection.kind {
        BulkKind::Replay => Action::Replayed,
        BulkKind::Recover => Action::Recovered,
    };
    audit::record(tx, grant, action, subject(endpoint).with_detail(total.to_string()))?;
    Ok(Queued::of(total))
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
