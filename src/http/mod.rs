//! What the API and the pages read from a request in the same way.

mod body;
pub mod connections;
pub(super) mod grouping;
mod params;
mod query;

use std::net::{IpAddr, Ipv4Addr};

use actix_web::http::StatusCode;
use actix_web::http::header::{AcceptLanguage, Header, RETRY_AFTER};
use actix_web::{HttpRequest, HttpResponseBuilder, web};

pub use self::body::{Body, read_body, too_large};
pub use self::params::Params;
pub use self::query::{DeliveryQuery, PageQuery, Param};
use crate::app::{Code, Error, Result};
use crate::domain::i18n::Language;
use crate::domain::installation::site::Site;
use crate::domain::secret::Secret;
use crate::msg;

pub const API_PREFIX: &str = "/api/v1";
pub const OPENAPI_PATH: &str = "/dev/api/v1/openapi.json";

/// The first of our languages that `Accept-Language` asks for.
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

/// Who is asking. Each proxy adds its caller to the end of `X-Forwarded-For`, so the header is read
/// backwards, up to the first address that is not a trusted proxy.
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
