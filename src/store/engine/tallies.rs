//! A batch adds up its changes to the running totals in memory, and writes each total once.

use std::collections::BTreeMap;

use rusqlite::params;

use crate::domain::deliveries::delivery::Status;
use crate::domain::id::{EndpointId, USUAL_LEAD_MILLIS};
use crate::domain::time::Timestamp;
use crate::store::{Db, Result};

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

    pub fn count_response_time(&mut self, endpoint: EndpointId, started_at: Timestamp, up_to_ms: u32) {
        *self.response_times.entry((endpoint, started_at.hour(), up_to_ms)).or_default() += 1;
    }

    pub fn note_key_lead(&mut self, millis: i64) {
        self.key_lead = self.key_lead.max(millis);
    }

    pub fn write(self, db: &Db) -> Result<()> {
        for ((endpoint, hour), changes) in self.deliveries {
            for (&status, change) in Status::ALL.iter().zip(changes) {
                if change != 0 {
                    add_to_count(db, endpoint, status, hour, change)?;
                }
            }
        }
        for ((endpoint, hour, up_to_ms), count) in self.response_times {
            let sql = "INSERT INTO response_times (endpoint, hour, up_to_ms, count)
                       VALUES (?1, ?2, ?3, ?4)
                       ON CONFLICT DO UPDATE SET count = count + ?4";
            db.run(sql, params![endpoint, hour, up_to_ms, count])?;
        }
        if self.key_lead > USUAL_LEAD_MILLIS {
            db.run("UPDATE installation SET key_lead = ?1 WHERE key_lead < ?1", [self.key_lead])?;
        }
        Ok(())
    }
}

/// A count that falls to zero loses its row.
fn add_to_count(db: &Db, endpoint: EndpointId, status: Status, hour: i64, change: i64) -> Result<()> {
    let sql = "INSERT INTO delivery_counts (endpoint, status, hour, count)
               VALUES (?1, ?2, ?3, ?4)
               ON CONFLICT DO UPDATE SET count = count + ?4";
    db.run(sql, params![endpoint, status, hour, change])?;
    if change < 0 {
        let sql = "DELETE FROM delivery_counts WHERE (endpoint, status, hour, count) = (?, ?, ?, 0)";
        db.run(sql, params![endpoint, status, hour])?;
    }
    Ok(())
}
