//! One reading of a lane's queue from the disk, bounded in rows and bytes.

use std::collections::HashSet;

use crate::domain::deliveries::delivery::Job;
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::endpoints::health::Health;
use crate::domain::id::{DeliveryId, EndpointId};
use crate::domain::time::Timestamp;
use crate::store::deliveries::{owed, queue};
use crate::store::{self, Db};

/// How much a [`Load`] may hold in all.
#[derive(Clone, Copy)]
pub struct Room {
    pub rows: usize,
    pub bytes: usize,
}

impl Room {
    pub fn half(self) -> Self {
        Self { rows: self.rows / 2, bytes: self.bytes / 2 }
    }
}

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

    /// Loads the late attempts that are due. Returns when the first one that it left is.
    pub fn due_late(
        &mut self,
        db: &Db,
        endpoint: EndpointId,
        health: &Health,
        room: Room,
    ) -> store::Result<Option<Timestamp>> {
        let now = Timestamp::now();
        let debts = owed::by_due_time(db, endpoint, self.rows_to_read(room))?;
        let due_times = debts.into_iter().map(|(id, debt)| (id, debt.late_at(health, now)));
        self.add_due(db, due_times, now, room)
    }

    /// Loads the retries that are due. Returns when the first one that it left is.
    pub fn due_retries(&mut self, db: &Db, endpoint: EndpointId, room: Room) -> store::Result<Option<Timestamp>> {
        let now = Timestamp::now();
        let due_times = queue::retrying(db, endpoint, self.rows_to_read(room))?;
        self.add_due(db, due_times, now, room)
    }

    /// Loads the first attempts after `cursor`, and moves it past them. Returns whether it may have left any.
    pub fn first_attempts(
        &mut self,
        db: &Db,
        endpoint: &Endpoint,
        cursor: &mut DeliveryId,
        room: Room,
    ) -> store::Result<bool> {
        let pending = queue::pending(db, endpoint, *cursor, room.rows)?;
        for &id in &pending {
            if !self.taken.contains(&id) {
                if self.fills(room) {
                    return Ok(true);
                }
                self.add(db, id)?;
            }
            *cursor = id;
        }
        Ok(pending.len() == room.rows)
    }

    /// Enough to get past all that are taken, fill the room, and see when the next one is due.
    fn rows_to_read(&self, room: Room) -> usize {
        self.taken.len() + room.rows + 1
    }

    /// `due_times` come soonest first. Returns that of the first delivery that it left.
    fn add_due(
        &mut self,
        db: &Db,
        due_times: impl IntoIterator<Item = (DeliveryId, Timestamp)>,
        now: Timestamp,
        room: Room,
    ) -> store::Result<Option<Timestamp>> {
        for (id, due) in due_times {
            if self.taken.contains(&id) {
                continue;
            }
            if due > now || self.fills(room) {
                return Ok(Some(due));
            }
            self.add(db, id)?;
        }
        Ok(None)
    }

    fn fills(&self, room: Room) -> bool {
        self.jobs.len() >= room.rows || self.bytes >= room.bytes
    }

    fn add(&mut self, db: &Db, id: DeliveryId) -> store::Result<()> {
        let job = queue::job(db, id)?;
        self.bytes += job.payload.body.len();
        self.jobs.push(job);
        Ok(())
    }
}
