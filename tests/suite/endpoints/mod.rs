//! Endpoints and their options.

mod addresses;
mod authentication;
mod checker;
mod filter_errors;
mod form;
mod managing;
mod pacing;
mod secrets;
mod signatures;
mod stock_minijinja;
mod templates;
mod url_secrets;
