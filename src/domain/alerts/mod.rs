//! What people are told, and when.

pub mod alert;
pub mod send_error;
