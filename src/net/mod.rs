//! Outgoing HTTP: the client, the check of addresses, names and TLS.

pub mod cause;
pub mod client;
pub mod dialler;
pub mod guard;
pub mod resolver;
pub mod tls;
