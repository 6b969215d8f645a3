//! `steel webhooks deliveries`

use clap::{Args, Subcommand};
use console::style;
use reqwest::Method;
use serde_json::value::RawValue;

use super::answer::Answer;
use super::failure::{Failure, Result};
use super::input;
use super::output::{self, Output, cell, inert};
use super::remote::Remote;
use crate::api::NoFields;
use crate::api::handlers::deliveries::{DeliveryView, DeliveryWithLog, NumberedAttempt};
use crate::app::page::Page;
use crate::domain::deliveries::delivery::Status;
use crate::domain::deliveries::{attempt, explain};
use crate::domain::i18n::Language;
use crate::domain::limits;
use crate::http::{DeliveryQuery, PageQuery, Param};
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
    #[arg(long = "type", value_name = "TYPE")]
    event_type: Option<String>,
    /// A time with its zone, a date for that whole day, or how long ago, such as 3d
    #[arg(long, value_name = "WHEN", value_parser = input::since)]
    since: Option<String>,
    #[arg(long, value_name = "WHEN", value_parser = input::until)]
    until: Option<String>,
    /// How many a page has, up to 100 [default: 25]
    #[arg(long)]
    limit: Option<String>,
    /// Where the last page ended
    #[arg(long)]
    cursor: Option<String>,
    /// Go through every page
    #[arg(long)]
    all: bool,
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

fn table(deliveries: &[DeliveryView]) -> String {
    if deliveries.is_empty() {
        return "No deliveries match.".to_owned();
    }
    output::table(["ID", "CREATED", "STATUS", "TYPE", "ENDPOINT", "TRIES", "RESULT"], deliveries.iter().map(row))
}

fn one_page(page: &Page<DeliveryView>) -> String {
    let table = table(&page.items);
    match &page.next_cursor {
        Some(cursor) => format!("{table}\n\nThere are more: add --cursor {} or --all.", inert(cursor)),
        None => table,
    }
}

fn resent(delivery: &DeliveryView) -> String {
    format!("It will be sent again now. To see how it went: steel webhooks deliveries show {}", delivery.id)
}

impl Command {
    pub async fn run(self, remote: &Remote, out: &Output) -> Result<()> {
        match self {
            Self::List(list) if list.all && out.json => list.all_as_json(remote, out).await,
            Self::List(list) if list.all => list.all_as_tables(remote, out).await,
            Self::List(list) => out.show(&list.page(remote).await?, one_page),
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
    async fn page(&self, remote: &Remote) -> Result<Answer<Page<DeliveryView>>> {
        let param = |flag: &Option<String>| Param::from_iter(flag.clone());
        let mut limit = self.limit.clone();
        if self.all && limit.is_none() {
            limit = Some(limits::PAGE_ITEMS.end().to_string());
        }
        let query = DeliveryQuery {
            endpoint_id: param(&self.endpoint),
            status: param(&self.status),
            event_id: param(&self.event),
            event_type: param(&self.event_type),
            since: param(&self.since),
            until: param(&self.until),
            page: PageQuery { cursor: param(&self.cursor), limit: param(&limit) },
        };
        remote.answer(remote.request_with_query(Method::GET, &["webhooks", "deliveries"], &query)).await
    }

    /// Prints each page as it comes, under one heading.
    async fn all_as_tables(mut self, remote: &Remote, out: &Output) -> Result<()> {
        let mut page = self.page(remote).await?.read()?;
        out.stream_line(table(&page.items))?;
        while page.next_cursor.is_some() {
            self.cursor = page.next_cursor;
            page = self.page(remote).await?.read()?;
            out.stream_line(output::columns(page.items.iter().map(row)))?;
        }
        Ok(())
    }

    /// Prints each page as it comes, so that together they make up one page that holds everything.
    async fn all_as_json(mut self, remote: &Remote, out: &Output) -> Result<()> {
        let mut text = r#"{"items":["#.to_owned();
        let mut separator = "";
        loop {
            let page: Page<Box<RawValue>> = self.page(remote).await?.read_as()?;
            for delivery in page.items {
                text += separator;
                text += &output::compact(delivery.get());
                separator = ",";
            }
            out.stream(&text)?;
            text.clear();
            if page.next_cursor.is_none() {
                return out.line(r#"],"nextCursor":null}"#);
            }
            self.cursor = page.next_cursor;
        }
    }
}
