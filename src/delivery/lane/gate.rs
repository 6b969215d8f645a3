//! Whether an endpoint takes automatic attempts just now. Resends and tests go regardless.

use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::id::DeliveryId;
use crate::domain::time::Timestamp;

pub struct Gate {
    is_off: bool,
    /// The end of the last hold that the receiver asked for, by `Retry-After`.
    hold_until: Option<Timestamp>,
    /// An attempt that asked for a hold, which the endpoint's row does not show yet.
    unrecorded_hold: Option<DeliveryId>,
}

impl Gate {
    /// For a lane that has not read its endpoint yet.
    pub fn closed() -> Self {
        Self { is_off: true, hold_until: None, unrecorded_hold: None }
    }

    pub fn follow(&mut self, endpoint: &Endpoint) {
        self.is_off = endpoint.off().is_some();
        self.hold_until = endpoint.hold_until;
    }

    /// Closes the gate at once, until this attempt is on record and the endpoint's row says for how long.
    pub fn expect_hold(&mut self, delivery: DeliveryId) {
        self.unrecorded_hold = Some(delivery);
    }

    pub fn settled(&mut self, delivery: DeliveryId) {
        if self.unrecorded_hold == Some(delivery) {
            self.unrecorded_hold = None;
        }
    }

    pub fn is_off(&self) -> bool {
        self.is_off
    }

    pub fn is_open(&self, now: Timestamp) -> bool {
        !self.is_off && self.unrecorded_hold.is_none() && self.opens_at(now).is_none()
    }

    /// The end of the hold that is in force, if the endpoint is on and has one.
    pub fn opens_at(&self, now: Timestamp) -> Option<Timestamp> {
        self.hold_until.filter(|until| !self.is_off && *until > now)
    }
}
