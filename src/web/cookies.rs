//! The cookies: the session, the mark of a browser that has logged in, a notice for the next page, and when a list
//! was last filtered.

use std::time::Duration;

use actix_web::cookie::{Cookie, SameSite};
use actix_web::{HttpRequest, HttpResponse};

use crate::domain::installation::site::Site;
use crate::domain::secret::Secret;

pub const SESSION: &str = "steel_session";
pub const DEVICE: &str = "steel_device";
pub const NOTICE: &str = "steel_notice";
pub const FILTERED: &str = "steel_filtered";

pub fn read(request: &HttpRequest, name: &str) -> Option<Secret> {
    // Not `request.cookie`, which gives up at the first malformed cookie of any other site on this host.
    let headers = request.headers().get_all("cookie").filter_map(|header| str::from_utf8(header.as_bytes()).ok());
    let mut cookies = headers.flat_map(|header| header.split(';')).filter_map(|text| Cookie::parse(text).ok());
    let cookie = cookies.find(|cookie| cookie.name() == name)?;
    Some(Secret::new(cookie.value()))
}

/// A lifetime of zero removes it.
pub fn set(site: &Site, mut response: HttpResponse, name: &str, value: &str, lifetime: Duration) -> HttpResponse {
    let cookie = Cookie::build(name, value)
        .path(site.path("/"))
        .http_only(true)
        .secure(site.is_https())
        .same_site(SameSite::Lax)
        .max_age(lifetime.try_into().unwrap_or_default());
    response.add_cookie(&cookie.finish()).expect("our cookies are plain ASCII");
    response
}
