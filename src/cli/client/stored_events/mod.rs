//! `steel events`

mod erase;
mod search;
mod send;

use std::time::Duration;

use clap::Subcommand;

use super::failure::Result;
use super::output::Output;
use super::remote::Remote;

/// The server may have to read the whole log before it can answer.
const SILENCE: Duration = Duration::from_secs(3_600);

#[derive(Subcommand)]
pub enum Command {
    /// Find events by words in their data, or by an id, newest first
    #[command(after_help = "Examples:\n  steel events search pedido 4812\n  steel events search joao --since 7d --all")]
    Search(search::Search),
    /// Send one event to an endpoint that never had it, whatever its subscriptions and filter say
    #[command(after_help = "Example:\n  steel events send evt_… --endpoint ep_…")]
    Send(send::SendOne),
    /// Erase the data of every event that has an exact text, such as a CPF or an e-mail address
    #[command(after_help = "Examples:
  steel events erase ana@example.com --dry-run
  steel events erase 123.456.789-09")]
    Erase(erase::Erase),
}

impl Command {
    pub async fn run(self, remote: &Remote, out: &Output) -> Result<()> {
        let remote = &remote.giving_up_after(SILENCE)?;
        match self {
            Self::Search(search) => search.run(remote, out).await,
            Self::Send(send) => send.run(remote, out).await,
            Self::Erase(erase) => erase.run(remote, out).await,
        }
    }
}
