//! Sending, retrying and healing.

mod bulk;
mod clock;
mod counting;
mod delivery;
mod durability;
mod log;
mod networking;
mod ordering;
mod outages;
mod overload;
mod resending;
mod scheduling;
mod stale_pages;
mod stopping_bulk_sends;
