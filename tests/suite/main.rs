//! One test binary. Most tests start the real `steel` on a port and a data folder of their own.
//! Those marked `ignore` need an outside program; `scripts/test` installs it and runs them too.
#![allow(clippy::unwrap_used)]

mod alerts;
mod deliveries;
mod endpoints;
mod events;
mod fuzzing;
mod identity;
mod installation;
mod interfaces;
mod properties;
mod structure;
mod support;
mod whole_system;
