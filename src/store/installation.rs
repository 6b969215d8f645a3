//! The one row about the installation itself.

use super::{Result, Tx};
use crate::domain::time::Timestamp;

/// Writes something, but at most once a second however often it is asked.
pub fn probe(tx: &Tx, now: Timestamp) -> Result<()> {
    tx.run("UPDATE installation SET probed_at = ?1 WHERE abs(probed_at - ?1) >= 1000", [now]).map(drop)
}
