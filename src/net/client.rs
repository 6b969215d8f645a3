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
        let builder = reqwest::Client::builder().no_proxy();
        network
            .proxy
            .iter()
            .fold(builder, |builder, proxy| builder.proxy(proxy.by_way_of_resolver()))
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
        let (started, Allowance { deadline, reply_bytes }) = (Instant::now(), allowance);
        let explain = |error| cause::failure(error, self.network.proxy.is_some());
        let send = |client: &reqwest::Client| {
            let mut request = Request::new(Method::POST, self.target.url.clone());
            *request.headers_mut() = headers();
            *request.body_mut() = Some(body.clone().into());
            dialler::watched(client.execute(request))
        };
        let exchange = async {
            let failure = match send(self.pooled.get_or_init(|| self.build(usize::MAX))).await {
                (Err(error), false) if !error.is_connect() => explain(error),
                (sent, _) => return sent.map_err(explain),
            };
            match failure {
                // The receiver closed a waiting connection just as we took it, which is nobody's failure.
                Failure::Network(NetworkCause::Closed, _) if started.elapsed() < STALE_CONNECTION_SHOWS => {
                    send(self.unpooled.get_or_init(|| self.build(0))).await.0.map_err(explain)
                }
                _ => Err(failure),
            }
        };
        let response = timeout_at(deadline, exchange).await.map_err(|_| Failure::Timeout)??;
        Ok(read_reply(response, deadline.min(Instant::now() + DRAIN_TIME), reply_bytes).await)
    }
}

/// The status has decided by now; whatever the body does only shortens what is kept of it.
async fn read_reply(mut response: Response, deadline: Instant, most: usize) -> Reply {
    let status = response.status().as_u16();
    let retry_after = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()).map(str::to_owned);
    let location = redirect_target(&response);
    let (mut kept, mut drained) = (Vec::new(), 0);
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
    let header = response.headers().get(LOCATION).filter(|_| response.status().is_redirection())?;
    let mut target = response.url().join(&String::from_utf8_lossy(header.as_bytes())).ok()?;
    target.set_username("").and(target.set_password(None)).ok()?;
    Some(String::from(target)).filter(|target| target.len() <= limits::URL_CHARS)
}
