//! What a page showed of a delivery. The page may stay open for long, so its forms send this back.

use super::delivery::{Delivery, Status};
use crate::domain::id::DeliveryId;

/// A delivery that someone chose on a page.
#[derive(Clone)]
pub struct Seen {
    pub id: DeliveryId,
    /// From [`state_of`]. Without it, the delivery is taken to have been shown as not delivered.
    pub state: Option<String>,
}

/// Failed attempts alone do not change it. Once a delivery has arrived, each further attempt does: it was a resend.
pub fn state_of(delivery: &Delivery) -> String {
    match delivery.status() {
        Status::Succeeded => format!("{}-{}", Status::Succeeded.name(), delivery.attempts),
        status => status.name().to_owned(),
    }
}

impl Seen {
    pub fn still_holds(&self, delivery: &Delivery) -> bool {
        match &self.state {
            Some(state) => *state == state_of(delivery),
            None => delivery.status() != Status::Succeeded,
        }
    }
}
