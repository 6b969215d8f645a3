//! Names for the numbers that [`columns`](super::columns) stores, to be put into SQL with `formatcp!`.
//!
//! They go into the text and are not bound as parameters, because SQLite uses a partial index only for a query that
//! spells out the index's condition. The text is still a constant, so each statement is prepared once.

use const_format::formatcp;

use crate::domain::deliveries::attempt::AttemptKind;
use crate::domain::deliveries::delivery::Status;
use crate::domain::events::event::Origin;

pub const PENDING: u8 = Status::Pending.number();
pub const SUCCEEDED: u8 = Status::Succeeded.number();
pub const RETRYING: u8 = Status::Retrying.number();
pub const FAILED: u8 = Status::Failed.number();
pub const SKIPPED: u8 = Status::Skipped.number();
pub const DISCARDED: u8 = Status::Discarded.number();
pub const FILTERED: u8 = Status::Filtered.number();

/// Waiting for an automatic attempt. The index `deliveries_replaying` lists them in this order.
pub const QUEUED: &str = formatcp!("{PENDING}, {RETRYING}");
/// The dead letters.
pub const UNDELIVERED: &str = formatcp!("{FAILED}, {SKIPPED}");
/// Excludes nothing, but lets a query use an index in which `status` comes before the column that it asks about.
pub const ANY_STATUS: &str =
    formatcp!("{PENDING}, {SUCCEEDED}, {RETRYING}, {FAILED}, {SKIPPED}, {DISCARDED}, {FILTERED}");

pub const AUTOMATIC: u8 = AttemptKind::Automatic.number();

pub const PUBLISHED: u8 = Origin::Published.number();
pub const TRIGGER: u8 = Origin::Trigger.number();
pub const ERASED: u8 = Origin::Erased.number();

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    fn list_of(is_wanted: impl Fn(Status) -> bool) -> String {
        Status::ALL.iter().filter(|status| is_wanted(**status)).map(|status| status.number()).join(", ")
    }

    #[test]
    fn the_lists_of_statuses_agree_with_the_domain() {
        assert_eq!(QUEUED, list_of(Status::is_queued));
        assert_eq!(UNDELIVERED, list_of(|status| Status::UNDELIVERED.contains(&status)));
        assert_eq!(ANY_STATUS, list_of(|_| true));
    }
}
