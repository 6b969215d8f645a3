//! Whose turn it is at an ordered endpoint.

use crate::delivery::earliest;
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
    /// When the next retry is due.
    pub wake_at: Option<Timestamp>,
    /// The bulk send that must queue more first.
    pub needs_batch: Option<BulkId>,
}

/// The line and the replays take turns, so that neither starves the other.
pub fn next(db: &Db, endpoint: &Endpoint, replays_first: bool) -> store::Result<Turn> {
    let now = Timestamp::now();
    let sends = bulk::to_feed(db, endpoint.id)?;
    let mut head = line::head(db, endpoint)?;
    let replay = line::next_replay(db, endpoint, now)?;

    // The line waits for a recovery that may yet bring back something older than its head.
    let recovery = sends
        .iter()
        .find(|send| send.kind == BulkKind::Recover && head.is_none_or(|head| head.delivery.key() > send.cursor));
    if recovery.is_some() {
        head = None;
    }

    let in_turn = if replays_first { [replay, head] } else { [head, replay] };
    let due = in_turn.into_iter().flatten().find(|waiting| waiting.retry_at.is_none_or(|at| at <= now));
    let job = match due {
        // One that waits for a resend is left to that.
        Some(due) => Some(queue::job(db, due.delivery)?).filter(|job| job.resend.is_none()),
        None => None,
    };

    let mut replay_to_feed = sends.iter().find(|send| send.kind == BulkKind::Replay);
    let has_enough = due.is_some() && replay.is_some();
    if replay_to_feed.is_some() && (has_enough || line::replays(db, endpoint)? >= REPLAYS_WAITING) {
        replay_to_feed = None;
    }

    let future_retry = |waiting: Option<Waiting>| waiting?.retry_at.filter(|at| *at > now);
    let wake_at = earliest(future_retry(head), future_retry(replay));
    Ok(Turn { job, wake_at, needs_batch: recovery.or(replay_to_feed).map(|send| send.id) })
}
