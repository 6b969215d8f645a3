//! The pages. A handler parses, calls one operation and renders a template from `templates/`.
//!
//! Every link and form works without JavaScript. With it, htmx shows some pages in a dialog and
//! refreshes parts of others, from the same templates.

mod assets;
mod chart;
mod cookies;
mod form;
mod guide;
mod interrupted;
mod labels;
mod notice;
mod pages;
mod reference;
mod respond;
mod routes;
mod snippets;
mod ui;
mod visit;

use actix_web::Scope;
use actix_web::middleware::{Compress, DefaultHeaders};
use actix_web::web::{self, ServiceConfig};

pub use self::routes::{PageRoute, routes};

use crate::domain::i18n::Language;
use crate::domain::installation::urls;
use crate::http::grouping::grouped;

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// Takes every path that is left, so it comes last.
pub fn configure(config: &mut ServiceConfig) {
    let headers = DefaultHeaders::new()
        .add(("Content-Security-Policy", CONTENT_SECURITY_POLICY))
        .add(("Cache-Control", "no-store"))
        .add(("X-Content-Type-Options", "nosniff"))
        // One-time links have their secret in the URL.
        .add(("Referrer-Policy", "same-origin"));
    let in_workspace = web::scope(urls::WORKSPACE.pattern()).service(web::resource("").route(routes::home()));
    let in_workspace = with_pages(in_workspace, |route| urls::lacks_workspace(route.path));
    let all = web::scope("").route(urls::ASSET.pattern(), web::get().to(assets::serve)).service(in_workspace);
    // A workspace's pages are served without their workspace too, only to lead into one.
    config.service(with_pages(all, |_| true).wrap(headers).wrap(Compress::default()));
}

fn with_pages(mut scope: Scope, is_wanted: impl Fn(&PageRoute) -> bool) -> Scope {
    let wanted = routes().into_iter().filter(is_wanted).collect();
    for (path, routes) in grouped(wanted, |route| route.path) {
        let mut resource = web::resource(path).default_service(routes::not_found());
        for route in routes {
            resource = resource.route(route.handler);
        }
        scope = scope.service(resource);
    }
    scope.default_service(routes::not_found())
}

/// Makes the OpenAPI document for a server's URL. The server hands it to the pages, which know nothing else of the API.
pub struct DescribeApi(pub fn(&str, Language) -> serde_json::Value);
