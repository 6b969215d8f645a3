//! The three cookies: the session, the mark of a browser that has logged in, and a notice for the next page.

use std::time::Duration;

use actix_web::HttpResponse;
use actix_web::cookie::{Cookie, SameSite};

use super::visit::Visit;
use crate::app::identity::sessions::Entry;
use crate::domain::identity::account::SESSION_TIME;
use crate::domain::secret::Secret;
use crate::domain::time::DAY;
use crate::http::Params;

pub const SESSION: &str = "steel_session";
pub const DEVICE: &str = "steel_device";
pub const NOTICE: &str = "steel_notice";

pub fn read(visit: &Visit, name: &str) -> Option<Secret> {
    // Not `request.cookie`, which gives up at the first malformed cookie of any other site on this host.
    let mut cookies = visit
        .request
        .headers()
        .get_all("cookie")
        .filter_map(|header| str::from_utf8(header.as_bytes()).ok())
        .flat_map(|header| header.split(';'));
    cookies.find_map(|cookie| {
        Cookie::parse(cookie).ok().filter(|cookie| cookie.name() == name).map(|cookie| Secret::new(cookie.value()))
    })
}

/// A lifetime of zero removes it.
pub fn set(visit: &Visit, mut response: HttpResponse, name: &str, value: &str, lifetime: Duration) -> HttpResponse {
    let cookie = Cookie::build(name, value)
        .path(format!("{}/", visit.site.base()))
        .http_only(true)
        .secure(visit.site.is_https())
        .same_site(SameSite::Lax)
        .max_age(lifetime.try_into().unwrap_or_default());
    response.add_cookie(&cookie.finish()).expect("our cookies are plain ASCII");
    response
}

/// A login that still needs its second factor goes there instead.
pub fn enter(visit: &Visit, response: HttpResponse, entry: &Entry) -> HttpResponse {
    match entry {
        Entry::In { session, device } => set(
            visit,
            set(visit, response, SESSION, session.expose(), SESSION_TIME),
            DEVICE,
            device.expose(),
            DAY * 365,
        ),
        Entry::NeedsCode(ticket) => {
            let query = Params::default().with("token", ticket.expose()).with("next", visit.next_or(""));
            visit.go(&format!("/entrar/codigo?{}", query.encode()))
        }
    }
}
