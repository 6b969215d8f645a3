//! One test binary. Most tests start the real `steel` on a port and a data folder of their own.
//! Those marked `ignore` need an outside program; `scripts/test` installs it and runs them too.
#![allow(clippy::unwrap_used)]

mod access;
mod accounts;
mod addresses;
mod alerts;
mod authentication;
mod browser;
mod bulk;
mod catalogue;
mod checker;
mod cli;
mod delivery;
mod durability;
mod endpoints;
mod examples;
mod feed;
mod input;
mod listening;
mod log;
mod login;
mod messages;
mod networking;
mod openapi;
mod operating;
mod ordering;
mod outages;
mod pacing;
mod page_access;
mod pages;
mod properties;
mod publish_file;
mod publishing;
mod readme;
mod resending;
mod secrets;
mod signatures;
mod support;
mod templates;
