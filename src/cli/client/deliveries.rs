//! `steel webhooks deliveries`

use clap::{Args, Subcommand};
use console::style;
use reqwest::Method;

use super::failure::{Failure, Result};
use super::input::TypeAndPeriod;
use super::output::{self, Output, cell};
use super::paging::{Paging, Table};
use super::remote::Remote;
use crate::api::NoFields;
use crate::api::handlers::deliveries::{DeliveryView, DeliveryWithLog, NumberedAttempt};
use crate::domain::deliveries::delivery::Status;
use crate::domain::deliveries::{attempt, explain};
use crate::domain::i18n::Language;
use crate::http::{DeliveryQuery, Param};
use crate::msg;

#[derive(Subcommand)]
pub enum Command {
    /// List deliveries, newest first
    #[command(after_help = "Example:\n  steel webhooks deliveries list --endpoint ep_… --status failed --all")]
    List(List),
    /// Show a delivery with its attempts and body
    Show { id: String },
    /// Ask for one more attempt
    Retry { id: String },
    /// Give a delivery up, so that no recovery sends it
    Discard { id: String },
}

#[derive(Args)]
pub struct List {
    #[arg(long, value_name = "ID")]
    endpoint: Option<String>,
    /// pending, succeeded, retrying, failed or skipped
    #[arg(long, value_name = "STATUS,...")]
    status: Option<String>,
    #[arg(long, value_name = "ID")]
    event: Option<String>,
    #[command(flatten)]
    narrowing: TypeAndPeriod,
    #[command(flatten)]
    paging: Paging,
}

fn status(status: Status) -> String {
    let word = style(status.name());
    let coloured = match status {
        Status::Succeeded => word.green(),
        Status::Failed => word.red(),
        Status::Retrying => word.yellow(),
        _ => word.dim(),
    };
    coloured.to_string()
}

/// How an attempt ended.
fn result(error: Option<String>, response_status: Option<u16>, duration_ms: Option<u32>) -> String {
    match (error, response_status) {
        (None, Some(status)) => format!("HTTP {status} in {} ms", cell(&duration_ms)),
        (error, _) => cell(&error),
    }
}

fn last_result(delivery: &DeliveryView) -> String {
    result(delivery.error.clone(), delivery.response_status, delivery.duration_ms)
}

fn outcome(delivery: &DeliveryView) -> String {
    format!("{}  {}", status(delivery.status), last_result(delivery))
}

/// For a ping that the endpoint's template could not render.
fn default_body_note(delivery: &DeliveryView) -> Option<String> {
    let cause = delivery.template_error.as_ref()?;
    Some(msg!("ping-default-body", error = cell(cause)).text(Language::English))
}

pub fn test_outcome(delivery: &DeliveryView) -> String {
    match default_body_note(delivery) {
        Some(note) => format!("{}\n{note}", outcome(delivery)),
        None => outcome(delivery),
    }
}

/// The cause and the remedy, as the pages give them.
fn explanation(delivery: &DeliveryView) -> Option<(String, String)> {
    let failure = attempt::Failure::parse(delivery.error.as_deref()?)?;
    let why = explain::failure(&failure);
    Some((format!("{}.", why.cause.text(Language::English)), why.remedy.text(Language::English)))
}

pub fn require_delivered(delivery: &DeliveryView) -> Result<()> {
    if delivery.status == Status::Succeeded {
        return Ok(());
    }
    match explanation(delivery) {
        Some((cause, remedy)) => Err(Failure::new("NOT_DELIVERED", cause).hint(remedy)),
        None => Err(Failure::new("NOT_DELIVERED", cell(&delivery.error))),
    }
}

fn attempt_row(NumberedAttempt { number, attempt }: &NumberedAttempt) -> [String; 4] {
    let error = attempt.failure.as_ref().map(ToString::to_string);
    [
        cell(number),
        output::time(Some(attempt.started_at)),
        result(error, attempt.response_status, Some(attempt.duration_ms)),
        cell(&attempt.response_body),
    ]
}

fn details(DeliveryWithLog { delivery, attempt_log }: &DeliveryWithLog) -> String {
    let mut facts = vec![
        ("Id", cell(&delivery.id)),
        ("Status", outcome(delivery)),
        ("Event", format!("{} {}", delivery.event_type, delivery.event_id)),
        ("Endpoint", cell(&delivery.endpoint_id)),
        ("Next attempt", output::time(delivery.next_attempt_at)),
    ];
    if let Some((cause, remedy)) = explanation(delivery) {
        facts.push(("Why", format!("{cause} {remedy}")));
    }
    if let Some(note) = default_body_note(delivery) {
        facts.push(("Note", note));
    }
    let attempts = output::table(["#", "WHEN", "RESULT", "REPLY"], attempt_log.iter().map(attempt_row));
    format!("{}\n\n{attempts}\n\n{}", output::facts(facts), output::indented(&delivery.request_body))
}

fn row(delivery: &DeliveryView) -> [String; 7] {
    [
        cell(&delivery.id),
        output::time(Some(delivery.created_at)),
        status(delivery.status),
        cell(&delivery.event_type),
        cell(&delivery.endpoint_id),
        cell(&delivery.attempts),
        last_result(delivery),
    ]
}

fn resent(delivery: &DeliveryView) -> String {
    format!("It will be sent again now. To see how it went: steel webhooks deliveries show {}", delivery.id)
}

impl Command {
    pub async fn run(self, remote: &Remote, out: &Output) -> Result<()> {
        match self {
            Self::List(list) => list.run(remote, out).await,
            Self::Show { id } => out.show(&remote.get(&["webhooks", "deliveries", &id]).await?, details),
            Self::Discard { id } => {
                let answer = remote.post(&["webhooks", "deliveries", &id, "discard"], &NoFields {}).await?;
                out.show(&answer, outcome)
            }
            Self::Retry { id } => {
                let answer = remote.post(&["webhooks", "deliveries", &id, "retry"], &NoFields {}).await?;
                out.show(&answer, resent)
            }
        }
    }
}

impl List {
    async fn run(&self, remote: &Remote, out: &Output) -> Result<()> {
        let param = |flag: &Option<String>| Param::from_iter(flag.clone());
        let fetch = async |page| {
            let query = DeliveryQuery {
                endpoint_id: param(&self.endpoint),
                status: param(&self.status),
                event_id: param(&self.event),
                event_type: param(&self.narrowing.event_type),
                since: param(&self.narrowing.since),
                until: param(&self.narrowing.until),
                page,
            };
            remote.answer(remote.request_with_query(Method::GET, &["webhooks", "deliveries"], &query)).await
        };
        let heading = ["ID", "CREATED", "STATUS", "TYPE", "ENDPOINT", "TRIES", "RESULT"];
        self.paging.print(fetch, &Table { heading, row: &row, when_empty: "No deliveries match." }, out).await
    }
}
