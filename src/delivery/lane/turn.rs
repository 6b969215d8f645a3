//! Whose turn it is at an ordered endpoint.

use crate::domain::deliveries::bulk::BulkKind;
use crate::domain::deliveries::delivery::Job;
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::id::{BulkId, Id};
use crate::domain::time::Timestamp;
use crate::store::deliveries::line::{self, Waiting};
use crate::store::deliveries::{bulk, queue};
use crate::store::{self, Db};

/// Every turn looks through the replays that wait, so a failing receiver is fed no more than about this.
const REPLAYS_WAITING: usize = 256;

pub struct Turn {
    pub job: Option<Job>,
    pub wake_at: Option<Timestamp>,
    /// The bulk send that must queue more first.
    pub needs_batch: Option<BulkId>,
}

/// The line and the replays take turns, so that neither starves the other.
pub fn next(db: &Db, endpoint: &Endpoint, replays_first: bool) -> store::Result<Turn> {
    let (now, sends) = (Timestamp::now(), bulk::to_feed(db, endpoint.id)?);
    let (head, replay) = (line::head(db, endpoint)?, line::next_replay(db, endpoint, now)?);
    // A recovery may yet bring back something older than the head of the line.
    let recovery = sends
        .iter()
        .find(|send| send.kind != BulkKind::Replay && head.is_none_or(|head| head.delivery.key() > send.cursor));
    let waiting = || head.filter(|_| recovery.is_none()).into_iter().chain(replay);

    let mut all_due = waiting().filter(|Waiting { retry_at, .. }| *retry_at <= Some(now));
    let due = if replays_first { all_due.next_back() } else { all_due.next() };
    // One that waits for a resend is left to that.
    let job = due.map(|due| queue::job(db, due.delivery)).transpose()?.filter(|job| job.resend.is_none());
    let mut more_replays = sends.iter().find(|send| send.kind == BulkKind::Replay);
    let has_enough = due.is_some() && replay.is_some();
    if more_replays.is_some() && (has_enough || line::replays(db, endpoint)? >= REPLAYS_WAITING) {
        more_replays = None;
    }
    let wake_at = waiting().filter_map(|waiting| waiting.retry_at).filter(|at| *at > now).min();
    Ok(Turn { job, wake_at, needs_batch: recovery.or(more_replays).map(|send| send.id) })
}
