//! `steel webhooks endpoints recover` and `replay`.

use std::time::Duration;

use clap::Args;
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use serde::Serialize;

use super::failure::{Failure, Result};
use super::input;
use super::output::{Output, inert};
use super::remote::Remote;
use crate::api::handlers::bulk::BulkSendView;
use crate::app::deliveries::bulk::{Queued, Recover, Replay};
use crate::app::page::Page;
use crate::domain::deliveries::bulk::Count;
use crate::domain::text;

const POLL_PAUSE: Duration = Duration::from_millis(300);
const REPEAT: &str = "The same send is running or has just ended, so asking for it now queues nothing.";

#[derive(Args)]
pub struct Bulk {
    /// The endpoint's id
    id: String,
    /// A time with its zone, a date for that whole day, or how long ago, such as 3d
    #[arg(long, value_name = "WHEN", value_parser = input::since)]
    since: Option<String>,
    /// Likewise, for the end of the period
    #[arg(long, value_name = "WHEN", value_parser = input::until)]
    until: Option<String>,
    /// Only count
    #[arg(long)]
    dry_run: bool,
    /// Send exactly what this dry run counted. It knows its period, but a replay needs the same --types again
    #[arg(long, value_name = "COUNT", value_parser = parse_count, conflicts_with = "dry_run")]
    counted: Option<Count>,
    /// On a terminal, do not ask first
    #[arg(short, long)]
    yes: bool,
}

fn count(answer: &Queued) -> HumanCount {
    HumanCount(answer.queued.unsigned_abs())
}

fn parse_count(text: &str) -> std::result::Result<Count, &'static str> {
    Count::parse(text).map_err(|_| "give the `counted` of a dry run")
}

fn would_send(answer: &Queued) -> String {
    let total = format!("Would send: {}.", count(answer));
    match &answer.counted {
        _ if answer.repeat => format!("{total} {REPEAT}"),
        Some(counted) if answer.queued > 0 => {
            format!("{total} To send exactly those, replace --dry-run and the period with --counted {counted}")
        }
        _ => total,
    }
}

impl Bulk {
    /// A count brings its own period, since `3d` means another moment by the time that it is sent.
    fn since(&self) -> Option<String> {
        self.since.clone().or_else(|| Some(self.counted?.period.since?.to_string()))
    }

    fn until(&self) -> Option<String> {
        self.until.clone().or_else(|| Some(self.counted?.period.until?.to_string()))
    }

    pub async fn recover(&self, remote: &Remote, out: &Output) -> Result<()> {
        let request = |dry_run, counted| Recover { since: self.since(), until: self.until(), dry_run, counted };
        self.run("recover", request, remote, out).await
    }

    pub async fn replay(&self, types: Option<&str>, remote: &Remote, out: &Output) -> Result<()> {
        let since = self.since().ok_or_else(|| Failure::usage("That is not the count of a replay."))?;
        let request = |dry_run, counted| Replay {
            since: since.clone(),
            until: self.until(),
            types: types.map(|types| text::words(types).map(str::to_owned).collect()),
            dry_run,
            counted,
        };
        self.run("replay", request, remote, out).await
    }

    /// `request` makes the body, given whether it is for a dry run, and the count that was agreed to.
    async fn run<R: Serialize>(
        &self,
        action: &str,
        request: impl Fn(bool, Option<String>) -> R,
        remote: &Remote,
        out: &Output,
    ) -> Result<()> {
        let path = ["webhooks", "endpoints", &self.id, action];
        let dry_run = async || remote.post::<Queued>(&path, &request(true, None)).await;
        if self.dry_run {
            return out.show(&dry_run().await?, would_send);
        }
        let mut counted = self.counted.map(|count| count.to_string());
        if counted.is_none() && out.can_ask() && !self.yes {
            let offer = dry_run().await?.read()?;
            if offer.repeat {
                return out.line(REPEAT);
            }
            if offer.queued == 0 {
                return out.line("There is nothing to send.");
            }
            out.confirm(&format!("Events to send: {}. Go ahead?", count(&offer))).await?;
            counted = offer.counted;
        }
        let answer = remote.post::<Queued>(&path, &request(false, counted)).await?;
        out.show(
            &answer,
            |answer| if answer.repeat { REPEAT.to_owned() } else { format!("Queued: {}.", count(answer)) },
        )?;
        if out.json {
            return Ok(());
        }
        self.follow(remote, out).await?;
        out.line("Done. `steel webhooks deliveries list` shows how each one went.")
    }

    /// Shows the progress of the newest send, which is the one just asked for, until it is over.
    async fn follow(&self, remote: &Remote, out: &Output) -> Result<()> {
        let Some(own) = self.under_way(remote).await?.pop() else { return Ok(()) };
        out.remark(format_args!(
            "It goes on if you leave. To stop it: steel webhooks endpoints cancel {} --send {}",
            inert(&self.id),
            own.id
        ));
        let look = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len}, {eta} left");
        let bar = ProgressBar::no_length().with_style(look.expect("a valid template"));
        while let Some(send) = self.under_way(remote).await?.into_iter().find(|send| send.id == own.id) {
            bar.set_length(send.total.unsigned_abs());
            bar.set_position(send.queued.unsigned_abs());
            tokio::time::sleep(POLL_PAUSE).await;
        }
        bar.finish_and_clear();
        Ok(())
    }

    async fn under_way(&self, remote: &Remote) -> Result<Vec<BulkSendView>> {
        let answer = remote.get::<Page<BulkSendView>>(&["webhooks", "endpoints", &self.id, "bulk-sends"]).await?;
        Ok(answer.read()?.items)
    }
}
