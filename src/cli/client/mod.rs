//! The commands that work from anywhere, through the API.

mod answer;
mod bulk;
mod deliveries;
mod endpoint_flags;
mod endpoints;
mod events;
mod failure;
mod input;
mod listen;
mod login;
mod output;
mod paging;
mod profiles;
pub mod publish_file;
mod raw;
mod remote;
mod stored_events;

use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Subcommand};

use self::failure::{Failure, Result};
use self::output::Output;
use self::remote::Remote;

pub const EXAMPLES: &str = "\
Examples:
  steel demo
  steel login --url https://webhooks.example.com
  steel listen --forward localhost:3001/webhooks/steel
  steel trigger crm.lead.created

Client commands use STEEL_URL and STEEL_TOKEN, or else the saved login.
Exit status: 0 done, 1 failed, 2 usage, 3 not logged in or not allowed, 130 cancelled.";

#[derive(Args)]
pub struct Options {
    /// Print JSON, as when the output is not a terminal
    #[arg(long, global = true, help_heading = "Client options")]
    json: bool,
    /// The saved login to use [env: STEEL_PROFILE]
    #[arg(long, global = true, value_name = "NAME", help_heading = "Client options")]
    profile: Option<String>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Log in through the browser, and save the token
    Login(login::Login),
    /// Revoke the saved token and forget it
    Logout,
    /// Show whom the commands act as
    Whoami,
    /// Keep logins to several servers or workspaces
    #[command(subcommand)]
    Profile(login::ProfileCommand),
    /// Event types, endpoints and deliveries
    #[command(subcommand)]
    Webhooks(Webhooks),
    /// Search the stored events, send one to an endpoint, or erase those of a person
    #[command(subcommand)]
    Events(stored_events::Command),
    /// Publish one event, or a file of them
    Publish(events::Publish),
    /// Send a type's example to whoever is listening
    Trigger(events::Trigger),
    /// Get the workspace's events on this machine, with no tunnel
    Listen(listen::Listen),
    /// Call any route of the API, and print the whole answer
    Api(raw::Call),
    /// Print a script that completes steel's commands
    #[command(after_help = "Example:\n  source <(steel completion bash)")]
    Completion { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
pub enum Webhooks {
    /// List the catalogue of event types
    Events,
    /// Register, change and test endpoints
    #[command(subcommand)]
    Endpoints(endpoints::Command),
    /// Read the log, and resend
    #[command(subcommand)]
    Deliveries(deliveries::Command),
}

pub fn run(command: Command, options: &Options) -> ExitCode {
    let out = Output::new(options.json);
    match run_to_end(command.run(options, &out)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => out.fail(&failure),
    }
}

fn run_to_end(work: impl Future<Output = Result<()>>) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(work);
    // A thread may be waiting for input that never comes.
    runtime.shutdown_background();
    result
}

/// Reports a mistake in the arguments: as JSON for a program, or else in clap's own way.
pub fn refuse_usage(error: &clap::Error) -> ExitCode {
    let out = Output::new(std::env::args_os().any(|argument| argument == "--json"));
    let is_help = !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand;
    if is_help || !out.json {
        error.exit();
    }
    let text = error.to_string();
    let (message, hint) = text.trim_start_matches("error: ").split_once("\n\n").unwrap_or((&text, ""));
    out.fail(&Failure::usage(message).hint(hint.trim()))
}

/// Ends `work` at Ctrl+C.
async fn cancellable<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::select! {
        biased;
        _ = tokio::signal::ctrl_c() => Err(Failure::cancelled()),
        result = work => result,
    }
}

impl Command {
    async fn run(self, options: &Options, out: &Output) -> Result<()> {
        let profile = options.profile.as_deref();
        let remote = || Remote::chosen(profile);
        match self {
            Self::Login(login) => cancellable(login.run(profile, out)).await,
            Self::Logout => cancellable(login::log_out(profile, out)).await,
            Self::Whoami => cancellable(login::whoami(&remote()?, out)).await,
            Self::Profile(command) => cancellable(command.run(out)).await,
            Self::Webhooks(Webhooks::Events) => cancellable(events::catalogue(&remote()?, out)).await,
            Self::Webhooks(Webhooks::Endpoints(command)) => cancellable(command.run(&remote()?, out)).await,
            Self::Webhooks(Webhooks::Deliveries(command)) => cancellable(command.run(&remote()?, out)).await,
            Self::Events(command) => cancellable(command.run(&remote()?, out)).await,
            Self::Trigger(trigger) => cancellable(trigger.run(&remote()?, out)).await,
            Self::Api(call) => cancellable(call.run(&remote()?, out)).await,
            // These two have their own answers to Ctrl+C.
            Self::Publish(publish) => publish.run(&remote()?, out).await,
            Self::Listen(listen) => listen.run(&remote()?, out).await,
            Self::Completion { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut super::Cli::command(), "steel", &mut script);
                out.line(String::from_utf8_lossy(&script))
            }
        }
    }
}
