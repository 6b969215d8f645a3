//! `steel listen`

mod forward;

use std::convert::Infallible;
use std::time::Duration;

use clap::Args;
use console::style;
use futures_util::StreamExt;
use jiff::tz::TimeZone;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use sse_stream::SseStream;

use self::forward::Forwarder;
use super::cancellable;
use super::failure::{Failure, Result};
use super::output::{self, Output, cell, inert};
use super::remote::Remote;
use crate::api::handlers::listen::Webhook;
use crate::app::events::listen::HEARTBEAT;
use crate::domain::endpoints::address::Target;
use crate::domain::endpoints::signature::Signer;
use crate::domain::events::event::{Origin, Payload};
use crate::domain::id::EventId;
use crate::domain::secret::Secret;
use crate::domain::time::Timestamp;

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

struct Session<'a> {
    remote: Remote,
    out: &'a Output,
    events: String,
    forwarder: Option<Forwarder>,
    print: bool,
    /// Known once the server has answered for the first time.
    secret: Option<Secret>,
    position: Option<String>,
    pause: Duration,
}

impl Listen {
    pub async fn run(self, remote: &Remote, out: &Output) -> Result<()> {
        let mut session = Session {
            remote: remote.impatient(SILENCE)?,
            out,
            events: self.events.join(","),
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
    Failure::new("CONNECTION_LOST", format!("The stream broke: {error}."))
}

impl Session<'_> {
    async fn keep_listening(&mut self) -> Result<Infallible> {
        loop {
            let Err(failure) = self.listen().await;
            match &*failure.code {
                "CURSOR_EXPIRED" => self.position = None,
                "UNREACHABLE" | "CONNECTION_LOST" => {}
                _ if failure.status >= Some(500) => {}
                // A proxy may answer anything while the server behind it restarts.
                "UNEXPECTED_ANSWER" if self.secret.is_some() => {}
                _ => return Err(failure),
            }
            self.out.remark(format_args!("{} Trying again in {} s.", inert(&failure.message), self.pause.as_secs()));
            tokio::time::sleep(self.pause).await;
            self.pause = LONGEST_PAUSE.min(self.pause * 2);
        }
    }

    async fn listen(&mut self) -> Result<Infallible> {
        let request = self.remote.request(Method::GET, &["webhooks", "listen"], &[("events", Some(&self.events))]);
        let request = self.position.iter().fold(request, |request, position| request.header("Last-Event-ID", position));
        let mut messages = SseStream::new(reqwest::Body::from(self.remote.open(request).await?));
        while let Some(message) = messages.next().await.transpose().map_err(garbled)? {
            let data = message.data.unwrap_or_default();
            match (message.event.as_deref(), self.secret.clone()) {
                (Some("ready"), _) => self.ready(&serde_json::from_str(&data).map_err(garbled)?)?,
                (Some("webhook"), Some(secret)) => {
                    self.webhook(secret, serde_json::from_str(&data).map_err(garbled)?).await?
                }
                _ => {}
            }
            self.position = message.id.or(self.position.take());
        }
        Err(Failure::new("CONNECTION_LOST", "The server ended the stream."))
    }

    fn ready(&mut self, ready: &Value) -> Result<()> {
        let secret = ready["secret"].as_str().map(Secret::new);
        self.pause = FIRST_PAUSE;
        if std::mem::replace(&mut self.secret, secret.clone()) == secret {
            self.out.remark("Connected again.");
            return Ok(());
        }
        let forward = self.forwarder.as_ref().map(|forwarder| forwarder.url().as_str());
        let line = json!({ "type": "ready", "url": self.remote.url, "events": ready["events"], "forward": forward, "secret": secret });
        if self.out.json {
            return self.out.stream_line(inert(&line.to_string()));
        }
        let facts = [("Server", "url"), ("Events", "events"), ("Forward", "forward"), ("Secret", "secret")];
        let facts = output::facts(facts.map(|(label, name)| (label, cell(&line[name]))));
        self.out.stream_line(format_args!(
            "{facts}\n\nThe secret stays the same: set it as STEEL_WEBHOOK_SECRET in your app. Ctrl+C stops.\n"
        ))
    }

    async fn webhook(&self, secret: Secret, webhook: Webhook) -> Result<()> {
        #[derive(Deserialize)]
        struct Envelope {
            r#type: String,
        }
        let Webhook { id, timestamp, signature, body, test } = webhook;
        let Envelope { r#type: event_type } = serde_json::from_str(&body).map_err(garbled)?;
        let (signer, at) = (Signer::new([(secret, None)]), Timestamp::now());
        let verified =
            signer.header(Timestamp::from_millis(timestamp.saturating_mul(1_000)), body.as_bytes()) == signature;

        let mut forward = Value::Null;
        if let Some(forwarder) = self.forwarder.as_ref().filter(|_| verified) {
            let event = EventId::parse(&id).ok_or_else(|| garbled("an event has no id"))?;
            let origin = if test { Origin::Trigger } else { Origin::Published };
            forward = forwarder.send(&signer, &Payload { event, origin, body: body.clone().into() }).await;
        }
        if self.out.json {
            let (id, event_type) = (json!(id), json!(event_type));
            return self.out.stream_line(output::compact(&format!(
                r#"{{"type":"webhook","id":{id},"eventType":{event_type},"at":"{at}","verified":{verified},"body":{body},"forward":{forward}}}"#
            )));
        }
        let clock = jiff::Timestamp::from(at).to_zoned_datetime(TimeZone::system()).strftime("%T").to_string();
        let result = if verified { forward_result(&forward) } else { style("bad signature").red().to_string() };
        self.out.stream_line(format_args!(
            "{}  {}  {}  {result}",
            style(clock).dim(),
            style(inert(&event_type)).bold(),
            inert(&id)
        ))?;
        if self.print { self.out.stream_line(output::indented(&body)) } else { Ok(()) }
    }
}

fn forward_result(forward: &Value) -> String {
    if forward.is_null() {
        return String::new();
    }
    let result = style(cell(forward.get("status").unwrap_or(&forward["message"])));
    format!("→ {} in {} ms", if forward["ok"] == true { result.green() } else { result.red() }, forward["durationMs"])
}
