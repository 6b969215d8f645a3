//! The HTTP API. A handler parses, calls one operation and renders.

mod body;
mod call;
mod capped;
mod fields;
pub mod handlers;
pub mod openapi;
pub mod reply;
mod routes;
mod schemas;

use actix_web::web::{self, Data, ServiceConfig};
use actix_web::{HttpRequest, HttpResponse, Responder};
use itertools::Itertools;

pub use self::call::NoFields;
pub use self::routes::{ApiRoute, routes};

use self::reply::Reply;
use crate::app::{self, App, Code, Error};
use crate::domain::installation::site::Site;
use crate::http::API_PREFIX;
use crate::http::grouping::grouped;
use crate::{http, msg};

pub fn configure(config: &mut ServiceConfig) {
    for (path, routes) in grouped(routes(), |route| route.path) {
        let allowed = routes.iter().map(|route| route.method.as_str()).join(", ");
        let mut resource = web::resource(format!("{API_PREFIX}{path}"))
            .default_service(web::to(move |request| wrong_method(request, allowed.clone())));
        for route in routes {
            resource = resource.route(route.handler);
        }
        config.service(resource);
    }
    config.service(web::scope("/api").default_service(web::to(unknown_route)));
    config.route("/metrics", web::get().to(metrics));
    config.route(http::OPENAPI_PATH, web::get().to(describe));
    config.service(web::resource("/healthz").get(health).head(health));
}

async fn health(app: Data<App>, request: HttpRequest) -> HttpResponse {
    match app::installation::health::check(&app).await {
        Ok(()) => reply::Data::<_>(serde_json::json!({ "status": "ok" })).respond(),
        Err(error) => reply::error(&error, http::language(&request)),
    }
}

async fn metrics(app: Data<App>, site: Data<Site>, request: HttpRequest) -> HttpResponse {
    const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    match metrics_text(&app, &site, &request).await {
        Ok(text) => HttpResponse::Ok().content_type(OPEN_METRICS).body(text),
        Err(error) => reply::error(&error, http::language(&request)),
    }
}

/// The route exists only on a server that has a token set for it.
async fn metrics_text(app: &App, site: &Site, request: &HttpRequest) -> app::Result<String> {
    let expected = site.metrics_token.as_ref().ok_or_else(Error::not_found)?;
    if http::bearer_token(request)?.hash() != expected.hash() {
        return Err(Error::new(Code::Unauthorized, msg!("token-unknown")));
    }
    app::installation::gauges::encode(app).await
}

async fn describe(site: Data<Site>, request: HttpRequest) -> HttpResponse {
    let server = site.url(http::header(&request, "host"), API_PREFIX);
    HttpResponse::Ok().json(openapi::document(&server, http::language(&request)))
}

async fn unknown_route(request: HttpRequest) -> HttpResponse {
    reply::error(&Error::new(Code::NotFound, msg!("unknown-route")), http::language(&request))
}

async fn wrong_method(request: HttpRequest, allowed: String) -> impl Responder {
    let error = Error::new(Code::MethodNotAllowed, msg!("wrong-method", allowed = allowed.as_str()));
    reply::error(&error, http::language(&request)).customize().insert_header(("Allow", allowed))
}
