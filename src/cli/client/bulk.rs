//! `steel webhooks endpoints recover` and `replay`.

use std::time::Duration;

use clap::Args;
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use serde::Serialize;

use super::failure::Result;
use super::input;
use super::output::{Output, inert};
use super::remote::Remote;
use crate::api::handlers::bulk::BulkSendView;
use crate::app::deliveries::bulk::{Queued, Recover, Replay};
use crate::app::page::Page;
use crate::domain::text;

const POLL_PAUSE: Duration = Duration::from_millis(300);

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
    /// On a terminal, do not ask first
    #[arg(short, long)]
    yes: bool,
}

fn count(answer: &Queued) -> HumanCount {
    HumanCount(answer.queued.unsigned_abs())
}

impl Bulk {
    pub async fn recover(&self, remote: &Remote, out: &Output) -> Result<()> {
        let request =
            |dry_run, counted| Recover { since: self.since.clone(), until: self.until.clone(), dry_run, counted };
        self.run("recover", request, remote, out).await
    }

    pub async fn replay(&self, types: Option<&str>, remote: &Remote, out: &Output) -> Result<()> {
        let request = |dry_run, counted| Replay {
            since: self.since.clone().expect("replay requires --since"),
            until: self.until.clone(),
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
            return out.show(&dry_run().await?, |answer| format!("Would send: {}.", count(answer)));
        }
        let mut counted = None;
        if out.can_ask() && !self.yes {
            let would_send = dry_run().await?.read()?;
            if would_send.queued == 0 {
                return out.line("There is nothing to send.");
            }
            out.confirm(&format!("Events to send: {}. Go ahead?", count(&would_send))).await?;
            counted = would_send.counted;
        }
        let answer = remote.post(&path, &request(false, counted)).await?;
        out.show(&answer, |answer| format!("Queued: {}.", count(answer)))?;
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
