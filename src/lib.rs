//! A webhook sender in one binary. `docs/architecture.md` follows one event through these layers.

pub mod alerts;
pub mod api;
pub mod app;
pub mod cli;
pub mod delivery;
pub mod domain;
pub mod http;
pub mod net;
pub mod runtime;
pub mod server;
pub mod store;
pub mod upkeep;
pub mod web;
