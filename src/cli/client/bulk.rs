//! `steel webhooks endpoints recover` and `replay`.

use std::time::Duration;

use clap::Args;
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use reqwest::Method;
use serde_json::{Value, json};

use super::failure::Result;
use super::input::moment;
use super::output::{self, Output};
use super::remote::Remote;

#[derive(Args)]
pub struct Bulk {
    /// The endpoint's id
    id: String,
    /// A time with its zone, or how long ago, such as 3d
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<String>,
    /// Likewise, for the end of the period
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    until: Option<String>,
    /// Only count
    #[arg(long)]
    dry_run: bool,
    /// On a terminal, do not ask first
    #[arg(short, long)]
    yes: bool,
}

impl Bulk {
    pub async fn run(self, action: &str, types: Option<Vec<&str>>, remote: &Remote, out: &Output) -> Result<()> {
        let ask = async |dry_run: bool| {
            let mut body = json!({ "since": self.since, "until": self.until, "dryRun": dry_run });
            types.iter().for_each(|types| body["types"] = json!(types));
            remote.send(Method::POST, &["webhooks", "endpoints", &self.id, action], body).await
        };
        let count = |answer: &Value| HumanCount(answer["queued"].as_u64().unwrap_or(0));
        if self.dry_run {
            return out.show(&ask(true).await?, |answer| format!("Would send: {}.", count(answer)));
        }
        if out.can_ask() && !self.yes {
            let would_send = count(&output::value(&ask(true).await?));
            if would_send.0 == 0 {
                return out.line("There is nothing to send.");
            }
            out.confirm(&format!("Events to send: {would_send}. Go ahead?")).await?;
        }
        out.show(&ask(false).await?, |answer| format!("Queued: {}.", count(answer)))?;
        if out.json { Ok(()) } else { self.follow(remote, out).await }
    }

    async fn follow(&self, remote: &Remote, out: &Output) -> Result<()> {
        let under_way = async || {
            let answer = remote.get(&["webhooks", "endpoints", &self.id, "bulk-sends"], &[]).await?;
            Result::Ok(output::items(&output::value(&answer)["items"]).cloned().collect::<Vec<_>>())
        };
        let own = under_way().await?.pop().unwrap_or_default();
        if let Some(send) = own["id"].as_str() {
            out.remark(format_args!(
                "It goes on if you leave. To stop it: steel webhooks endpoints cancel {} --send {}",
                output::inert(&self.id),
                output::inert(send)
            ));
        }
        let bar = ProgressBar::no_length().with_style(
            ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len}, {eta} left").expect("a valid template"),
        );
        while let Some(send) = under_way().await?.into_iter().find(|send| send["id"] == own["id"]) {
            bar.set_length(send["total"].as_u64().unwrap_or(0));
            bar.set_position(send["queued"].as_u64().unwrap_or(0));
            tokio::time::sleep(Duration::from_millis(300)).await;
        }
        bar.finish_and_clear();
        out.line("Done. `steel webhooks deliveries list` shows how each one went.")
    }
}
