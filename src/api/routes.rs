//! Every route of the API. A handler's signature says the rest: its grant is what the route demands of its
//! caller, its third argument is the query, and its result is the answer.

use std::rc::Rc;

use actix_web::http::Method;
use actix_web::{HttpRequest, HttpResponse, web};
use futures_util::future::LocalBoxFuture;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::call::Call;
use super::handlers::{account, bulk, catalogue, deliveries, endpoints, erasures, events, feed, listen, search};
use super::reply::{self, Reply};
use crate::app::deliveries::bulk::{Recover, Replay};
use crate::app::endpoints::EndpointFields;
use crate::app::endpoints::preview::Trial;
use crate::app::endpoints::signing_secrets::Rotation;
use crate::app::events::catalogue::TypeChange;
use crate::app::events::erasures::NewErasure;
use crate::app::events::publish::NewEvent;
use crate::app::events::send_one::Recipient;
use crate::app::events::trigger::Trigger;
use crate::app::identity::devices::NewRequest;
use crate::app::identity::usage;
use crate::app::{App, Result};
use crate::domain::i18n::Message;
use crate::domain::identity::access::{Grant, Permission};
use crate::domain::identity::token::Scope;
use crate::http::{self, connections};
use crate::msg;

pub struct ApiRoute {
    pub method: Method,
    pub path: &'static str,
    pub(super) handler: actix_web::Route,
    pub(super) summary: Message,
    /// A token needs one of them; a route with none needs no token.
    pub(super) scopes: &'static [Scope],
    pub(super) query: Option<fn(&mut SchemaGenerator) -> Schema>,
    pub(super) input: Option<fn(&mut SchemaGenerator) -> Schema>,
    /// Fields of the input that this route needs, although its type does not.
    pub(super) required: &'static [&'static str],
    pub(super) output: fn(&mut SchemaGenerator) -> (u16, Value),
}

const GET: Method = Method::GET;
const POST: Method = Method::POST;
const PUT: Method = Method::PUT;
const PATCH: Method = Method::PATCH;
const DELETE: Method = Method::DELETE;

#[rustfmt::skip]
pub fn routes() -> Vec<ApiRoute> {
    vec![
        route(POST, "/events", events::publish, msg!("api-publish")).takes::<NewEvent<'_>>(),
        route(POST, "/events/batch", events::publish_batch, msg!("api-batch")).takes::<events::Batch<'_>>(),
        with_query(GET, "/events", feed::read, msg!("api-feed")),
        with_query(GET, "/events/search", search::find, msg!("api-search")),
        route(POST, "/events/erasures", erasures::create, msg!("api-create-erasure")).takes::<NewErasure>(),
        route(GET, "/events/erasures/{id}", erasures::show, msg!("api-erasure")),
        route(POST, "/events/erasures/{id}/confirm", erasures::confirm, msg!("api-confirm-erasure")),
        route(GET, "/events/{id}", events::show, msg!("api-event")),
        route(DELETE, "/events/{id}", events::erase, msg!("api-erase")),
        route(POST, "/events/{id}/send", events::send, msg!("api-send-event")).takes::<Recipient>(),

        route(GET, "/webhooks/events", catalogue::list, msg!("api-types")),
        route(GET, "/webhooks/events/{type}", catalogue::show, msg!("api-type")),
        route(PUT, "/webhooks/events/{type}", catalogue::put, msg!("api-put-type")).takes::<TypeChange>(),
        route(DELETE, "/webhooks/events/{type}", catalogue::remove, msg!("api-remove-type")),

        with_query(GET, "/webhooks/endpoints", endpoints::list, msg!("api-endpoints")),
        route(POST, "/webhooks/endpoints", endpoints::create, msg!("api-create-endpoint"))
            .takes::<EndpointFields>().requires(&["url", "events"]),
        route(GET, "/webhooks/endpoints/{id}", endpoints::show, msg!("api-endpoint")),
        route(PATCH, "/webhooks/endpoints/{id}", endpoints::update, msg!("api-update-endpoint"))
            .takes::<EndpointFields>(),
        route(DELETE, "/webhooks/endpoints/{id}", endpoints::remove, msg!("api-remove-endpoint")),
        route(POST, "/webhooks/endpoints/{id}/test", endpoints::test, msg!("api-test")),
        route(GET, "/webhooks/endpoints/{id}/secret", endpoints::reveal, msg!("api-reveal")),
        route(POST, "/webhooks/endpoints/{id}/secret", endpoints::rotate, msg!("api-rotate")).takes::<Rotation>(),
        route(POST, "/webhooks/endpoints/{id}/recover", bulk::recover, msg!("api-recover")).takes::<Recover>(),
        route(POST, "/webhooks/endpoints/{id}/replay", bulk::replay, msg!("api-replay")).takes::<Replay>(),
        route(GET, "/webhooks/endpoints/{id}/bulk-sends", bulk::list, msg!("api-bulk-sends")),
        route(DELETE, "/webhooks/endpoints/{id}/bulk-sends", bulk::cancel, msg!("api-bulk-cancel")),
        route(DELETE, "/webhooks/endpoints/{id}/bulk-sends/{bulkId}", bulk::cancel_one, msg!("api-bulk-cancel-one")),

        with_query(GET, "/webhooks/deliveries", deliveries::list, msg!("api-deliveries")),
        route(GET, "/webhooks/deliveries/{id}", deliveries::show, msg!("api-delivery")),
        route(POST, "/webhooks/deliveries/{id}/retry", deliveries::retry, msg!("api-retry")),
        route(POST, "/webhooks/deliveries/{id}/discard", deliveries::discard, msg!("api-discard")),

        route(POST, "/webhooks/preview", endpoints::preview, msg!("api-preview")).takes::<Trial>(),
        route(POST, "/webhooks/trigger", events::trigger, msg!("api-trigger")).takes::<Trigger>(),
        with_query(GET, "/webhooks/listen", listen::stream, msg!("api-listen")),

        route(GET, "/me", account::me, msg!("api-me")),
        route(DELETE, "/auth/token", account::revoke, msg!("api-revoke")),
        open(POST, "/auth/device", account::start_login, msg!("api-device")).takes::<NewRequest>(),
        open(POST, "/auth/device/token", account::finish_login, msg!("api-device-token"))
            .takes::<account::DevicePoll>(),
    ]
}

/// The caller is checked before a byte of the body is read.
fn route<P: Permission, R: Reply>(
    method: Method,
    path: &'static str,
    handler: impl AsyncFn(Call, Grant<P>) -> Result<R> + Copy + 'static,
    summary: Message,
) -> ApiRoute {
    let checked = async move |call: Call| {
        let app = call.app.clone();
        let actor = call.actor().await?;
        connections::note_useful(&call.request);
        let answer = match actor.may() {
            Ok(grant) => handler(call, grant).await,
            Err(denial) => Err(denial.into()),
        };
        usage::note(&app, &actor, answer.as_ref().err());
        answer
    };
    ApiRoute { scopes: P::SCOPES, ..open(method, path, checked, summary) }
}

/// A [`route`] whose handler also takes the query's parameters.
fn with_query<P: Permission, Q: DeserializeOwned + JsonSchema, R: Reply>(
    method: Method,
    path: &'static str,
    handler: impl AsyncFn(Call, Grant<P>, Q) -> Result<R> + Copy + 'static,
    summary: Message,
) -> ApiRoute {
    let reading = async move |call: Call, grant: Grant<P>| {
        let query = call.query()?;
        handler(call, grant, query).await
    };
    ApiRoute { query: Some(Q::json_schema), ..route(method, path, reading, summary) }
}

/// A route that needs no token.
fn open<R: Reply>(
    method: Method,
    path: &'static str,
    handler: impl AsyncFn(Call) -> Result<R> + Copy + 'static,
    summary: Message,
) -> ApiRoute {
    let handler = serve(Rc::new(move |call| Box::pin(async move { handler(call).await.map(R::respond) })));
    let handler = handler.method(method.clone());
    ApiRoute {
        handler,
        method,
        path,
        summary,
        scopes: &[],
        query: None,
        input: None,
        required: &[],
        output: R::describe,
    }
}

/// Handlers are boxed into one type, so that Actix's machinery is compiled once and not for each route.
fn serve(handler: Rc<dyn Fn(Call) -> LocalBoxFuture<'static, Result<HttpResponse>>>) -> actix_web::Route {
    web::to(move |app: web::Data<App>, request: HttpRequest, payload: web::Payload| {
        let answer = handler(Call::new(app, request.clone(), payload));
        async move { answer.await.unwrap_or_else(|error| reply::error(&error, http::language(&request))) }
    })
}

impl ApiRoute {
    fn takes<T: JsonSchema>(self) -> Self {
        Self { input: Some(T::json_schema), ..self }
    }

    fn requires(self, required: &'static [&'static str]) -> Self {
        Self { required, ..self }
    }
}
