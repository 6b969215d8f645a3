//! Makes one attempt, in stages: shape the body, get a token, sign, post, and mask the reply.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, USER_AGENT};
use tokio::sync::{Mutex, Semaphore};
use tokio::time::Instant;

use super::oauth2::{Token, Tokens};
use crate::delivery::Context;
use crate::delivery::pace::Pace;
use crate::domain::deliveries::attempt::{Attempt, DestinationKey, Failure};
use crate::domain::deliveries::delivery::Job;
use crate::domain::deliveries::retry;
use crate::domain::endpoints::credentials::{Credentials, Mask};
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::endpoints::options::{ClientCertificate, OAuth2Client, Options};
use crate::domain::endpoints::signature::Signer;
use crate::domain::endpoints::template::{Cause, Template};
use crate::domain::endpoints::url_secrets;
use crate::domain::events::event::{Origin, Payload};
use crate::domain::id::{DeliveryId, EventKey, TemplateId};
use crate::domain::installation::keyring::Sealed;
use crate::domain::time::Timestamp;
use crate::net::client::{Allowance, Client, Network, Reply};
use crate::net::tls;
use crate::runtime::threads::blocking;

const ID: HeaderName = HeaderName::from_static("steel-webhook-id");
const TIMESTAMP: HeaderName = HeaderName::from_static("steel-webhook-timestamp");
const SIGNATURE: HeaderName = HeaderName::from_static("steel-signature");
const TEST: HeaderName = HeaderName::from_static("steel-webhook-test");

/// An endpoint's URL, secrets and options as they are now. If they are unusable, every attempt records why.
pub struct Sender {
    setup: Result<Setup, Failure>,
    template: Option<TemplateId>,
    destination: Option<DestinationKey>,
}

/// All that attempts need, decrypted, checked and compiled once.
struct Setup {
    client: Arc<Client>,
    certificate: Option<ClientCertificate>,
    options: Options,
    template: Option<Arc<Template>>,
    /// With the client for its token URL.
    oauth2: Option<(Arc<Tokens>, Client)>,
    /// Applies the rate limit again after the token. Attempts that waited for one token would otherwise go at once.
    pace_after_token: Option<Mutex<Pace>>,
    signer: Signer,
    fixed_headers: HeaderMap,
    mask: Mask,
}

/// What a lane reads for its sender.
pub struct SendSettings {
    pub endpoint: Endpoint,
    pub secrets: Vec<(Sealed, Option<Timestamp>)>,
    /// Absent if they cannot be decrypted.
    pub credentials: Option<Credentials>,
    pub destination: Option<DestinationKey>,
}

pub struct Outcome {
    pub delivery: DeliveryId,
    pub event: EventKey,
    pub origin: Origin,
    pub resend: Option<i64>,
    pub attempt: Attempt,
    pub hold_until: Option<Timestamp>,
    pub sent_bytes: usize,
    /// How long the dispatcher was at work meanwhile, for any endpoint.
    pub busy: Duration,
}

impl Sender {
    /// Keeps the connections of the `previous` sender, and the `tokens`, if they still fit.
    pub fn new(
        context: &Context,
        settings: &SendSettings,
        previous: Option<&Self>,
        tokens: &mut Option<Arc<Tokens>>,
    ) -> Self {
        let previous = previous.and_then(|sender| sender.setup.as_ref().ok());
        Self {
            setup: Setup::new(context, settings, previous, tokens),
            template: settings.endpoint.template,
            destination: settings.destination,
        }
    }

    pub async fn attempt(&self, job: Job) -> Outcome {
        let started_at = Timestamp::now();
        let clock = Instant::now();
        let busy_before = dispatcher_busy_time();
        let sent = match &self.setup {
            Ok(setup) => setup.send(&job.payload, started_at).await,
            Err(failure) => Err(failure.clone()),
        };
        let mut attempt = Attempt {
            started_at,
            duration_ms: u32::try_from(clock.elapsed().as_millis()).unwrap_or(u32::MAX),
            response_status: None,
            response_body: None,
            failure: None,
            kind: job.kind(),
            url: None,
            location: None,
            destination: self.destination,
            template: self.template,
        };
        let mut hold_until = None;
        match sent {
            Ok(reply) => {
                attempt.failure = reply.failure();
                let Reply { status, retry_after, location, body } = reply;
                attempt.location = location;
                // The clock may have been set back during the attempt.
                let ended_at = attempt.ended_at().min(Timestamp::now());
                if let Some(retry_after) = retry_after
                    && !job.payload.origin.is_test()
                {
                    hold_until = retry::hold_until(status, &retry_after, ended_at);
                }
                attempt.response_status = Some(status);
                attempt.response_body = Some(body).filter(|body| !body.is_empty());
            }
            Err(failure) => attempt.failure = Some(failure),
        }
        let Job { delivery, payload: Payload { event, origin, body }, resend, .. } = job;
        Outcome {
            delivery,
            event: event.key,
            origin,
            resend,
            attempt,
            hold_until,
            sent_bytes: body.len(),
            busy: dispatcher_busy_time() - busy_before,
        }
    }
}

impl Setup {
    fn new(
        context: &Context,
        settings: &SendSettings,
        previous: Option<&Self>,
        tokens: &mut Option<Arc<Tokens>>,
    ) -> Result<Self, Failure> {
        let options = &settings.endpoint.options;
        let credentials = settings.credentials.as_ref().ok_or(Failure::SecretUnreadable)?;
        let judge = |url: &str| context.network.guard.policy.check_url(url).map_err(Failure::UrlNotAllowed);
        let target = judge(credentials.whole_url(&settings.endpoint).ok_or(Failure::SecretUnreadable)?)?;
        let signer = signer(context, settings)?;
        let network = network_for(context, credentials)?;
        let client = match previous {
            Some(previous) if previous.client.target == target && previous.certificate == credentials.certificate => {
                previous.client.clone()
            }
            _ => Arc::new(Client::new(&network, target)),
        };
        *tokens = tokens_for(options, credentials, tokens.take());
        let template = match &options.template {
            Some(source) => Some(compile(source)?),
            None => None,
        };
        let oauth2 = match tokens {
            Some(tokens) => Some((tokens.clone(), Client::new(&network, judge(&tokens.client.token_url)?))),
            None => None,
        };
        Ok(Self {
            client,
            certificate: credentials.certificate.clone(),
            options: options.clone(),
            template,
            oauth2,
            pace_after_token: options.spacing().map(|_| Mutex::new(Pace::of(options))),
            signer,
            fixed_headers: fixed_headers(credentials),
            mask: credentials.mask(options.url_is_secret),
        })
    }

    async fn send(&self, payload: &Payload, now: Timestamp) -> Result<Reply, Failure> {
        let payload = Payload { body: self.shape(payload).await?, ..*payload };
        let allowance = Allowance::of(self.options.timeout());
        match &self.oauth2 {
            None => self.post(&payload, now, None, allowance).await,
            // Boxed, so that the task of every other attempt stays small.
            Some((tokens, server)) => Box::pin(self.post_with_token(tokens, server, &payload, now, allowance)).await,
        }
    }

    async fn post_with_token(
        &self,
        tokens: &Tokens,
        server: &Client,
        payload: &Payload,
        now: Timestamp,
        allowance: Allowance,
    ) -> Result<Reply, Failure> {
        let began = Instant::now();
        let token = tokens.get(server, None, allowance.deadline).await?;
        let post_with = async |token: &Token| {
            let Some(pace) = &self.pace_after_token else {
                return self.post(payload, now, Some(token), allowance).await;
            };
            Pace::take_turn(pace).await;
            self.post(payload, Timestamp::now(), Some(token), Allowance::of(self.options.timeout())).await
        };
        let reply = post_with(&token).await?;
        // A token from before this attempt may have been revoked, which is no fault of the delivery.
        if reply.status != 401 || token.fetched_at > began {
            return Ok(reply);
        }
        let token = tokens.get(server, Some(&token), allowance.deadline).await?;
        post_with(&token).await
    }

    /// A costly template runs on another thread, and one at a time, so that other endpoints do not notice.
    async fn shape(&self, payload: &Payload) -> Result<Bytes, Failure> {
        static TURN: Semaphore = Semaphore::const_new(1);
        let Some(template) = self.template.clone() else { return Ok(payload.body.clone()) };
        if let Some(body) = template.render_quickly(&payload.body, payload.origin) {
            return Ok(body.into());
        }
        let _turn = TURN.acquire().await;
        let Payload { body, origin, .. } = payload.clone();
        match blocking(move || template.render(&body, origin)).await {
            Ok(rendered) => Ok(rendered.into()),
            Err(_) if origin.may_skip_template() => Ok(payload.body.clone()),
            Err(cause) => Err(Failure::Template(cause)),
        }
    }

    async fn post(
        &self,
        payload: &Payload,
        now: Timestamp,
        token: Option<&Token>,
        allowance: Allowance,
    ) -> Result<Reply, Failure> {
        let mut reply = self.client.post(|| self.all_headers(payload, now, token), &payload.body, allowance).await?;
        if !reply.body.is_empty() || reply.location.is_some() {
            let mut mask = self.mask.clone();
            if let Some(token) = token {
                mask = mask.with(token.secret.expose());
            }
            reply.body = mask.apply(reply.body);
            reply.location = reply.location.map(|url| mask.apply(url_secrets::shown(&url, self.options.url_is_secret)));
        }
        Ok(reply)
    }

    /// With what the endpoint's options and credentials add to the [`headers`] that `steel listen` sends too.
    fn all_headers(&self, payload: &Payload, now: Timestamp, token: Option<&Token>) -> HeaderMap {
        let mut all = headers(&self.signer, payload, now);
        if let Some(scheme) = self.options.signature {
            for (name, value) in self.signer.headers_of(scheme, &payload.event.to_string(), now, &payload.body) {
                all.append(HeaderName::from_static(name), ascii(value));
            }
        }
        for (name, value) in &self.fixed_headers {
            all.append(name, value.clone());
        }
        if let Some(token) = token {
            all.append(AUTHORIZATION, token.header.clone());
        }
        all
    }
}

/// How long the dispatcher's one thread has been at work so far.
fn dispatcher_busy_time() -> Duration {
    tokio::runtime::Handle::current().metrics().worker_total_busy_duration(0)
}

/// It needs the current secret, which is the one without an end. Replaced ones that cannot be read are left out.
fn signer(context: &Context, settings: &SendSettings) -> Result<Signer, Failure> {
    let mut secrets = Vec::new();
    for (sealed, until) in &settings.secrets {
        if let Some(secret) = context.keyring.open(sealed) {
            secrets.push((secret, *until));
        }
    }
    if secrets.iter().all(|(_, until)| until.is_some()) {
        return Err(Failure::SecretUnreadable);
    }
    Ok(Signer::new(secrets))
}

/// The server's, with the endpoint's client certificate if it has one.
fn network_for(context: &Context, credentials: &Credentials) -> Result<Network, Failure> {
    let mut network = context.network.clone();
    if let Some(certificate) = &credentials.certificate {
        network.tls = tls::presenting(&network.tls, certificate).map_err(|_| Failure::SecretUnreadable)?;
    }
    Ok(network)
}

/// `None` without OAuth2. The `kept` ones serve on if their client and secret are unchanged.
fn tokens_for(options: &Options, credentials: &Credentials, kept: Option<Arc<Tokens>>) -> Option<Arc<Tokens>> {
    let shown = options.oauth2.as_ref()?;
    let secret = credentials.client_secret.clone()?;
    let client = OAuth2Client { token_url: credentials.whole_token_url(shown).to_owned(), ..shown.clone() };
    match kept {
        Some(kept) if kept.client == client && kept.secret == secret => Some(kept),
        _ => Some(Arc::new(Tokens::new(client, secret))),
    }
}

fn compile(source: &str) -> Result<Arc<Template>, Failure> {
    Template::compile(source).map(Arc::new).map_err(|_| Failure::Template(Cause::DoesNotCompile.into()))
}

fn fixed_headers(credentials: &Credentials) -> HeaderMap {
    let mut headers = HeaderMap::new();
    for (name, value) in &credentials.headers {
        if let Ok(name) = name.parse::<HeaderName>()
            && let Ok(value) = value.expose().parse()
        {
            headers.append(name, value);
        }
    }
    headers
}

fn ascii(text: String) -> HeaderValue {
    HeaderValue::try_from(text).expect("our own headers are plain ASCII")
}

/// All that every receiver gets besides the body.
pub fn headers(signer: &Signer, payload: &Payload, now: Timestamp) -> HeaderMap {
    let mut headers = HeaderMap::with_capacity(12);
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    headers.insert(USER_AGENT, HeaderValue::from_static("Steel-Webhooks/1.0"));
    headers.insert(ID, ascii(payload.event.to_string()));
    headers.insert(TIMESTAMP, now.unix_seconds().into());
    headers.insert(SIGNATURE, ascii(signer.header(now, &payload.body)));
    if payload.origin.is_test() {
        headers.insert(TEST, HeaderValue::from_static("true"));
    }
    headers
}
