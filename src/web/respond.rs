//! The kinds of answer: a page in the layout, a dialog, a redirect, an error.

use std::time::Duration;

use actix_web::http::header::{ContentDisposition, ContentType, LOCATION};
use actix_web::{HttpResponse, HttpResponseBuilder};
use askama::Template;

use super::form::Form;
use super::form::once::Acted;
use super::notice::Notice;
use super::ui::{Say, Ui};
use super::visit::Visit;
use super::{assets, cookies};
use crate::app::identity::sessions::{Entry, Visitor};
use crate::app::{Error, Result};
use crate::domain::i18n::Message;
use crate::domain::id::EventId;
use crate::domain::identity::account::SESSION_TIME;
use crate::domain::installation::page_url::{PageUrl, ToUrl};
use crate::domain::installation::urls;
use crate::domain::time::{DAY, MINUTE};
use crate::http;
use crate::msg;

#[derive(Template)]
#[template(path = "layout.html")]
struct Layout<'a> {
    ui: &'a Ui,
    title: String,
    /// Absent on the pages that come before logging in, which have no sidebar.
    visitor: Option<&'a Visitor>,
    notice: Option<Message>,
    /// Whether the content is that of a dialog.
    narrow: bool,
    content: String,
}

#[derive(Template)]
#[template(path = "dialog.html")]
struct Dialog<'a> {
    title: &'a str,
    content: &'a str,
}

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorText<'a> {
    ui: &'a Ui,
    text: String,
}

/// Asks before something that cannot be undone. It posts to the address that it was opened at.
#[derive(Template)]
#[template(path = "confirm.html")]
struct Confirm<'a> {
    ui: &'a Ui,
    form: Form,
    question: &'a Question,
}

pub struct Question {
    pub title: Message,
    pub consequence: Message,
    pub items: Vec<String>,
    pub button: Message,
    pub back: PageUrl,
}

/// Shows something to be copied, such as a new secret.
#[derive(Template)]
#[template(path = "handover.html")]
struct HandoverText<'a> {
    ui: &'a Ui,
    handover: &'a Handover<'a>,
}

pub struct Handover<'a> {
    pub title: Message,
    pub advice: Message,
    pub value: &'a str,
    pub back: PageUrl,
}

pub(super) fn render(template: impl Template) -> String {
    template.render().expect("templates write to a string, and call nothing that fails")
}

fn status_of(form: &Form) -> HttpResponseBuilder {
    match &form.error {
        Some(error) => http::refusal(error),
        None => HttpResponse::Ok(),
    }
}

/// Sending the same form again will not run its handler again.
fn acted(mut response: HttpResponse) -> HttpResponse {
    response.extensions_mut().insert(Acted);
    response
}

impl Visit {
    pub fn page(&self, title: impl Say, content: impl Template) -> Result<HttpResponse> {
        let response = self.in_layout(HttpResponse::Ok(), self.ui.say(&title), false, render(content));
        if self.is_htmx() || self.query.pairs().is_empty() {
            return Ok(response);
        }
        // On Back, Chromium shows a list as it was left, with the filters that led here above its own rows. Only a
        // script or a changed cookie makes it ask for the list again.
        Ok(cookies::set(&self.site, response, cookies::FILTERED, &self.ui.now.to_string(), MINUTE))
    }

    /// In the open dialog if htmx asked, and otherwise as a page of its own.
    pub fn dialog(&self, title: impl Say, content: impl Template) -> Result<HttpResponse> {
        Ok(self.in_dialog(HttpResponse::Ok(), self.ui.say(&title), &render(content)))
    }

    /// A dialog whose status tells whether its form was refused.
    pub fn form_dialog(&self, title: impl Say, form: &Form, content: impl Template) -> Result<HttpResponse> {
        Ok(self.in_dialog(status_of(form), self.ui.say(&title), &render(content)))
    }

    /// Likewise for a page that has a form in it.
    pub fn form_page(&self, title: impl Say, form: &Form, content: impl Template) -> Result<HttpResponse> {
        Ok(self.in_layout(status_of(form), self.ui.say(&title), false, render(content)))
    }

    /// A part of a dialog that is open already.
    pub fn fragment(&self, title: impl Say, content: impl Template) -> Result<HttpResponse> {
        if self.is_htmx() {
            Ok(HttpResponse::Ok().content_type(ContentType::html()).body(render(content)))
        } else {
            self.dialog(title, content)
        }
    }

    pub fn confirm(&self, question: &Question) -> Result<HttpResponse> {
        self.dialog(&question.title, Confirm { ui: &self.ui, form: Form::default(), question })
    }

    pub fn hand_over(&self, handover: &Handover<'_>) -> Result<HttpResponse> {
        self.outcome(&handover.title, HandoverText { ui: &self.ui, handover })
    }

    /// A dialog that tells how an action ended.
    pub fn outcome(&self, title: impl Say, content: impl Template) -> Result<HttpResponse> {
        self.dialog(title, content).map(acted)
    }

    pub fn error_page(&self, error: &Error) -> HttpResponse {
        let title = if error.is_not_found() { msg!("error-not-found") } else { msg!("error-title") };
        let content = render(ErrorText { ui: &self.ui, text: error.text(self.ui.language) });
        self.in_dialog(http::refusal(error), self.ui.say(&title), &content)
    }

    pub(super) fn in_dialog(&self, mut response: HttpResponseBuilder, title: String, content: &str) -> HttpResponse {
        let content = render(Dialog { title: &title, content });
        if !self.is_htmx() {
            return self.in_layout(response, title, true, content);
        }
        for header in [("HX-Retarget", "#dialog"), ("HX-Reswap", "innerHTML"), ("HX-Reselect", ".dialog")] {
            response.insert_header(header);
        }
        response.content_type(ContentType::html()).body(content)
    }

    fn in_layout(
        &self,
        mut response: HttpResponseBuilder,
        title: String,
        narrow: bool,
        content: String,
    ) -> HttpResponse {
        let notice = self.notice();
        let layout = Layout {
            ui: &self.ui,
            title,
            visitor: self.visitor.as_ref(),
            notice: notice.map(Notice::message),
            narrow,
            content,
        };
        let response = response.content_type(ContentType::html()).body(render(layout));
        if notice.is_some() {
            cookies::set(&self.site, response, cookies::NOTICE, "", Duration::ZERO)
        } else {
            response
        }
    }

    /// The notice that the last action left. htmx would drop it with the rest of the layout, so it waits for a page.
    fn notice(&self) -> Option<Notice> {
        if self.is_htmx() {
            return None;
        }
        let name = cookies::read(&self.request, cookies::NOTICE)?;
        Notice::from_name(name.expose())
    }

    /// Redirects. A dialog's request loads the page whole, since htmx would otherwise show it inside the dialog.
    pub fn go(&self, page: impl ToUrl) -> HttpResponse {
        acted(self.redirect(page, self.is_for_dialog()))
    }

    /// Redirects, and leaves a notice for the next page to show.
    pub fn done(&self, page: impl ToUrl, notice: Notice) -> Result<HttpResponse> {
        let response = acted(self.redirect(page, self.is_htmx()));
        Ok(cookies::set(&self.site, response, cookies::NOTICE, notice.name(), MINUTE))
    }

    /// After logging in, the visitor is back at the page that she asked for.
    pub fn to_login(&self) -> HttpResponse {
        let requested = self.ui.requested();
        let next = if self.is_post() { "" } else { requested.without_prefix() };
        self.redirect(urls::LOGIN.url().with("next", next), self.is_htmx())
    }

    fn redirect(&self, page: impl ToUrl, leave_htmx: bool) -> HttpResponse {
        // A page outside the workspaces, such as an invitation, may have just replaced the session that it came with.
        let location = self.ui.href_in(self.ui.named_workspace.as_deref(), page);
        if leave_htmx {
            HttpResponse::Ok().insert_header(("HX-Redirect", location)).finish()
        } else {
            HttpResponse::SeeOther().insert_header((LOCATION, location)).finish()
        }
    }

    /// Logs the browser in. A login that still needs its second factor goes there instead.
    pub fn enter(&self, response: HttpResponse, entry: &Entry) -> HttpResponse {
        match entry {
            Entry::In { session, device } => {
                let response = cookies::set(&self.site, response, cookies::SESSION, session.expose(), SESSION_TIME);
                cookies::set(&self.site, response, cookies::DEVICE, device.expose(), DAY * 365)
            }
            Entry::NeedsCode(ticket) => {
                let mut page = urls::LOGIN_CODE.url().with_token(ticket);
                if let Some(next) = self.next() {
                    page = page.with_next(next);
                }
                self.go(page)
            }
        }
    }
}

pub fn attachment(event: EventId, body: String) -> HttpResponse {
    HttpResponse::Ok()
        .content_type(ContentType::json())
        .insert_header(ContentDisposition::attachment(format!("{event}.json")))
        .body(body)
}
