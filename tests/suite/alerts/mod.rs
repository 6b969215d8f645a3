//! What people are told.

mod overview;
mod sending;
