//! The HTTP API. A handler parses, calls one operation and renders.

mod body;
mod call;
mod fields;
pub mod handlers;
pub mod openapi;
mod reply;
mod routes;
mod schemas;

use actix_web::web::{self, Data, ServiceConfig};
use actix_web::{HttpRequest, HttpResponse};

pub use self::routes::{ApiRoute, routes};

use self::reply::Reply;
use crate::app::{self, App, Code, Error};
use crate::domain::installation::site::Site;
use crate::http::API_PREFIX;
use crate::http::grouping::grouped;
use crate::{http, msg};

pub fn configure(config: &mut ServiceConfig) {
    for (path, routes) in grouped(routes(), |route| route.path) {
        let allowed = routes.iter().map(|route| route.method.as_str()).collect::<Vec<_>>().join(", ");
        let resource = web::resource(format!("{API_PREFIX}{path}"))
            .default_service(web::to(move |request| wrong_method(request, allowed.clone())));
        config.service(routes.into_iter().fold(resource, |resource, route| resource.route(route.handler)));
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

/// It does not exist without its token.
async fn metrics(app: Data<App>, site: Data<Site>, request: HttpRequest) -> HttpResponse {
    let text = async {
        let expected = site.metrics_token.as_ref().ok_or_else(Error::not_found)?;
        if http::bearer_token(&request)?.hash() != expected.hash() {
            return Err(Error::new(Code::Unauthorized, msg!("token-unknown")));
        }
        app::installation::gauges::encode(&app).await
    };
    match text.await {
        Ok(text) => {
            HttpResponse::Ok().content_type("application/openmetrics-text; version=1.0.0; charset=utf-8").body(text)
        }
        Err(error) => reply::error(&error, http::language(&request)),
    }
}

async fn describe(site: Data<Site>, request: HttpRequest) -> HttpResponse {
    HttpResponse::Ok()
        .json(openapi::document(&site.url(http::header(&request, "host"), API_PREFIX), http::language(&request)))
}

async fn unknown_route(request: HttpRequest) -> HttpResponse {
    reply::error(&Error::new(Code::NotFound, msg!("unknown-route")), http::language(&request))
}

async fn wrong_method(request: HttpRequest, allowed: String) -> impl actix_web::Responder {
    let error = Error::new(Code::MethodNotAllowed, msg!("wrong-method", allowed = allowed.as_str()));
    actix_web::Responder::customize(reply::error(&error, http::language(&request))).insert_header(("Allow", allowed))
}
