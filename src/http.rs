//! What the API and the pages read from a request in the same way.

use std::net::{IpAddr, Ipv4Addr};
use std::time::Duration;

use actix_web::http::StatusCode;
use actix_web::http::header::{AcceptLanguage, CONTENT_LENGTH, Header, RETRY_AFTER};
use actix_web::{HttpRequest, HttpResponseBuilder, web};
use bytes::Bytes;
use futures_util::StreamExt;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;

use crate::app::deliveries::Filter;
use crate::app::page::Paging;
use crate::app::{Code, Error, Result};
use crate::domain::delivery::Status;
use crate::domain::event_type::EventType;
use crate::domain::id::{EventId, Id};
use crate::domain::problem::{At, Problem};
use crate::domain::secret::Secret;
use crate::domain::time::{Period, Timestamp};
use crate::i18n::Language;
use crate::msg;
use crate::site::Site;

const BODY_TIME: Duration = Duration::from_secs(60);
/// Larger bodies share a fixed amount of memory; the usual small ones never wait for them.
const SMALL_BODY_BYTES: usize = 32 * 1024;
static BODY_MEMORY: Semaphore = Semaphore::const_new(48 << 20);
/// Each that waits for that memory already holds some hundreds of kilobytes in its connection.
static WAITING_BODIES: Semaphore = Semaphore::const_new(64);
const BODY_MEMORY_WAIT: Duration = Duration::from_secs(5);

/// The first of ours that `Accept-Language` asks for.
pub fn language(request: &HttpRequest) -> Language {
    let Ok(accepted) = AcceptLanguage::parse(request) else { return Language::default() };
    accepted.ranked().iter().find_map(|choice| Language::from_tag(choice.item()?.as_str())).unwrap_or_default()
}

pub fn status(code: Code) -> StatusCode {
    StatusCode::from_u16(code.http_status()).expect("every code has a valid status")
}

/// The start of a response that reports `error`.
pub fn refusal(error: &Error) -> HttpResponseBuilder {
    let mut response = HttpResponseBuilder::new(status(error.code));
    if let Some(wait) = error.retry_after {
        response.insert_header((RETRY_AFTER, wait.as_secs()));
    }
    response
}

/// Groups items, such as routes by path, in the order in which their keys first appear.
pub fn grouped<T, K: PartialEq>(items: Vec<T>, key: impl Fn(&T) -> K) -> Vec<(K, Vec<T>)> {
    let mut groups: Vec<(K, Vec<T>)> = Vec::new();
    for (key, item) in items.into_iter().map(|item| (key(&item), item)) {
        match groups.iter_mut().rfind(|(known, _)| *known == key) {
            Some((_, group)) => group.push(item),
            None => groups.push((key, vec![item])),
        }
    }
    groups
}

/// The fields of a query string or a form.
#[derive(Clone, Default)]
pub struct Params(Vec<(String, String)>);

impl Params {
    pub fn parse(encoded: &[u8]) -> Self {
        Self(url::form_urlencoded::parse(encoded).into_owned().collect())
    }

    /// Without surrounding spaces; blank means absent.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter(move |(key, _)| key == name)
            .map(|(_, value)| value.trim())
            .filter(|value| !value.is_empty())
    }

    /// Exactly as it was typed, for a password or for showing a form again.
    pub fn raw(&self, name: &str) -> &str {
        self.0.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value)
    }

    pub fn with(mut self, name: &str, value: impl Into<String>) -> Self {
        self.0.push((name.to_owned(), value.into()));
        self
    }

    pub fn without(mut self, name: &str) -> Self {
        self.0.retain(|(key, _)| key != name);
        self
    }

    pub fn encode(&self) -> String {
        url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs(self.0.iter().filter(|(_, value)| !value.is_empty()))
            .finish()
    }

    pub fn paging<I: Id>(&self) -> Result<Paging<I>> {
        Ok(Paging::parse(self.get("limit"), self.get("cursor"))?)
    }

    /// A problem that `parse` finds is placed at the field.
    pub fn parsed<T>(&self, name: &str, parse: impl Fn(&str) -> std::result::Result<T, Problem>) -> Result<Option<T>> {
        Ok(self.get(name).map(parse).transpose().map_err(|problem| problem.at(name))?)
    }
}

/// The delivery log's filters, under the names that the API and the pages both use.
/// `None` if one of them can match nothing.
pub fn delivery_filter(query: &Params) -> Result<Option<Filter>> {
    let status = |name| Status::parse(name).at("status");
    let filter = Filter {
        statuses: query
            .all("status")
            .flat_map(|names| names.split(','))
            .map(status)
            .collect::<std::result::Result<_, _>>()?,
        endpoint: query.get("endpointId").and_then(Id::parse),
        event: query.get("eventId").and_then(EventId::parse),
        event_type: query.parsed("eventType", EventType::parse)?,
        period: Period {
            since: query.parsed("since", Timestamp::parse)?,
            until: query.parsed("until", Timestamp::parse)?,
        },
        ..Filter::default()
    };
    let well_formed = filter.endpoint.is_some() == query.get("endpointId").is_some()
        && filter.event.is_some() == query.get("eventId").is_some();
    Ok(well_formed.then_some(filter))
}

/// Keep it until the request is answered: it stands for the memory that the request uses.
pub struct Body {
    pub bytes: Bytes,
    _memory: Option<SemaphorePermit<'static>>,
}

pub fn too_large(limit: usize) -> Error {
    Error::of(Code::PayloadTooLarge, Problem::new("too_large", msg!("too-large", max = limit)))
}

async fn memory_for(bytes: usize) -> Option<SemaphorePermit<'static>> {
    if let Ok(memory) = BODY_MEMORY.try_acquire_many(bytes as u32) {
        return Some(memory);
    }
    let _place = WAITING_BODIES.try_acquire().ok()?;
    timeout(BODY_MEMORY_WAIT, BODY_MEMORY.acquire_many(bytes as u32)).await.ok()?.ok()
}

pub async fn read_body(request: &HttpRequest, mut payload: web::Payload, limit: usize) -> Result<Body> {
    let declared = request.headers().get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
    let expected = declared.unwrap_or(limit);
    if expected > limit {
        return Err(too_large(limit));
    }
    let cut_short = || Error::new(Code::RequestTimeout, msg!("body-incomplete"));
    let read = async {
        let (mut bytes, mut memory) = (Vec::with_capacity(declared.unwrap_or(0).min(SMALL_BODY_BYTES)), None);
        while let Some(chunk) = payload.next().await {
            let chunk = chunk.map_err(|_| cut_short())?;
            if bytes.len() + chunk.len() > limit {
                return Err(too_large(limit));
            }
            if bytes.len() + chunk.len() > SMALL_BODY_BYTES && memory.is_none() {
                memory =
                    Some(memory_for(expected).await.ok_or_else(|| Error::new(Code::Overloaded, msg!("overloaded")))?);
                bytes.reserve_exact(declared.unwrap_or(0).saturating_sub(bytes.len()));
            }
            bytes.extend_from_slice(&chunk);
        }
        Ok(Body { bytes: bytes.into(), _memory: memory })
    };
    timeout(BODY_TIME, read).await.map_err(|_| cut_short())?
}

/// Who is asking. `X-Forwarded-For` is read from its end, and only for as long as it is a trusted proxy that speaks.
pub fn client_address(request: &HttpRequest) -> IpAddr {
    let proxies = request.app_data::<web::Data<Site>>().map_or(&[][..], |site| &site.trusted_proxies);
    let mut address = request.peer_addr().map_or(Ipv4Addr::UNSPECIFIED.into(), |peer| peer.ip().to_canonical());
    let hops: Vec<_> = request
        .headers()
        .get_all("x-forwarded-for")
        .flat_map(|value| value.to_str().unwrap_or_default().split(','))
        .collect();
    for hop in hops.into_iter().rev().map_while(|hop| hop.trim().parse::<IpAddr>().ok()) {
        if !proxies.iter().any(|proxy| proxy.contains(address)) {
            break;
        }
        address = hop.to_canonical();
    }
    address
}

pub fn bearer_token(request: &HttpRequest) -> Result<Secret> {
    match header(request, "authorization").and_then(|value| value.trim().split_once(' ')) {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => Ok(Secret::new(token.trim())),
        _ => Err(Error::new(Code::Unauthorized, msg!("token-missing"))),
    }
}

pub fn header<'a>(request: &'a HttpRequest, name: &str) -> Option<&'a str> {
    request.headers().get(name)?.to_str().ok()
}
