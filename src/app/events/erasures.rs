//! Erasing every event that has some exact text, for a request under privacy law. `upkeep` does the erasing.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Instant;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::search::{self, EventFilter, Found, Patience, Progress};
use crate::app::{App, Error, Result};
use crate::domain::events::erasure::{Erasure, ErasureStatus};
use crate::domain::events::search::{Buffers, ExactText};
use crate::domain::id::{ErasureId, EventKey, Id, WorkspaceId};
use crate::domain::identity::access::{Grant, Inspect, Manage};
use crate::domain::identity::audit::Action;
use crate::domain::problem::{At, Problem};
use crate::msg;
use crate::store::events::{self, bulk_erasures, scan};
use crate::store::identity::audit::{self, Subject};
use crate::store::{self, Db, Tx, Urgency};

/// Each is a row to write.
const MATCHES_PER_STEP: usize = 1_000;
const SAMPLE_EVENTS: usize = 10;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewErasure {
    /// Such as a CPF or an e-mail address.
    pub text: String,
    /// Only count. The erasure can be confirmed later.
    #[serde(default)]
    pub dry_run: bool,
}

/// Counts to the end and, unless it is a dry run, starts erasing.
pub async fn create(app: &App, grant: &Grant<Manage>, asked: NewErasure) -> Result<Erasure> {
    let text = Arc::new(ExactText::new(&asked.text).at("text")?);
    let id = begin(app, grant).await?;
    count(app, grant, id, &text, None, Patience::Endless).await?;
    if !asked.dry_run {
        return confirm(app, grant.clone(), id).await;
    }
    let workspace = grant.workspace();
    app.store.read(move |db| load(db, workspace, id)).await
}

/// Begins a count of the events that are stored by now.
pub async fn begin(app: &App, grant: &Grant<Manage>) -> Result<ErasureId> {
    let workspace = grant.workspace();
    Ok(app.store.write_or_abort_batch(Urgency::Now, move |tx| bulk_erasures::insert(tx, workspace)).await?)
}

/// Goes on counting. Returns how far it got, if patience ran out before the end.
///
/// A step that finds nothing writes nothing, so the caller brings back the cursor that it `reached` last time.
pub async fn count(
    app: &App,
    grant: &Grant<Manage>,
    id: ErasureId,
    text: &Arc<ExactText>,
    mut reached: Option<EventKey>,
    patience: Patience,
) -> Result<Option<Progress>> {
    let started = Instant::now();
    let workspace = grant.workspace();
    while let Some(noted) = app.store.read(move |db| bulk_erasures::cursor(db, workspace, id)).await? {
        let from = reached.filter(|reached| reached.key() < noted.key()).unwrap_or(noted);
        let text = text.clone();
        let (matches, progress) = app.store.read(move |db| count_step(db, workspace, &text, from)).await?;
        let to = progress.map(|progress| progress.cursor);
        if !matches.is_empty() || to.is_none() {
            let add = move |tx: &mut Tx| bulk_erasures::add(tx, id, noted, to, &matches);
            if !app.store.write_or_abort_batch(Urgency::Now, add).await? {
                // Another request got there first, and its step may have been shorter than this one.
                continue;
            }
        }
        reached = to;
        if progress.is_none() || !patience.lasts(app, started, false)? {
            return Ok(progress);
        }
    }
    Ok(None)
}

fn count_step(
    db: &Db,
    workspace: WorkspaceId,
    text: &ExactText,
    from: EventKey,
) -> store::Result<(Vec<EventKey>, Option<Progress>)> {
    let mut buffers = Buffers::default();
    let mut matches = Vec::new();
    let progress = scan::step(db, workspace, &EventFilter::default(), Some(from), |key, data| {
        if text.find(data, &mut buffers).is_some() {
            matches.push(key);
        }
        if matches.len() < MATCHES_PER_STEP { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    Ok((matches, progress))
}

/// The newest of the events that were counted, so that a person can see whose they are.
pub async fn sample(app: &App, grant: &Grant<Manage>, id: ErasureId, text: Arc<ExactText>) -> Result<Vec<Found>> {
    let workspace = grant.workspace();
    let read = move |db: &Db| {
        load(db, workspace, id)?;
        let mut buffers = Buffers::default();
        let mut sample = Vec::new();
        for key in bulk_erasures::listed(db, id, SAMPLE_EVENTS)? {
            let excerpt = events::with_data(db, key, |data| text.find(data, &mut buffers))?;
            sample.push(search::found(db, key, excerpt)?);
        }
        Ok(sample)
    };
    app.store.read(read).await
}

/// Starts erasing the events that were counted. Confirming again changes nothing.
pub async fn confirm(app: &App, grant: Grant<Manage>, id: ErasureId) -> Result<Erasure> {
    let write = move |tx: &mut Tx| {
        let erasure = load(tx, grant.workspace(), id)?;
        if erasure.status == ErasureStatus::Counting {
            return Err(Problem::new("still_counting", msg!("erasure-still-counting")).into());
        }
        if erasure.status == ErasureStatus::Counted {
            bulk_erasures::confirm(tx, id)?;
            let subject = Subject::named(id.to_string()).with_detail(erasure.total.to_string());
            audit::record(tx, &grant, Action::EventsErased, subject)?;
        }
        load(tx, grant.workspace(), id)
    };
    app.store.transaction(write).await
}

pub async fn get(app: &App, grant: &Grant<Inspect>, id: ErasureId) -> Result<Erasure> {
    let workspace = grant.workspace();
    app.store.read(move |db| load(db, workspace, id)).await
}

fn load(db: &Db, workspace: WorkspaceId, id: ErasureId) -> Result<Erasure> {
    bulk_erasures::find(db, workspace, id)?.ok_or_else(Error::not_found)
}
