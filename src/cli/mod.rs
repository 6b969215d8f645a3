//! The command line.

mod admin;
mod init;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::server;
use crate::server::settings::Settings;

/// Stores your software's events, and delivers them as signed webhooks.
#[derive(Parser)]
#[command(name = "steel", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the server, creating its data folder if need be
    Serve(Settings),
    /// Create the first owner and workspace, and print their credentials as JSON
    Init(init::Init),
    /// Get back in from the server's shell
    Admin(admin::Admin),
}

pub fn run() -> ExitCode {
    let command = Cli::parse().command;
    start_logging();
    let result = actix_web::rt::System::new().block_on(async {
        match command {
            Command::Serve(settings) => server::serve(settings).await,
            Command::Init(init) => init.run().await,
            Command::Admin(admin) => admin.run().await,
        }
    });
    result.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// Libraries are heard only when something is wrong: their other lines may quote URLs.
fn start_logging() {
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal())
        .with_target(false);
    let wanted = Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::INFO).with_default(Level::ERROR);
    tracing_subscriber::registry().with(lines.log_internal_errors(false)).with(wanted).init();
}
