//! Undoes what a bulk send has queued, once it is stopped.

use rusqlite::params;

use super::queue::{self, DeliveryState};
use super::{bulk, owed};
use crate::domain::deliveries::bulk::{Before, BulkKind, BulkSend, Selection};
use crate::domain::deliveries::delivery::{Progress, SkipReason};
use crate::domain::deliveries::owing::Debt;
use crate::domain::id::{BulkId, DeliveryId, EndpointId, Id};
use crate::store::{Db, Result, Tx, events};

/// How many deliveries one write takes back, so that other writes get their turn.
const BATCH: usize = 1_000;

/// Puts a batch of the deliveries that `send` queued back as they were before it. Returns whether more may remain.
/// One that was owed takes `debt`, if its endpoint still takes any.
pub fn some(tx: &mut Tx, endpoint: EndpointId, send: BulkId, debt: Option<&Debt>) -> Result<bool> {
    let mut later_sends = bulk::under_way(tx, endpoint)?;
    later_sends.retain(|later| later.id > send);
    let sql = "SELECT id, before_bulk FROM deliveries WHERE bulk = ? AND resend IS NULL LIMIT ?";
    let queued = tx.all(sql, params![send, BATCH], |row| Ok((row.get("id")?, row.get("before_bulk")?)))?;
    for &(id, before) in &queued {
        let state = queue::get_state(tx, id)?;
        match heir(tx, &later_sends, &state, before)? {
            Some(heir) => hand_over(tx, id, heir)?,
            None => restore(tx, &state, before, debt)?,
        }
    }
    Ok(queued.len() == BATCH)
}

/// The send that wants this delivery too, and passed over it only because it was queued already.
fn heir(db: &Db, sends: &[BulkSend], delivery: &DeliveryState, before: Before) -> Result<Option<BulkId>> {
    for send in sends {
        let Selection { kind, period, types, .. } = &send.selection;
        let has_passed_over = match kind {
            BulkKind::Recover => {
                let was_undelivered = matches!(before, Before::Failed | Before::Owed | Before::Skipped);
                was_undelivered && delivery.id.key() <= send.cursor && period.contains(delivery.created_at)
            }
            BulkKind::Replay => {
                let (event, _) = events::glance(db, delivery.event)?;
                let is_of_its_types = types.as_ref().is_none_or(|types| types.matches(&event.event_type));
                is_of_its_types && delivery.event.key() <= send.cursor && period.contains(event.created_at)
            }
        };
        if has_passed_over {
            return Ok(Some(send.id));
        }
    }
    Ok(None)
}

fn hand_over(tx: &Tx, delivery: DeliveryId, heir: BulkId) -> Result<()> {
    tx.run("UPDATE deliveries SET bulk = ? WHERE id = ?", params![heir, delivery])?;
    tx.run("UPDATE bulk_sends SET queued = queued + 1, total = total + 1 WHERE id = ?", [heir])
}

/// One that has been tried meanwhile is a failure, whatever it was before.
fn restore(tx: &mut Tx, delivery: &DeliveryState, before: Before, debt: Option<&Debt>) -> Result<()> {
    let was_tried = delivery.progress != Progress::Pending;
    let progress = match before {
        Before::Absent if delivery.attempts == 0 => return queue::delete(tx, delivery),
        Before::Skipped if !was_tried => Progress::Skipped(SkipReason::EndpointDisabled),
        Before::Filtered if !was_tried => Progress::Filtered,
        _ => Progress::Failed,
    };
    queue::advance(tx, delivery, progress)?;
    if let Some(debt) = debt
        && before == Before::Owed
    {
        owed::save(tx, delivery.id, debt)?;
    }
    Ok(())
}
