//! Makes one attempt: signs a job, posts it and reports what happened.

use std::sync::Arc;
use std::time::Instant;

use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, USER_AGENT};

use super::Context;
use super::client::{Client, Reply};
use crate::domain::attempt::{Attempt, Failure};
use crate::domain::delivery::Job;
use crate::domain::endpoint::Endpoint;
use crate::domain::event::{Origin, Payload};
use crate::domain::id::DeliveryId;
use crate::domain::keyring::Sealed;
use crate::domain::retry;
use crate::domain::signature::Signer;
use crate::domain::time::Timestamp;

const ID: HeaderName = HeaderName::from_static("steel-webhook-id");
const TIMESTAMP: HeaderName = HeaderName::from_static("steel-webhook-timestamp");
const SIGNATURE: HeaderName = HeaderName::from_static("steel-signature");
const TEST: HeaderName = HeaderName::from_static("steel-webhook-test");

/// An endpoint's URL and secrets as they are now. Either may be unusable, and then every attempt records why.
pub struct Courier {
    client: Result<Arc<Client>, Failure>,
    signer: Result<Signer, Failure>,
}

pub struct Outcome {
    pub delivery: DeliveryId,
    pub origin: Origin,
    pub resend: Option<i64>,
    pub attempt: Attempt,
    pub hold_until: Option<Timestamp>,
    pub sent_bytes: usize,
    /// When the last success that was known at the start of this attempt had begun.
    pub success_before: Option<Timestamp>,
}

impl Courier {
    /// Keeps the connections of the `previous` courier if the URL is the same.
    pub fn new(
        context: &Context,
        endpoint: &Endpoint,
        secrets: &[(Sealed, Option<Timestamp>)],
        previous: Option<&Self>,
    ) -> Self {
        let client =
            context.network.guard.policy.check_url(&endpoint.url).map_err(Failure::UrlNotAllowed).map(|target| {
                let reusable =
                    previous.and_then(|courier| courier.client.clone().ok()).filter(|client| client.target == target);
                reusable.unwrap_or_else(|| Arc::new(Client::new(&context.network, target)))
            });
        let opened: Vec<_> =
            secrets.iter().filter_map(|(sealed, until)| Some((context.keyring.open(sealed)?, *until))).collect();
        let has_current = opened.iter().any(|(_, until)| until.is_none());
        Self { client, signer: has_current.then(|| Signer::new(opened)).ok_or(Failure::SecretUnreadable) }
    }

    pub async fn attempt(&self, job: Job, success_before: Option<Timestamp>) -> Outcome {
        let (started_at, clock) = (Timestamp::now(), Instant::now());
        let sent = self.send(&job.payload, started_at).await;
        let duration_ms = u32::try_from(clock.elapsed().as_millis()).unwrap_or(u32::MAX);
        let mut attempt = Attempt {
            started_at,
            duration_ms,
            response_status: None,
            response_body: None,
            failure: None,
            kind: job.kind(),
        };
        let mut hold_until = None;
        match sent {
            Ok(reply) => {
                attempt.failure = reply.failure();
                let Reply { status, retry_after, body } = reply;
                hold_until = retry_after.and_then(|value| retry::hold_until(status, &value, attempt.ended_at()));
                attempt.response_status = Some(status);
                attempt.response_body = Some(body).filter(|body| !body.is_empty());
            }
            Err(failure) => attempt.failure = Some(failure),
        }
        let Job { delivery, payload: Payload { origin, body, .. }, resend } = job;
        Outcome {
            delivery,
            origin,
            resend,
            attempt,
            hold_until: hold_until.filter(|_| !origin.is_test()),
            sent_bytes: body.len(),
            success_before,
        }
    }

    async fn send(&self, payload: &Payload, now: Timestamp) -> Result<Reply, Failure> {
        let client = self.client.as_ref().map_err(Failure::clone)?;
        let signer = self.signer.as_ref().map_err(Failure::clone)?;
        client.post(|| headers(signer, payload, now), &payload.body).await
    }
}

/// All that a receiver gets besides the body.
pub fn headers(signer: &Signer, payload: &Payload, now: Timestamp) -> HeaderMap {
    let text = |text: String| HeaderValue::try_from(text).expect("ids and signatures are plain ASCII");
    let mut headers = HeaderMap::with_capacity(10);
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    headers.insert(USER_AGENT, HeaderValue::from_static("Steel-Webhooks/1.0"));
    headers.insert(ID, text(payload.event.to_string()));
    headers.insert(TIMESTAMP, now.unix_seconds().into());
    headers.insert(SIGNATURE, text(signer.header(now, &payload.body)));
    if payload.origin.is_test() {
        headers.insert(TEST, HeaderValue::from_static("true"));
    }
    headers
}
