//! Running totals, so that no chart or count has to read the log. A batch adds up its changes in
//! memory and writes each total once.

use std::collections::BTreeMap;
use std::ops::Range;

use rusqlite::params;

use crate::domain::deliveries::attempt::Attempt;
use crate::domain::deliveries::delivery::Status;
use crate::domain::deliveries::figures::Figures;
use crate::domain::id::{EndpointId, USUAL_LEAD_MILLIS};
use crate::domain::time::Timestamp;
use crate::store::{Db, Result, Tx, installation};

#[derive(Default)]
pub(in crate::store) struct Tallies {
    /// By endpoint and hour, the change in each status of [`Status::ALL`].
    deliveries: BTreeMap<(EndpointId, i64), [i64; Status::ALL.len()]>,
    response_times: BTreeMap<(EndpointId, i64, u32), i64>,
    key_lead: i64,
}

impl Tallies {
    pub fn count(&mut self, endpoint: EndpointId, created_at: Timestamp, status: Status, change: i64) {
        self.deliveries.entry((endpoint, created_at.hour())).or_default()[status as usize] += change;
    }

    pub fn note_key_lead(&mut self, millis: i64) {
        self.key_lead = self.key_lead.max(millis);
    }

    pub fn write(self, db: &mut Tx) -> Result<()> {
        for ((endpoint, hour), changes) in self.deliveries {
            for (status, change) in Status::ALL.iter().zip(changes).filter(|(_, change)| *change != 0) {
                let sql =
                    "INSERT INTO delivery_counts VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET count = count + ?4";
                db.run(sql, params![endpoint, status, hour, change])?;
                if change < 0 {
                    db.run(
                        "DELETE FROM delivery_counts WHERE (endpoint, status, hour, count) = (?, ?, ?, 0)",
                        params![endpoint, status, hour],
                    )?;
                }
            }
        }
        for ((endpoint, hour, up_to_ms), count) in self.response_times {
            let sql = "INSERT INTO response_times VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET count = count + ?4";
            db.run(sql, params![endpoint, hour, up_to_ms, count])?;
        }
        if self.key_lead > USUAL_LEAD_MILLIS {
            installation::note_key_lead(db, self.key_lead)?;
        }
        Ok(())
    }
}

pub fn count_response_time(tx: &mut Tx, endpoint: EndpointId, attempt: &Attempt) {
    if attempt.response_status.is_some() {
        let key = (endpoint, attempt.started_at.hour(), bucket(attempt.duration_ms));
        *tx.state.tallies.response_times.entry(key).or_default() += 1;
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
