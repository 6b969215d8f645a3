//! One request for a page: who is asking, from where, and with what.

use actix_web::http::Method;
use actix_web::{HttpRequest, web};

use super::cookies;
use super::form::Form;
use super::ui::Ui;
use crate::app::identity::sessions::{self, Client, Visitor};
use crate::app::{App, Code, Error, Result};
use crate::domain::id::Id;
use crate::domain::installation::page_url::{PageUrl, ToUrl};
use crate::domain::installation::site::Site;
use crate::domain::limits;
use crate::domain::secret::Secret;
use crate::http::{self, Body, Params};
use crate::msg;

pub struct Visit {
    pub app: web::Data<App>,
    pub site: web::Data<Site>,
    pub request: HttpRequest,
    pub query: Params,
    pub fields: Params,
    pub visitor: Option<Visitor>,
    pub ui: Ui,
    /// Kept so that the fields count against the memory allowed for request bodies.
    _body: Option<Body>,
}

impl Visit {
    pub fn new(app: web::Data<App>, site: web::Data<Site>, request: HttpRequest) -> Self {
        let query = Params::parse(request.query_string().as_bytes());
        let ui = Ui::new(&site, &request);
        Self { app, site, request, query, fields: Params::default(), visitor: None, ui, _body: None }
    }

    /// Finds out who it is, and reads the form if there is one.
    pub async fn receive(&mut self, payload: web::Payload) -> Result<()> {
        if let Some(secret) = cookies::read(&self.request, cookies::SESSION) {
            self.visitor = sessions::recognise(&self.app, &secret, self.ui.named_workspace.clone()).await?;
            if let Some(visitor) = &self.visitor {
                self.ui.personalise(visitor, &secret);
            }
        }
        if self.is_post() {
            self.check_origin()?;
            let body = self.read_form(payload).await?;
            self.fields = Params::parse(&body.bytes);
            self._body = Some(body);
        }
        self.query.check_size()?;
        self.fields.check_size()
    }

    async fn read_form(&self, payload: web::Payload) -> Result<Body> {
        let limit = if self.visitor.is_some() { limits::FORM_BYTES } else { limits::STRANGERS_FORM_BYTES };
        match http::read_body(&self.request, payload, limit).await {
            // Nothing of it was read, so only the browser still has what was typed.
            Err(error) if error.code == Code::PayloadTooLarge => Err(Error::new(error.code, msg!("form-not-read"))),
            read => read,
        }
    }

    pub fn is_post(&self) -> bool {
        self.request.method() == Method::POST
    }

    /// Browsers say where a form comes from. This also guards the forms that come before a session.
    fn check_origin(&self) -> Result<()> {
        let is_ours = match (self.header("sec-fetch-site"), self.header("origin")) {
            (Some(site), _) => matches!(site, "same-origin" | "none"),
            (None, Some(origin)) => {
                origin == self.site.origin(self.host()) || origin.split_once("://").map(|(_, host)| host) == self.host()
            }
            (None, None) => true,
        };
        if is_ours { Ok(()) } else { Err(Error::new(Code::Forbidden, msg!("form-from-elsewhere"))) }
    }

    pub fn check_form_token(&self) -> Result<()> {
        // Compared as hashes, so that the time taken tells nothing.
        let is_right = Secret::new(self.fields.raw("csrf")).hash() == Secret::new(&self.ui.csrf).hash();
        if is_right || !self.is_post() { Ok(()) } else { Err(Error::new(Code::Forbidden, msg!("form-outdated"))) }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        http::header(&self.request, name)
    }

    pub fn host(&self) -> Option<&str> {
        self.header("host")
    }

    pub fn is_htmx(&self) -> bool {
        self.header("hx-request").is_some() && self.header("hx-history-restore-request").is_none()
    }

    pub fn is_for_dialog(&self) -> bool {
        self.header("hx-target").is_some_and(|target| target.ends_with("#dialog"))
    }

    pub fn visitor(&self) -> Result<&Visitor> {
        self.visitor.as_ref().ok_or_else(Error::not_found)
    }

    pub fn client(&self) -> Client {
        Client {
            address: http::client_address(&self.request),
            user_agent: self.header("user-agent").unwrap_or_default().to_owned(),
            device: cookies::read(&self.request, cookies::DEVICE),
        }
    }

    pub fn segment(&self, name: &str) -> &str {
        self.request.match_info().get(name).unwrap_or_default()
    }

    pub fn id<I: Id>(&self) -> Result<I> {
        I::parse(self.segment("id")).ok_or_else(Error::not_found)
    }

    /// The secret of the link that led here.
    pub fn link_token(&self) -> Secret {
        Secret::new(self.query.get("token").unwrap_or_default())
    }

    pub fn field(&self, name: &str) -> String {
        self.fields.raw(name).to_owned()
    }

    pub fn secret_field(&self, name: &str) -> Secret {
        Secret::new(self.fields.raw(name))
    }

    /// The form as it was sent, with why it was refused. A missing record is no fault of the form, and stays an error.
    pub fn refused(&self, error: Error) -> Result<Form> {
        if error.is_not_found() { Err(error) } else { Ok(Form::refused(self.fields.clone(), error)) }
    }

    /// Where a form asked to go next, if that is one of our pages.
    pub fn next(&self) -> Option<PageUrl> {
        PageUrl::parse(self.fields.get("next").or(self.query.get("next"))?)
    }

    pub fn next_or(&self, default: impl ToUrl) -> PageUrl {
        self.next().unwrap_or_else(|| default.url())
    }
}
