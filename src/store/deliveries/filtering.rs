//! What becomes of a delivery whose filter does not say yes.

use rusqlite::params;

use super::owed;
use super::queue::{self, DeliveryState};
use crate::domain::deliveries::attempt::Failure;
use crate::domain::deliveries::delivery::Progress;
use crate::domain::endpoints::template::{Envelope, Fault, Filter, Verdict};
use crate::domain::id::EventKey;
use crate::store::alerts::watches;
use crate::store::{Db, Result, Tx, events};

/// Without a filter, every event passes.
pub fn ask(db: &Db, filter: Option<&Filter>, event: EventKey) -> Result<Verdict> {
    let Some(filter) = filter else { return Ok(Ok(true)) };
    let (event, data) = events::get(db, event)?;
    Ok(filter.passes(&Envelope::new(event.body(&data).into())))
}

/// Returns whether the delivery may be sent. If not, it now says why.
pub fn obey(tx: &mut Tx, state: &DeliveryState, verdict: &Verdict) -> Result<bool> {
    match verdict {
        Ok(true) => return Ok(true),
        Ok(false) => queue::advance(tx, state, Progress::Filtered)?,
        Err(cause) => fail(tx, state, cause)?,
    }
    Ok(false)
}

/// It is final, and says nothing of the endpoint's health. People hear of it in the digest.
pub fn fail(tx: &mut Tx, state: &DeliveryState, cause: &Fault) -> Result<()> {
    queue::advance(tx, state, Progress::Failed)?;
    owed::end(tx, state.id)?;
    tx.run("UPDATE deliveries SET filter_error = ? WHERE id = ?", params![cause, state.id])?;
    if !state.awaits_filter {
        watches::note_losses(tx, state.endpoint, 1, Some(&Failure::Filter(cause.clone())))?;
    }
    Ok(())
}
