//! Deliveries, their attempts, and the rules for trying again.

pub mod attempt;
pub mod bulk;
pub mod delivery;
pub mod explain;
pub mod figures;
pub mod owing;
pub mod retry;
pub mod seen;
