//! Running totals, so that no chart or count has to read the log.

use std::ops::Range;

use rusqlite::params;

use crate::domain::deliveries::attempt::Attempt;
use crate::domain::deliveries::delivery::Status;
use crate::domain::deliveries::figures::Figures;
use crate::domain::id::EndpointId;
use crate::store::{Db, Result, Tx};

pub fn count_response_time(tx: &mut Tx, endpoint: EndpointId, attempt: &Attempt) {
    if attempt.response_status.is_some() {
        tx.state.tallies.count_response_time(endpoint, attempt.started_at, bucket(attempt.duration_ms));
    }
}

/// Rounds up by at most an eighth, which leaves few distinct values.
fn bucket(duration_ms: u32) -> u32 {
    let duration_ms = duration_ms.max(1);
    duration_ms.next_multiple_of(1 << duration_ms.ilog2().saturating_sub(3))
}

/// All that an endpoint has in these statuses, however old.
pub fn total(db: &Db, endpoint: EndpointId, statuses: &[Status]) -> Result<i64> {
    total_in(db, endpoint, statuses, 0..i64::MAX)
}

/// What it has in these statuses among the deliveries of these hours.
pub fn total_in(db: &Db, endpoint: EndpointId, statuses: &[Status], hours: Range<i64>) -> Result<i64> {
    let sql = "SELECT coalesce(sum(count), 0) FROM delivery_counts WHERE endpoint = ? AND status = ? AND hour >= ? AND hour < ?";
    statuses.iter().map(|status| db.value::<i64>(sql, params![endpoint, status, hours.start, hours.end])).sum()
}

/// Adds an endpoint's deliveries to `figures`.
pub fn add_to(db: &Db, endpoint: EndpointId, figures: &mut Figures) -> Result<()> {
    let from = params![endpoint, figures.first_hour()];
    let sql = "SELECT hour, status, count FROM delivery_counts WHERE endpoint = ? AND status IN (0, 1, 2, 3, 4, 5, 6) AND hour >= ?";
    let counts = db.all(sql, from, |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))?;
    counts.into_iter().for_each(|(hour, status, count)| figures.add(hour, status, count));
    Ok(())
}

/// The time within which 95 of 100 replies came, since `first_hour`.
pub fn response_p95(db: &Db, endpoint: EndpointId, first_hour: i64) -> Result<Option<i64>> {
    let sql = "SELECT up_to_ms, sum(count) FROM response_times WHERE endpoint = ? AND hour >= ? GROUP BY 1 ORDER BY 1";
    let buckets = db.all(sql, params![endpoint, first_hour], |row| Ok((row.get(0)?, row.get::<_, i64>(1)?)))?;
    let (all, mut so_far) = (buckets.iter().map(|(_, count)| count).sum::<i64>(), 0);
    Ok(buckets.into_iter().find_map(|(up_to_ms, count)| {
        so_far += count;
        (so_far * 100 >= all * 95).then_some(up_to_ms)
    }))
}
