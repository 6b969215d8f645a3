//! Setting the installation up, and how it is doing.

pub mod setup;
pub mod status;
