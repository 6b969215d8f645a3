//! One POST to one target, within the time limit.

use std::sync::OnceLock;
use std::time::Duration;

use bytes::Bytes;
use reqwest::header::{HeaderMap, LOCATION, RETRY_AFTER};
use reqwest::{Method, Request, Response};
use tokio::time::{Instant, timeout_at};
use tower::layer::layer_fn;

use super::cause;
use super::dialler::{self, Dialler};
use super::guard::Guard;
use super::resolver::{Proxy, Resolver};
use crate::domain::deliveries::attempt::{Failure, NetworkCause};
use crate::domain::endpoints::address::Target;
use crate::domain::limits;

/// Below the five seconds after which Node and Apache close theirs.
pub const IDLE_CONNECTION: Duration = Duration::from_secs(4);
/// A reply is read to its end, so that its connection can be used again, but only up to these bounds.
const DRAINED_BYTES: usize = 64 * 1024;
const DRAIN_TIME: Duration = Duration::from_secs(1);

/// A connection that breaks later than this was not already closed: the receiver died at work.
const STALE_CONNECTION_SHOWS: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Network {
    pub guard: Guard,
    pub tls: rustls::ClientConfig,
    pub proxy: Option<Proxy>,
}

/// What one request may take.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub deadline: Instant,
    pub reply_bytes: usize,
}

impl Allowance {
    pub fn of(time: Duration) -> Self {
        Self { deadline: Instant::now() + time, reply_bytes: limits::KEPT_REPLY_BYTES }
    }
}

pub struct Reply {
    pub status: u16,
    pub retry_after: Option<String>,
    /// Where a redirect points, as a whole URL.
    pub location: Option<String>,
    /// Its start, as text.
    pub body: String,
}

impl Reply {
    pub fn failure(&self) -> Option<Failure> {
        (!(200..300).contains(&self.status)).then_some(Failure::Http(self.status))
    }
}

/// Its connections serve one endpoint alone, so no other can use them up.
pub struct Client {
    pub target: Target,
    network: Network,
    /// Built when first needed, since most endpoints are idle.
    pooled: OnceLock<reqwest::Client>,
    unpooled: OnceLock<reqwest::Client>,
}

impl Client {
    pub fn new(network: &Network, target: Target) -> Self {
        Self { target, network: network.clone(), pooled: OnceLock::new(), unpooled: OnceLock::new() }
    }

    fn build(&self, idle_connections: usize) -> reqwest::Client {
        let Self { network, target, .. } = self;
        let mut builder = reqwest::Client::builder().no_proxy();
        if let Some(proxy) = &network.proxy {
            builder = builder.proxy(proxy.by_way_of_resolver());
        }
        builder
            .tls_backend_preconfigured(network.tls.clone())
            .dns_resolver(Resolver {
                guard: network.guard.clone(),
                target: target.clone(),
                proxy: network.proxy.clone(),
            })
            .connector_layer(layer_fn(Dialler::new))
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .pool_idle_timeout(IDLE_CONNECTION)
            .pool_max_idle_per_host(idle_connections)
            .http1_title_case_headers()
            .http1_allow_obsolete_multiline_headers_in_responses(true)
            .http1_allow_spaces_after_header_name_in_responses(true)
            .http1_ignore_invalid_headers_in_responses(true)
            .build()
            .expect("a client with its own TLS settings always builds")
    }

    /// `headers` is called again if the request has to be repeated.
    pub async fn post(
        &self,
        headers: impl Fn() -> HeaderMap,
        body: &Bytes,
        allowance: Allowance,
    ) -> Result<Reply, Failure> {
        let Allowance { deadline, reply_bytes } = allowance;
        let response = timeout_at(deadline, self.send(headers, body)).await.map_err(|_| Failure::Timeout)??;
        Ok(read_reply(response, deadline.min(Instant::now() + DRAIN_TIME), reply_bytes).await)
    }

    /// A receiver may close a waiting connection just as we take it. That is nobody's failure, so the request goes
    /// once more, on a new connection.
    async fn send(&self, headers: impl Fn() -> HeaderMap, body: &Bytes) -> Result<Response, Failure> {
        let started = Instant::now();
        let pooled = self.pooled.get_or_init(|| self.build(usize::MAX));
        let (sent, has_dialled) = dialler::watched(pooled.execute(self.request(headers(), body))).await;
        let error = match sent {
            Ok(response) => return Ok(response),
            Err(error) => error,
        };
        let was_reused = !has_dialled && !error.is_connect();
        let failure = self.explain(error);
        let was_closed = matches!(failure, Failure::Network(NetworkCause::Closed, _));
        let was_stale = was_reused && was_closed && started.elapsed() < STALE_CONNECTION_SHOWS;
        if !was_stale {
            return Err(failure);
        }
        let unpooled = self.unpooled.get_or_init(|| self.build(0));
        let (sent, _) = dialler::watched(unpooled.execute(self.request(headers(), body))).await;
        sent.map_err(|error| self.explain(error))
    }

    fn request(&self, headers: HeaderMap, body: &Bytes) -> Request {
        let mut request = Request::new(Method::POST, self.target.url.clone());
        *request.headers_mut() = headers;
        *request.body_mut() = Some(body.clone().into());
        request
    }

    fn explain(&self, error: reqwest::Error) -> Failure {
        cause::failure(error, self.network.proxy.is_some())
    }
}

/// The status has decided by now; whatever the body does only shortens what is kept of it.
async fn read_reply(mut response: Response, deadline: Instant, most: usize) -> Reply {
    let status = response.status().as_u16();
    let retry_after = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()).map(str::to_owned);
    let location = redirect_target(&response);
    let mut kept = Vec::new();
    let mut drained = 0;
    while drained < DRAINED_BYTES
        && let Ok(Ok(Some(chunk))) = timeout_at(deadline, response.chunk()).await
    {
        kept.extend_from_slice(&chunk[..chunk.len().min(most - kept.len())]);
        drained += chunk.len();
    }
    let mut body = String::from_utf8_lossy(&kept).into_owned();
    body.truncate(body.floor_char_boundary(most));
    Reply { status, retry_after, location, body }
}

fn redirect_target(response: &Response) -> Option<String> {
    if !response.status().is_redirection() {
        return None;
    }
    let header = response.headers().get(LOCATION)?;
    let mut target = response.url().join(&String::from_utf8_lossy(header.as_bytes())).ok()?;
    target.set_username("").ok()?;
    target.set_password(None).ok()?;
    let target = String::from(target);
    (target.len() <= limits::URL_CHARS).then_some(target)
}
