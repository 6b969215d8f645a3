//! The command line. `client/` talks to a server over HTTP; the rest runs where the data is.

pub mod client;
pub mod host;
mod print;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{ArgMatches, CommandFactory, Parser, Subcommand};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use self::host::{admin, backup, demo, doctor, env_file, init, service};
use crate::server;
use crate::server::settings::Settings;

/// Stores your software's events, and delivers them as signed webhooks.
#[derive(Parser)]
#[command(name = "steel", version, after_help = client::EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: client::Options,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Local(Box<Local>),
    #[command(flatten)]
    Client(Box<client::Command>),
}

#[derive(Subcommand)]
enum Local {
    /// Try everything in a throwaway installation, with example receivers and events
    Demo(demo::Demo),
    /// Run the server, creating its data folder if need be
    Serve(Settings),
    /// Create the first owner and workspace, and print their credentials as JSON
    Init(init::Init),
    /// Get back in from the server's shell
    Admin(admin::Admin),
    /// Copy the database into one verified file, also while it serves
    Backup(backup::Backup),
    /// Make a backup the database, with all sending on hold
    Restore(backup::Restore),
    /// Check the installation, and say how to put right what is wrong
    Doctor(Settings),
    /// Run the server under systemd
    #[command(subcommand)]
    Service(service::Service),
}

pub fn run() -> ExitCode {
    // The settings file has to be read before the arguments are, since they take their defaults from it.
    let named = Cli::command().ignore_errors(true).try_get_matches().ok();
    let named = named.as_ref().and_then(ArgMatches::subcommand_name);
    let names_local_command = named.is_some_and(Local::has_subcommand);
    let is_local = names_local_command || std::env::args_os().len() == 1;
    if names_local_command
        && named != Some("demo")
        && let Err(error) = env_file::load()
    {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    match Cli::try_parse() {
        Ok(Cli { command: Command::Local(command), .. }) => run_local(*command),
        Ok(Cli { command: Command::Client(command), options }) => client::run(*command, &options),
        Err(error) if is_local && error.kind() == ErrorKind::ValueValidation => {
            eprint!("{error}");
            eprintln!(
                "The value may come from the flag's STEEL_ variable, in the environment or in {}.",
                env_file::PATH
            );
            ExitCode::from(2)
        }
        Err(error) if is_local => error.exit(),
        Err(error) => client::refuse_usage(&error),
    }
}

fn run_local(command: Local) -> ExitCode {
    let log_as_json = matches!(&command, Local::Serve(settings) if settings.log_format.eq_ignore_ascii_case("json"));
    start_logging(log_as_json);
    let result = actix_web::rt::System::new().block_on(async {
        match command {
            Local::Demo(demo) => demo.run().await,
            Local::Serve(settings) => server::serve(settings).await,
            Local::Init(init) => init.run().await,
            Local::Admin(admin) => admin.run().await,
            Local::Backup(backup) => backup.run(),
            Local::Restore(restore) => restore.run(),
            Local::Doctor(settings) => doctor::run(&settings),
            Local::Service(service) => service.run(),
        }
    });
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Libraries are heard only when something is wrong: their other lines may quote URLs.
fn start_logging(as_json: bool) {
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal())
        .with_target(false)
        .log_internal_errors(false);
    let lines = if as_json { lines.json().flatten_event(true).boxed() } else { lines.boxed() };
    let wanted = Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::INFO).with_default(Level::ERROR);
    tracing_subscriber::registry().with(lines).with(wanted).init();
}
