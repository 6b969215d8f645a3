//! The numbers that stand for names in the database. They are stored, so the tests keep their own copy.

// A delivery's `status`.
pub const PENDING: u8 = 0;
pub const SUCCEEDED: u8 = 1;
pub const RETRYING: u8 = 2;
pub const FAILED: u8 = 3;
pub const SKIPPED: u8 = 4;
pub const DISCARDED: u8 = 5;

// An attempt's `kind`.
pub const PROBE: u8 = 2;
pub const LATE: u8 = 3;

// The `origin` of an event and of its deliveries.
pub const PUBLISHED: u8 = 0;
