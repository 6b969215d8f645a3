//! A webhook sender in one binary. `docs/architecture.md` follows one event through these layers.

pub mod alerts;
pub mod api;
pub mod app;
pub mod cli;
pub mod connections;
pub mod delivery;
pub mod domain;
pub mod explain;
mod grouping;
pub mod http;
pub mod i18n;
pub mod metrics;
pub mod server;
pub mod site;
pub mod store;
mod text_file;
pub mod upkeep;
pub mod vital;
pub mod web;
