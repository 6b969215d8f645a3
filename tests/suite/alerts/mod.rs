//! What people are told.

mod sending;
