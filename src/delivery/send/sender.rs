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
use crate::domain::endpoints::options::{ClientCertificate, OAuth2Client};
use crate::domain::endpoints::signature::{Scheme, Signer};
use crate::domain::endpoints::template::Template;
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

struct Setup {
    client: Arc<Client>,
    certificate: Option<ClientCertificate>,
    timeout: Duration,
    template: Option<Arc<Template>>,
    /// With the client for its token URL.
    oauth2: Option<(Arc<Tokens>, Client)>,
    /// Those that waited for one token would otherwise all go at once.
    pace_after_token: Option<Mutex<Pace>>,
    signer: Signer,
    scheme: Option<Scheme>,
    fixed_headers: HeaderMap,
    mask: Mask,
    url_is_secret: bool,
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
        let busy = || tokio::runtime::Handle::current().metrics().worker_total_busy_duration(0);
        let (started_at, clock, busy_before) = (Timestamp::now(), Instant::now(), busy());
        let sent = async { self.setup.as_ref().map_err(Failure::clone)?.send(&job.payload, started_at).await }.await;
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
                hold_until = retry_after.and_then(|value| retry::hold_until(status, &value, ended_at));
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
            hold_until: hold_until.filter(|_| !origin.is_test()),
            sent_bytes: body.len(),
            busy: busy() - busy_before,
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
        let secrets: Vec<_> = settings
            .secrets
            .iter()
            .filter_map(|(sealed, until)| Some((context.keyring.open(sealed)?, *until)))
            .collect();
        if secrets.iter().all(|(_, until)| until.is_some()) {
            return Err(Failure::SecretUnreadable);
        }

        let tls =
            credentials.certificate.as_ref().map(|certificate| tls::presenting(&context.network.tls, certificate));
        let network = Network {
            tls: tls.unwrap_or_else(|| Ok(context.network.tls.clone())).map_err(|_| Failure::SecretUnreadable)?,
            ..context.network.clone()
        };
        let reusable =
            previous.filter(|setup| setup.client.target == target && setup.certificate == credentials.certificate);
        let with_whole_url = |client: &OAuth2Client| OAuth2Client {
            token_url: credentials.whole_token_url(client).to_owned(),
            ..client.clone()
        };
        *tokens = options.oauth2.as_ref().map(with_whole_url).zip(credentials.client_secret.clone()).map(
            |(client, secret)| {
                tokens
                    .take()
                    .filter(|kept| kept.client == client && kept.secret == secret)
                    .unwrap_or_else(|| Arc::new(Tokens::new(client, secret)))
            },
        );
        let oauth2 =
            tokens.clone().map(|tokens| Ok((tokens.clone(), Client::new(&network, judge(&tokens.client.token_url)?))));
        let template = options.template.as_deref().map(|source| Template::compile(source).map(Arc::new));
        Ok(Self {
            client: reusable.map_or_else(|| Arc::new(Client::new(&network, target)), |setup| setup.client.clone()),
            certificate: credentials.certificate.clone(),
            timeout: options.timeout(),
            template: template.transpose().map_err(|problem| Failure::Template(problem.code.to_owned()))?,
            oauth2: oauth2.transpose()?,
            pace_after_token: options.spacing().map(|_| Mutex::new(Pace::of(options))),
            signer: Signer::new(secrets),
            scheme: options.signature,
            fixed_headers: credentials
                .headers
                .iter()
                .filter_map(|(name, value)| name.parse().ok().zip(value.expose().parse().ok()))
                .collect(),
            mask: credentials.mask(options.url_is_secret),
            url_is_secret: options.url_is_secret,
        })
    }

    async fn send(&self, payload: &Payload, now: Timestamp) -> Result<Reply, Failure> {
        let payload = Payload { body: self.shape(payload).await?, ..*payload };
        let allowance = Allowance::of(self.timeout);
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
        let (began, token) = (Instant::now(), tokens.get(server, None, allowance.deadline).await?);
        let post_with = async |token: &Token| {
            let Some(pace) = &self.pace_after_token else {
                return self.post(payload, now, Some(token), allowance).await;
            };
            Pace::take_turn(pace).await;
            self.post(payload, Timestamp::now(), Some(token), Allowance::of(self.timeout)).await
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
        let (_turn, Payload { body, origin, .. }) = (TURN.acquire().await, payload.clone());
        blocking(move || template.render(&body, origin)).await.map(Bytes::from).map_err(Failure::Template)
    }

    async fn post(
        &self,
        payload: &Payload,
        now: Timestamp,
        token: Option<&Token>,
        allowance: Allowance,
    ) -> Result<Reply, Failure> {
        let all_headers = || {
            let mut all = headers(&self.signer, payload, now);
            let more = self
                .scheme
                .into_iter()
                .flat_map(|scheme| self.signer.headers_of(scheme, &payload.event.to_string(), now, &payload.body));
            all.extend(more.map(|(name, value)| (HeaderName::from_static(name), ascii(value))));
            all.extend(self.fixed_headers.iter().map(|(name, value)| (name.clone(), value.clone())));
            all.extend(token.map(|token| (AUTHORIZATION, token.header.clone())));
            all
        };
        let mut reply = self.client.post(all_headers, &payload.body, allowance).await?;
        if !reply.body.is_empty() || reply.location.is_some() {
            let mask = token.iter().fold(self.mask.clone(), |mask, token| mask.with(token.secret.expose()));
            reply.body = mask.apply(reply.body);
            reply.location = reply.location.map(|url| mask.apply(url_secrets::shown(&url, self.url_is_secret)));
        }
        Ok(reply)
    }
}

fn ascii(text: String) -> HeaderValue {
    HeaderValue::try_from(text).expect("ids and signatures are plain ASCII")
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
