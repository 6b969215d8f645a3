//! Every route of the API. What a route demands of its caller is the type of its handler's grant.

use actix_web::http::Method;
use actix_web::{HttpRequest, HttpResponse, web};

use super::call::Call;
use super::{account, catalogue, deliveries, endpoints, events, reply};
use crate::app::{App, Result, usage};
use crate::domain::access::{Grant, Permission};
use crate::http;

pub struct Route {
    pub method: Method,
    pub path: &'static str,
    pub(super) handler: actix_web::Route,
}

pub fn routes() -> Vec<Route> {
    vec![
        route(Method::POST, "/events", events::publish),
        route(Method::POST, "/events/batch", events::publish_batch),
        route(Method::GET, "/events/{id}", events::show),
        route(Method::GET, "/webhooks/events", catalogue::list),
        route(Method::GET, "/webhooks/events/{type}", catalogue::show),
        route(Method::PUT, "/webhooks/events/{type}", catalogue::put),
        route(Method::DELETE, "/webhooks/events/{type}", catalogue::remove),
        route(Method::GET, "/webhooks/endpoints", endpoints::list),
        route(Method::POST, "/webhooks/endpoints", endpoints::create),
        route(Method::GET, "/webhooks/endpoints/{id}", endpoints::show),
        route(Method::PATCH, "/webhooks/endpoints/{id}", endpoints::update),
        route(Method::DELETE, "/webhooks/endpoints/{id}", endpoints::remove),
        route(Method::POST, "/webhooks/endpoints/{id}/test", endpoints::test),
        route(Method::GET, "/webhooks/endpoints/{id}/secret", endpoints::reveal),
        route(Method::POST, "/webhooks/endpoints/{id}/secret", endpoints::rotate),
        route(Method::GET, "/webhooks/deliveries", deliveries::list),
        route(Method::GET, "/webhooks/deliveries/{id}", deliveries::show),
        route(Method::POST, "/webhooks/deliveries/{id}/retry", deliveries::retry),
        route(Method::GET, "/me", account::me),
        route(Method::DELETE, "/auth/token", account::revoke),
    ]
}

/// The caller is checked before a byte of the body is read.
fn route<P: Permission>(
    method: Method,
    path: &'static str,
    handler: impl AsyncFn(Call, Grant<P>) -> Result<HttpResponse> + Copy + 'static,
) -> Route {
    let serve = move |app: web::Data<App>, request: HttpRequest, payload: web::Payload| async move {
        let call = Call::new(app, request.clone(), payload);
        let answer = async {
            let (app, actor) = (call.app.clone(), call.actor().await?);
            let answer = async { handler(call, actor.may()?).await }.await;
            usage::note(&app, &actor, answer.as_ref().err());
            answer
        };
        answer.await.unwrap_or_else(|error| reply::error(&error, http::language(&request)))
    };
    Route { handler: web::method(method.clone()).to(serve), method, path }
}
