//! People, their tokens, what each may do, and the record of what they did.

pub mod access;
pub mod account;
pub mod audit;
pub mod second_factor;
pub mod throttle;
pub mod token;
