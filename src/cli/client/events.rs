//! `steel publish`, `steel trigger` and `steel webhooks events`.

use std::path::PathBuf;

use clap::Args;

use super::failure::Result;
use super::input::json_argument;
use super::output::{self, Output, cell};
use super::remote::Remote;
use super::{cancellable, publish_file};
use crate::api::handlers::catalogue::SummaryView;
use crate::app::events::publish::{EventName, NewEvent, Receipt};
use crate::app::events::trigger::{self, Triggered};
use crate::domain::json::Verbatim;

#[derive(Args)]
#[command(after_help = "Examples:
  steel publish order.paid --data '{\"order\": 4812}' --idempotency-key order-4812-paid
  steel publish order.paid --data @order.json
  steel publish --file events.jsonl")]
pub struct Publish {
    #[arg(value_name = "TYPE", required_unless_present = "file")]
    event_type: Option<String>,
    /// A JSON object, @FILE, or @- for standard input
    #[arg(short, long, default_value = "{}")]
    data: String,
    /// Publishing again with the same key makes no second event
    #[arg(long, value_name = "KEY")]
    idempotency_key: Option<String>,
    /// JSON Lines or one JSON array of {type, data, idempotencyKey}; - is standard input
    #[arg(long, conflicts_with_all = ["event_type", "data", "idempotency_key"])]
    file: Option<PathBuf>,
    /// Leave out the file's first N events, to go on after an error
    #[arg(long, value_name = "N", conflicts_with = "event_type")]
    skip: Option<u64>,
}

#[derive(Args)]
#[command(after_help = "Examples:\n  steel trigger crm.lead.created\n  steel trigger crm.deal.won --endpoint ep_…")]
pub struct Trigger {
    #[arg(value_name = "TYPE")]
    event_type: String,
    /// Also deliver it to this endpoint
    #[arg(long, value_name = "ID")]
    endpoint: Option<String>,
}

fn name(event: &EventName) -> String {
    format!("{} {}", event.event_type, event.id)
}

fn published(receipt: &Receipt) -> String {
    let name = name(&receipt.event);
    if receipt.duplicate {
        return format!("Already published as {name}.");
    }
    match receipt.deliveries {
        0 => format!("Published {name}. No endpoint gets it: none subscribes to it, or their filters kept it out."),
        1 => format!("Published {name}, for 1 endpoint."),
        count => format!("Published {name}, for {count} endpoints."),
    }
}

impl Publish {
    pub async fn run(self, remote: &Remote, out: &Output) -> Result<()> {
        match &self.file {
            Some(path) => publish_file::run(remote, out, path, self.skip.unwrap_or(0)).await,
            None => cancellable(self.one(remote, out)).await,
        }
    }

    async fn one(self, remote: &Remote, out: &Output) -> Result<()> {
        let data = json_argument(self.data).await?;
        let event = NewEvent {
            event_type: self.event_type.expect("the type is required without --file"),
            data: Verbatim(data.get()),
            idempotency_key: self.idempotency_key,
        };
        out.show(&remote.post(&["events"], &event).await?, published)
    }
}

impl Trigger {
    pub async fn run(self, remote: &Remote, out: &Output) -> Result<()> {
        let whom = if self.endpoint.is_some() { "listeners and the endpoint" } else { "listeners" };
        let asked = trigger::Trigger { event_type: self.event_type, endpoint_id: self.endpoint };
        let answer = remote.post::<Triggered>(&["webhooks", "trigger"], &asked).await?;
        out.show(&answer, |triggered| format!("Sent {} to {whom}.", name(&triggered.event)))
    }
}

pub async fn catalogue(remote: &Remote, out: &Output) -> Result<()> {
    let answer = remote.get::<Vec<SummaryView>>(&["webhooks", "events"]).await?;
    out.show(&answer, |types| {
        let rows = types.iter().map(|entry| [cell(&entry.name), cell(&entry.module), cell(&entry.description)]);
        output::table(["TYPE", "MODULE", "DESCRIPTION"], rows)
    })
}
