//! `steel listen`

mod forward;

use std::convert::Infallible;
use std::time::Duration;

use clap::Args;
use console::style;
use futures_util::StreamExt;
use reqwest::Method;
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;
use sse_stream::SseStream;

use self::forward::{Forwarded, Forwarder, Outcome};
use super::cancellable;
use super::failure::{CONNECTION_LOST, Failure, Result, UNEXPECTED_ANSWER, UNREACHABLE};
use super::output::{self, Output, cell, inert};
use super::remote::Remote;
use crate::api::handlers::listen::{ListenQuery, Ready, Webhook};
use crate::app::Code;
use crate::app::events::listen::HEARTBEAT;
use crate::domain::endpoints::address::Target;
use crate::domain::endpoints::signature::Signer;
use crate::domain::events::event::{Origin, Payload};
use crate::domain::id::EventId;
use crate::domain::secret::Secret;
use crate::domain::time::Timestamp;
use crate::http::Param;

/// A connection can die without a word, as when the laptop sleeps.
const SILENCE: Duration = HEARTBEAT.saturating_mul(3);
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

#[derive(Args)]
#[command(after_help = "Examples:
  steel listen --forward localhost:3001/webhooks/steel
  steel listen --events crm.lead.created,crm.deal.won --print
  steel listen --json | jq -r 'select(.type == \"webhook\") | .eventType'")]
pub struct Listen {
    /// Only these types; prefix.* works too
    #[arg(short, long, value_name = "TYPE,...")]
    events: Vec<String>,
    /// Post each event to your app: 3001, 3001/path, host:3001/path or a URL
    #[arg(short, long, value_name = "WHERE", value_parser = forward::target)]
    forward: Option<Target>,
    /// Show each event's body
    #[arg(short, long)]
    print: bool,
}

/// An event that came, as the JSON output has it.
#[derive(Serialize)]
#[serde(tag = "type", rename = "webhook", rename_all = "camelCase")]
struct Received<'a> {
    id: &'a str,
    event_type: &'a str,
    at: Timestamp,
    verified: bool,
    body: &'a RawValue,
    forward: Option<Forwarded>,
}

/// All that is needed of an event's body.
#[derive(Deserialize)]
struct Envelope {
    #[serde(rename = "type")]
    event_type: String,
}

struct Session<'a> {
    remote: Remote,
    out: &'a Output,
    query: ListenQuery,
    forwarder: Option<Forwarder>,
    print: bool,
    /// Known once the server has answered for the first time.
    secret: Option<Secret>,
    /// The id of the last message, from which a new connection goes on.
    position: Option<String>,
    pause: Duration,
}

impl Listen {
    pub async fn run(self, remote: &Remote, out: &Output) -> Result<()> {
        let mut session = Session {
            remote: remote.giving_up_after(SILENCE)?,
            out,
            query: ListenQuery { events: Param::from_iter([self.events.join(",")]) },
            forwarder: self.forward.map(Forwarder::new).transpose()?,
            print: self.print,
            secret: None,
            position: None,
            pause: FIRST_PAUSE,
        };
        let Err(failure) = cancellable(session.keep_listening()).await;
        if failure.is_cancelled() { Ok(()) } else { Err(failure) }
    }
}

fn garbled(error: impl std::fmt::Display) -> Failure {
    Failure::new(CONNECTION_LOST, format!("The stream broke: {error}."))
}

impl Session<'_> {
    async fn keep_listening(&mut self) -> Result<Infallible> {
        loop {
            let Err(failure) = self.listen().await;
            if failure.api_code() == Some(Code::CursorExpired) {
                self.position = None;
            } else if !self.may_pass(&failure) {
                return Err(failure);
            }
            self.out.remark(format_args!("{} Trying again in {} s.", inert(&failure.message), self.pause.as_secs()));
            tokio::time::sleep(self.pause).await;
            self.pause = LONGEST_PAUSE.min(self.pause * 2);
        }
    }

    /// Whether connecting again may help.
    fn may_pass(&self, failure: &Failure) -> bool {
        // A proxy may answer anything while the server behind it restarts.
        let is_restarting = failure.is(UNEXPECTED_ANSWER) && self.secret.is_some();
        is_restarting || failure.is(UNREACHABLE) || failure.is(CONNECTION_LOST) || failure.is_server_error()
    }

    async fn listen(&mut self) -> Result<Infallible> {
        let mut request = self.remote.request_with_query(Method::GET, &["webhooks", "listen"], &self.query);
        if let Some(position) = &self.position {
            request = request.header("Last-Event-ID", position);
        }
        let response = self.remote.open(request).await?;
        let mut messages = SseStream::new(reqwest::Body::from(response));
        while let Some(message) = messages.next().await {
            let message = message.map_err(garbled)?;
            let data = message.data.unwrap_or_default();
            match message.event.as_deref() {
                Some("ready") => self.ready(serde_json::from_str(&data).map_err(garbled)?)?,
                Some("webhook") => self.webhook(serde_json::from_str(&data).map_err(garbled)?).await?,
                _ => {}
            }
            if message.id.is_some() {
                self.position = message.id;
            }
        }
        Err(Failure::new(CONNECTION_LOST, "The server ended the stream."))
    }

    fn ready(&mut self, Ready { events, secret, .. }: Ready) -> Result<()> {
        self.pause = FIRST_PAUSE;
        if self.secret.as_ref() == Some(&secret) {
            self.out.remark("Connected again.");
            return Ok(());
        }
        self.secret = Some(secret.clone());

        let url = &self.remote.url;
        let forward = self.forwarder.as_ref().map(|forwarder| forwarder.url().as_str());
        if self.out.json {
            let line = json!({ "type": "ready", "url": url, "events": events, "forward": forward, "secret": secret });
            return self.out.stream_line(inert(&line.to_string()));
        }
        let facts = output::facts([
            ("Server", cell(url)),
            ("Events", cell(&events)),
            ("Forward", cell(&forward)),
            ("Secret", cell(&secret)),
        ]);
        self.out.stream_line(format_args!(
            "{facts}\n\nThe secret stays the same: set it as STEEL_WEBHOOK_SECRET in your app. Ctrl+C stops.\n"
        ))
    }

    async fn webhook(&self, webhook: Webhook) -> Result<()> {
        let Some(secret) = &self.secret else { return Ok(()) };
        let at = Timestamp::now();
        let body: &RawValue = serde_json::from_str(&webhook.body).map_err(garbled)?;
        let Envelope { event_type } = serde_json::from_str(body.get()).map_err(garbled)?;

        let signer = Signer::new([(secret.clone(), None)]);
        let signed_at = Timestamp::from_millis(webhook.timestamp.saturating_mul(1_000));
        let verified = signer.header(signed_at, webhook.body.as_bytes()) == webhook.signature;
        let forward = if verified { self.forward(&signer, &webhook).await? } else { None };
        self.report(&Received { id: &webhook.id, event_type: &event_type, at, verified, body, forward })
    }

    /// `None` without `--forward`.
    async fn forward(&self, signer: &Signer, webhook: &Webhook) -> Result<Option<Forwarded>> {
        let Some(forwarder) = &self.forwarder else { return Ok(None) };
        let event = EventId::parse(&webhook.id).ok_or_else(|| garbled("an event has no id"))?;
        let origin = if webhook.test { Origin::Trigger } else { Origin::Published };
        let payload = Payload { event, origin, body: webhook.body.clone().into() };
        Ok(Some(forwarder.send(signer, &payload).await))
    }

    fn report(&self, event: &Received<'_>) -> Result<()> {
        if self.out.json {
            let line = serde_json::to_string(event).map_err(anyhow::Error::from)?;
            return self.out.stream_line(output::compact(&line));
        }
        let clock = style(output::local_time(event.at, "%T")).dim();
        let event_type = style(inert(event.event_type)).bold();
        self.out.stream_line(format_args!("{clock}  {event_type}  {}  {}", inert(event.id), result(event)))?;
        if self.print {
            self.out.stream_line(output::indented(event.body.get()))?;
        }
        Ok(())
    }
}

fn result(event: &Received<'_>) -> String {
    if !event.verified {
        return style("bad signature").red().to_string();
    }
    let Some(forwarded) = &event.forward else { return String::new() };
    let outcome = match &forwarded.outcome {
        Outcome::Answered { status } => style(cell(status)),
        Outcome::Unanswered { message, .. } => style(cell(message)),
    };
    let outcome = if forwarded.ok { outcome.green() } else { outcome.red() };
    format!("→ {outcome} in {} ms", forwarded.duration_ms)
}
