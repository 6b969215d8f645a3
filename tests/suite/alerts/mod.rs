//! What people are told.

mod mail;
mod overview;
mod sending;
