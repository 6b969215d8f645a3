//! One request to the API.

use std::sync::Arc;

use actix_web::{HttpRequest, web};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::body::JsonBody;
use crate::app::{self, App, Error, Result};
use crate::domain::i18n::Language;
use crate::domain::id::Id;
use crate::domain::identity::access::Actor;
use crate::domain::installation::page_url::ToUrl;
use crate::domain::installation::site::Site;
use crate::domain::limits;
use crate::domain::secret::Secret;
use crate::http::{self, Params};

/// The body of an action that takes no fields.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoFields {}

pub struct Call {
    pub app: web::Data<App>,
    pub request: HttpRequest,
    payload: Option<web::Payload>,
}

impl Call {
    pub fn new(app: web::Data<App>, request: HttpRequest, payload: web::Payload) -> Self {
        Self { app, request, payload: Some(payload) }
    }

    /// Only the bearer token counts here, never a cookie.
    pub fn token(&self) -> Result<Secret> {
        http::bearer_token(&self.request)
    }

    pub async fn actor(&self) -> Result<Arc<Actor>> {
        app::identity::tokens::authenticate(&self.app, &self.token()?).await
    }

    /// The address of one of our pages, for this caller.
    pub fn link(&self, page: impl ToUrl) -> String {
        let site = self.request.app_data::<web::Data<Site>>().expect("the server provides the site");
        site.link(http::header(&self.request, "host"), page)
    }

    pub fn language(&self) -> Language {
        http::language(&self.request)
    }

    pub fn segment(&self, name: &str) -> &str {
        self.request.match_info().get(name).unwrap_or_default()
    }

    /// A malformed id names nothing, just like an unknown one.
    pub fn id<I: Id>(&self, not_found: fn() -> Error) -> Result<I> {
        I::parse(self.segment("id")).ok_or_else(not_found)
    }

    pub fn query<Q: DeserializeOwned>(&self) -> Result<Q> {
        let params = Params::parse(self.request.query_string().as_bytes());
        params.check_size()?;
        Ok(params.read())
    }

    pub async fn body(&mut self, limit: usize) -> Result<JsonBody> {
        let payload = self.payload.take().expect("a body is read once");
        let body = http::read_body(&self.request, payload, limit).await?;
        JsonBody::new(&self.request, body)
    }

    pub async fn input<T: DeserializeOwned>(&mut self) -> Result<T> {
        self.body(limits::REQUEST_BYTES).await?.parse()
    }

    /// For an action that takes no fields: one that is sent anyway is refused, not ignored.
    pub async fn no_input(&mut self) -> Result<()> {
        let NoFields {} = self.input().await?;
        Ok(())
    }
}
