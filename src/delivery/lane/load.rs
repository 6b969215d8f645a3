//! One reading of a lane's queue from the disk, bounded in rows and bytes.

use std::collections::HashSet;

use crate::domain::deliveries::delivery::Job;
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::endpoints::health::Health;
use crate::domain::id::{DeliveryId, EndpointId};
use crate::domain::time::Timestamp;
use crate::store::deliveries::{owed, queue};
use crate::store::{self, Db};

pub struct Load {
    pub jobs: Vec<Job>,
    bytes: usize,
    taken: HashSet<DeliveryId>,
}

impl Load {
    /// It passes over those that the lane has `taken` already.
    pub fn besides(taken: HashSet<DeliveryId>) -> Self {
        Self { jobs: Vec::new(), bytes: 0, taken }
    }

    /// Returns when the first late attempt that it left is due.
    pub fn due_late(
        &mut self,
        db: &Db,
        endpoint: EndpointId,
        health: &Health,
        rows: usize,
        bytes: usize,
    ) -> store::Result<Option<Timestamp>> {
        let now = Timestamp::now();
        for (id, debt) in owed::by_due_time(db, endpoint, self.taken.len() + rows + 1)? {
            let due = debt.late_at(health, now);
            if !self.taken.contains(&id) && (due > now || !self.add(db, id, rows, bytes)?) {
                return Ok(Some(due));
            }
        }
        Ok(None)
    }

    /// Returns when the first retry that it left is due.
    pub fn due_retries(
        &mut self,
        db: &Db,
        endpoint: &Endpoint,
        rows: usize,
        bytes: usize,
    ) -> store::Result<Option<Timestamp>> {
        let now = Timestamp::now();
        for (id, due) in queue::retrying(db, endpoint.id, self.taken.len() + rows + 1)? {
            if !self.taken.contains(&id) && (due > now || !self.add(db, id, rows, bytes)?) {
                return Ok(Some(due));
            }
        }
        Ok(None)
    }

    /// Returns whether it left any.
    pub fn first_attempts(
        &mut self,
        db: &Db,
        endpoint: &Endpoint,
        cursor: &mut DeliveryId,
        rows: usize,
        bytes: usize,
    ) -> store::Result<bool> {
        let pending = queue::pending(db, endpoint, *cursor, rows)?;
        for &id in &pending {
            if !self.taken.contains(&id) && !self.add(db, id, rows, bytes)? {
                return Ok(true);
            }
            *cursor = id;
        }
        Ok(pending.len() == rows)
    }

    /// Returns whether there was room.
    fn add(&mut self, db: &Db, id: DeliveryId, rows: usize, bytes: usize) -> store::Result<bool> {
        let has_room = self.jobs.len() < rows && self.bytes < bytes;
        if has_room {
            let job = queue::job(db, id)?;
            self.bytes += job.payload.body.len();
            self.jobs.push(job);
        }
        Ok(has_room)
    }
}
