//! Access tokens by OAuth2's client credentials grant (RFC 6749, section 4.4).

use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue};
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout_at};
use url::form_urlencoded;

use crate::domain::deliveries::attempt::{Failure, NetworkCause};
use crate::domain::endpoints::credentials::Mask;
use crate::domain::endpoints::options::OAuth2Client;
use crate::domain::secret::Secret;
use crate::domain::text;
use crate::domain::time::{DAY, HOUR, Timestamp};
use crate::net::client::{Allowance, Client, Reply};

const REPLY_BYTES: usize = 32 * 1024;

pub struct Token {
    pub header: HeaderValue,
    pub secret: Secret,
    pub fetched_at: Instant,
    renew_at: Timestamp,
}

/// It outlives a lane's connections, so that a quiet endpoint does not fetch a token for every event.
pub struct Tokens {
    pub client: OAuth2Client,
    pub secret: Secret,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    token: Option<Arc<Token>>,
    /// How the last fetch failed, and when. Those who were waiting for it get the same failure.
    failure: Option<(Failure, Instant)>,
    secret_in_body: bool,
}

fn failed(cause: impl ToString) -> Failure {
    Failure::Network(NetworkCause::OAuth2, text::excerpt(&cause.to_string()))
}

impl Tokens {
    pub fn new(client: OAuth2Client, secret: Secret) -> Self {
        Self { client, secret, state: Mutex::default() }
    }

    /// One fetch serves all who wait. A token that was `refused` is not handed out again.
    pub async fn get(
        &self,
        server: &Client,
        refused: Option<&Arc<Token>>,
        deadline: Instant,
    ) -> Result<Arc<Token>, Failure> {
        let asked_at = Instant::now();
        let mut state = timeout_at(deadline, self.state.lock()).await.map_err(|_| failed(Failure::Timeout))?;
        if let Some(token) = &state.token {
            let was_refused = refused.is_some_and(|refused| Arc::ptr_eq(refused, token));
            if !was_refused && token.renew_at > Timestamp::steady() {
                return Ok(token.clone());
            }
        }
        if let Some((failure, failed_at)) = &state.failure
            && *failed_at > asked_at
        {
            return Err(failure.clone());
        }
        let fetched = self.fetch(server, &mut state.secret_in_body, deadline).await.map(Arc::new);
        state.token = fetched.as_ref().ok().cloned();
        state.failure = fetched.as_ref().err().map(|failure| (failure.clone(), Instant::now()));
        fetched
    }

    /// Servers must take the secret as HTTP Basic, but many take it only in the body. The way that works is remembered.
    async fn fetch(&self, server: &Client, secret_in_body: &mut bool, deadline: Instant) -> Result<Token, Failure> {
        let mut reply = self.ask(server, *secret_in_body, deadline).await?;
        if matches!(reply.status, 400 | 401 | 403) {
            reply = self.ask(server, !*secret_in_body, deadline).await?;
            if reply.failure().is_none() {
                *secret_in_body = !*secret_in_body;
            }
        }
        let answer: Value = serde_json::from_str(&reply.body).unwrap_or_default();
        if let Some(failure) = reply.failure() {
            let error = answer["error"].as_str().unwrap_or_default();
            let error = Mask::default().with(self.secret.expose()).apply(error.to_owned());
            return Err(failed(format!("{failure} {error}").trim_end()));
        }
        let secret = answer["access_token"]
            .as_str()
            .filter(|token| !token.is_empty())
            .ok_or_else(|| failed("the answer has no access_token"))?;
        let header = HeaderValue::try_from(format!("Bearer {secret}"))
            .map_err(|_| failed("the access_token is not plain text"))?;
        let seconds = answer["expires_in"].as_u64().or_else(|| answer["expires_in"].as_str()?.parse().ok());
        let lifetime = seconds.map_or(HOUR, Duration::from_secs).min(DAY);
        // Renewed a little early, so that it does not run out on its way to the receiver.
        let margin = (lifetime / 10).min(Duration::from_secs(30));
        let renew_at = Timestamp::steady() + (lifetime - margin);
        Ok(Token { header, secret: Secret::new(secret), fetched_at: Instant::now(), renew_at })
    }

    async fn ask(&self, server: &Client, secret_in_body: bool, deadline: Instant) -> Result<Reply, Failure> {
        let mut headers = HeaderMap::new();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded"));
        headers.insert(ACCEPT, HeaderValue::from_static("application/json"));
        if !secret_in_body {
            headers.insert(AUTHORIZATION, self.basic_authorization());
        }
        let form = self.form(secret_in_body).into();
        match server.post(|| headers.clone(), &form, Allowance { deadline, reply_bytes: REPLY_BYTES }).await {
            Ok(reply) => Ok(reply),
            Err(refusal @ Failure::UrlNotAllowed(_)) => Err(refusal),
            Err(failure) => Err(failed(failure)),
        }
    }

    fn form(&self, with_secret: bool) -> String {
        let mut form = form_urlencoded::Serializer::new(String::new());
        form.append_pair("grant_type", "client_credentials");
        if let Some(scope) = &self.client.scope {
            form.append_pair("scope", scope);
        }
        if with_secret {
            form.append_pair("client_id", &self.client.client_id);
            form.append_pair("client_secret", self.secret.expose());
        }
        form.finish()
    }

    /// Both parts are form-encoded first (RFC 6749, section 2.3.1).
    fn basic_authorization(&self) -> HeaderValue {
        let user: String = form_urlencoded::byte_serialize(self.client.client_id.as_bytes()).collect();
        let password: String = form_urlencoded::byte_serialize(self.secret.expose().as_bytes()).collect();
        let encoded = BASE64_STANDARD.encode(format!("{user}:{password}"));
        format!("Basic {encoded}").try_into().expect("base 64 is plain ASCII")
    }
}
