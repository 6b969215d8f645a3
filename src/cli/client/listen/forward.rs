//! Passes a listener's events to the developer's own app, as an endpoint would get them.

use std::time::Instant;

use serde::Serialize;
use url::Url;

use crate::cli::client::failure::Result;
use crate::cli::client::remote::tls_for;
use crate::delivery::send::sender;
use crate::domain::deliveries::attempt::Failure;
use crate::domain::deliveries::explain;
use crate::domain::endpoints::address::{AddressPolicy, Target};
use crate::domain::endpoints::signature::Signer;
use crate::domain::events::event::Payload;
use crate::domain::i18n::Language;
use crate::domain::limits;
use crate::domain::time::Timestamp;
use crate::net::client::{Allowance, Client, Network};
use crate::net::guard::{self, Guard};

/// The requests leave from the developer's own machine, so no address is off limits.
fn anywhere() -> AddressPolicy {
    AddressPolicy {
        allowed_networks: ["0.0.0.0/0", "::/0"].map(|all| all.parse().expect("a valid CIDR")).into(),
        allow_http: true,
    }
}

/// `3001`, `3001/x`, `host:3001/x` or a URL.
pub fn target(text: &str) -> std::result::Result<Target, &'static str> {
    let text = text.trim().trim_start_matches(':');
    let refusal = "give 3001, 3001/path, host:3001/path or an http(s) URL with no password";
    let host = text.split('/').next().unwrap_or_default();
    let url = if text.contains("://") {
        text.to_owned()
    } else if host.is_empty() {
        return Err(refusal);
    } else if host.bytes().all(|byte| byte.is_ascii_digit()) {
        format!("http://localhost:{text}")
    } else {
        format!("http://{text}")
    };
    anywhere().check_url(&url).map_err(|_| refusal)
}

/// How the app took an event.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Forwarded {
    pub ok: bool,
    #[serde(flatten)]
    pub outcome: Outcome,
    pub duration_ms: u64,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Outcome {
    Answered { status: u16 },
    Unanswered { error: &'static str, message: String },
}

pub struct Forwarder(Client);

impl Forwarder {
    pub fn new(target: Target) -> Result<Self> {
        let network =
            Network { guard: Guard::new(anywhere(), guard::system_lookup()), tls: tls_for(&target.url)?, proxy: None };
        Ok(Self(Client::new(&network, target)))
    }

    pub fn url(&self) -> &Url {
        &self.0.target.url
    }

    /// The event is signed anew, since it may have waited behind a breakpoint for longer than a signature lasts.
    pub async fn send(&self, signer: &Signer, payload: &Payload) -> Forwarded {
        let headers = || sender::headers(signer, payload, Timestamp::now());
        let started = Instant::now();
        let reply = self.0.post(headers, &payload.body, Allowance::of(limits::ATTEMPT_TIME)).await;
        let duration_ms = started.elapsed().as_millis() as u64;
        match reply {
            Ok(reply) => {
                let outcome = Outcome::Answered { status: reply.status };
                Forwarded { ok: reply.failure().is_none(), outcome, duration_ms }
            }
            Err(failure) => {
                let error = if failure == Failure::Timeout { "timeout" } else { "network_error" };
                let message = explain::failure(&failure).cause.text(Language::English);
                Forwarded { ok: false, outcome: Outcome::Unanswered { error, message }, duration_ms }
            }
        }
    }
}
