//! What people are told, and when.

pub mod alert;
