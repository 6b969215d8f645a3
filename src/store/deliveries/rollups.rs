//! Running totals, so that no chart or count has to read the log.

use std::ops::Range;

use const_format::formatcp;
use rusqlite::params;

use crate::domain::deliveries::attempt::Attempt;
use crate::domain::deliveries::delivery::Status;
use crate::domain::deliveries::figures::Figures;
use crate::domain::id::EndpointId;
use crate::store::engine::codes::ANY_STATUS;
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
    let sql = "SELECT coalesce(sum(count), 0)
               FROM delivery_counts
               WHERE endpoint = ? AND status = ? AND hour >= ? AND hour < ?";
    statuses.iter().map(|status| db.value::<i64>(sql, params![endpoint, status, hours.start, hours.end])).sum()
}

/// Adds an endpoint's deliveries to `figures`.
pub fn add_to(db: &Db, endpoint: EndpointId, figures: &mut Figures) -> Result<()> {
    let sql = formatcp!(
        "SELECT hour, status, count
         FROM delivery_counts
         WHERE endpoint = ? AND status IN ({ANY_STATUS}) AND hour >= ?"
    );
    let counts = db.all(sql, params![endpoint, figures.first_hour()], |row| {
        Ok((row.get("hour")?, row.get("status")?, row.get("count")?))
    })?;
    for (hour, status, count) in counts {
        figures.add(hour, status, count);
    }
    Ok(())
}

/// The time within which 95 of 100 replies came, since `first_hour`.
pub fn response_p95(db: &Db, endpoint: EndpointId, first_hour: i64) -> Result<Option<i64>> {
    let sql = "SELECT up_to_ms, sum(count) AS replies
               FROM response_times
               WHERE endpoint = ? AND hour >= ?
               GROUP BY up_to_ms
               ORDER BY up_to_ms";
    let buckets = db.all(sql, params![endpoint, first_hour], |row| Ok((row.get("up_to_ms")?, row.get("replies")?)))?;
    Ok(p95(&buckets))
}

/// Takes each bucket's upper bound and how many replies it holds, fastest first.
fn p95(buckets: &[(i64, i64)]) -> Option<i64> {
    let all: i64 = buckets.iter().map(|(_, replies)| replies).sum();
    let mut so_far = 0;
    for &(up_to_ms, replies) in buckets {
        so_far += replies;
        if so_far * 100 >= all * 95 {
            return Some(up_to_ms);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn short_times_are_kept_exactly_and_none_is_zero() {
        assert_eq!(bucket(0), 1);
        for duration_ms in 1..=16 {
            assert_eq!(bucket(duration_ms), duration_ms);
        }
    }

    #[test]
    fn a_time_is_rounded_up_by_at_most_an_eighth() {
        for duration_ms in 1..=120_000 {
            let up_to_ms = bucket(duration_ms);
            assert!((duration_ms..=duration_ms + duration_ms / 8).contains(&up_to_ms), "{duration_ms}: {up_to_ms}");
            assert_eq!(bucket(up_to_ms), up_to_ms);
        }
    }

    #[test]
    fn each_doubling_of_the_time_takes_eight_buckets() {
        let buckets: BTreeSet<_> = (1_025..=2_048).map(bucket).collect();
        assert_eq!(Vec::from_iter(buckets), [1_152, 1_280, 1_408, 1_536, 1_664, 1_792, 1_920, 2_048]);
    }

    #[test]
    fn the_95th_percentile_leaves_out_the_slowest_five_in_a_hundred() {
        assert_eq!(p95(&[(10, 95), (900, 5)]), Some(10));
        assert_eq!(p95(&[(10, 94), (900, 6)]), Some(900));
        assert_eq!(p95(&[]), None);
    }
}
