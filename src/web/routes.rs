//! Every page and action. What a route demands of its visitor is the type of its handler's grant.

use std::rc::Rc;

use actix_web::http::Method;
use actix_web::{HttpRequest, HttpResponse, web};
use futures_util::future::LocalBoxFuture;

use super::form::once;
use super::interrupted;
use super::pages::deliveries::{self, bulk, dead_letters, overview};
use super::pages::endpoints::{self, checker, endpoint_actions, endpoint_form};
use super::pages::events::{self, catalogue, erasures, trigger};
use super::pages::identity::{account, audit, device, links, login, members, second_factor, tokens, workspaces};
use super::pages::installation::{setup, status};
use super::pages::{alerts, help};
use super::visit::Visit;
use crate::app::identity::sessions::{self, Visitor};
use crate::app::{App, Code, Error, Result};
use crate::domain::identity::access::{Grant, Permission};
use crate::domain::installation::page_url::PagePath;
use crate::domain::installation::site::Site;
use crate::domain::installation::urls;
use crate::msg;

pub struct PageRoute {
    pub method: Method,
    pub path: &'static str,
    pub(super) handler: actix_web::Route,
}

const GET: Method = Method::GET;
const POST: Method = Method::POST;

/// The first path that matches wins, so a fixed one goes before a placeholder that would match it too.
pub fn routes() -> Vec<PageRoute> {
    vec![
        open(GET, urls::SETUP, setup::form),
        open(POST, urls::SETUP, setup::claim),
        open(GET, urls::LOGIN, login::form),
        open(POST, urls::LOGIN, login::log_in),
        open(POST, urls::FORGOT_PASSWORD, login::forgot),
        open(GET, urls::LOGIN_CODE, second_factor::code_form),
        open(POST, urls::LOGIN_CODE, second_factor::log_in),
        open(GET, urls::INVITATION, links::invitation),
        open(POST, urls::INVITATION, links::accept),
        open(GET, urls::RESET_PASSWORD, links::reset),
        open(POST, urls::RESET_PASSWORD, links::choose_password),
        open(GET, urls::DEMO, login::demo),
        page(GET, urls::HOME, login::home),
        page(GET, urls::DEVICE, device::form),
        page(POST, urls::DEVICE, device::decide),
        page(POST, urls::LOGOUT, login::log_out),
        page(GET, urls::OVERVIEW, overview::show),
        page(GET, urls::EVENTS, events::list::show),
        page(GET, urls::ERASURES, erasures::form),
        page(POST, urls::ERASURES, erasures::count),
        page(GET, urls::ERASURE, erasures::show),
        page(POST, urls::ERASURE, erasures::confirm),
        page(GET, urls::EVENT, events::show),
        page(GET, urls::EVENT_BODY, events::download),
        page(GET, urls::SEND_EVENT, events::send_one::form),
        page(POST, urls::SEND_EVENT, events::send_one::send),
        page(GET, urls::ERASE_EVENT, events::confirm_erase),
        page(POST, urls::ERASE_EVENT, events::erase),
        page(GET, urls::DELIVERIES, deliveries::list),
        page(GET, urls::DELIVERY, deliveries::show),
        page(GET, urls::DELIVERY_BODY, deliveries::download),
        page(GET, urls::RESEND_DELIVERY, deliveries::ask_to_resend),
        page(POST, urls::RESEND_DELIVERY, deliveries::resend),
        page(GET, urls::DEAD_LETTERS, dead_letters::list),
        page(POST, urls::DEAD_LETTERS, dead_letters::act),
        page(GET, urls::TOKENS, tokens::list),
        page(GET, urls::NEW_TOKEN, tokens::form),
        page(POST, urls::NEW_TOKEN, tokens::create),
        page(GET, urls::REVOKE_TOKEN, tokens::confirm_revoke),
        page(POST, urls::REVOKE_TOKEN, tokens::revoke),
        page(GET, urls::ENDPOINTS, endpoints::list),
        page(GET, urls::NEW_ENDPOINT, endpoint_form::form),
        page(POST, urls::NEW_ENDPOINT, endpoint_form::create),
        page(POST, urls::PREVIEW_ENDPOINT, endpoint_form::preview),
        page(GET, urls::ENDPOINT, endpoints::show),
        page(GET, urls::EDIT_ENDPOINT, endpoint_form::form),
        page(POST, urls::EDIT_ENDPOINT, endpoint_form::update),
        page(POST, urls::TEST_ENDPOINT, endpoint_actions::test),
        page(POST, urls::SWITCH_ENDPOINT, endpoint_actions::switch),
        page(POST, urls::REVEAL_SECRET, endpoint_actions::reveal),
        page(GET, urls::ROTATE_SECRET, endpoint_actions::confirm_rotate),
        page(POST, urls::ROTATE_SECRET, endpoint_actions::rotate),
        page(GET, urls::REMOVE_ENDPOINT, endpoint_actions::confirm_remove),
        page(POST, urls::REMOVE_ENDPOINT, endpoint_actions::remove),
        page(GET, urls::RECOVER, bulk::preview_recovery),
        page(POST, urls::RECOVER, bulk::recover),
        page(GET, urls::REPLAY, bulk::preview_replay),
        page(POST, urls::REPLAY, bulk::replay),
        page(POST, urls::CANCEL_BULK_SEND, bulk::cancel),
        page(GET, urls::ALERTS, alerts::list),
        page(GET, urls::EDIT_ALERTS, alerts::form),
        page(POST, urls::EDIT_ALERTS, alerts::save),
        page(POST, urls::TEST_ALERTS, alerts::test),
        page(GET, urls::CATALOGUE, catalogue::list),
        page(GET, urls::NEW_TYPE, catalogue::new),
        page(POST, urls::NEW_TYPE, catalogue::create),
        page(GET, urls::TIDY_CATALOGUE, catalogue::confirm_tidy),
        page(POST, urls::TIDY_CATALOGUE, catalogue::tidy),
        page(GET, urls::TYPE, catalogue::show),
        page(GET, urls::EDIT_TYPE, catalogue::edit),
        page(POST, urls::EDIT_TYPE, catalogue::update),
        page(GET, urls::REMOVE_TYPE, catalogue::confirm_remove),
        page(POST, urls::REMOVE_TYPE, catalogue::remove),
        page(GET, urls::TRIGGER_TYPE, trigger::form),
        page(POST, urls::TRIGGER_TYPE, trigger::send),
        page(GET, urls::MEMBERS, members::list),
        page(GET, urls::INVITE_MEMBER, members::invitation_form),
        page(POST, urls::INVITE_MEMBER, members::invite),
        page(POST, urls::REVOKE_INVITATION, members::revoke_invitation),
        page(GET, urls::CHANGE_ROLE, members::role_form),
        page(POST, urls::CHANGE_ROLE, members::change_role),
        page(POST, urls::CREATE_RESET_LINK, members::reset_link),
        page(GET, urls::REMOVE_MEMBER, members::confirm_remove),
        page(POST, urls::REMOVE_MEMBER, members::remove),
        page(GET, urls::AUDIT, audit::list),
        page(GET, urls::SERVER, status::show),
        page(POST, urls::RESUME_SENDING, status::resume),
        page(POST, urls::CONFIRM_KEY, status::confirm_key),
        page(GET, urls::RECEIVING_GUIDE, help::receiving),
        page(GET, urls::SIGNATURE_CHECKER, checker::form),
        page(POST, urls::SIGNATURE_CHECKER, checker::check),
        page(GET, urls::PUBLISHING_GUIDE, help::publishing),
        page(GET, urls::API_REFERENCE, help::api),
        page(GET, urls::ACCOUNT, account::show),
        page(POST, urls::ACCOUNT, account::update),
        page(GET, urls::CHANGE_PASSWORD, account::password_form),
        page(POST, urls::CHANGE_PASSWORD, account::change_password),
        page(POST, urls::END_SESSION, account::end_session),
        page(GET, urls::ADD_SECOND_FACTOR, second_factor::new),
        page(POST, urls::ADD_SECOND_FACTOR, second_factor::enable),
        page(GET, urls::RENEW_RECOVERY_CODES, second_factor::confirm_renewal),
        page(POST, urls::RENEW_RECOVERY_CODES, second_factor::renew_codes),
        page(GET, urls::REMOVE_SECOND_FACTOR, second_factor::confirm_remove),
        page(POST, urls::REMOVE_SECOND_FACTOR, second_factor::remove),
        page(GET, urls::NEW_WORKSPACE, workspaces::new),
        page(POST, urls::NEW_WORKSPACE, workspaces::create),
        page(GET, urls::RENAME_WORKSPACE, workspaces::rename_form),
        page(POST, urls::RENAME_WORKSPACE, workspaces::rename),
        page(GET, urls::DELETE_WORKSPACE, workspaces::confirm_delete),
        page(POST, urls::DELETE_WORKSPACE, workspaces::delete),
    ]
}

/// For a workspace's address with no slash at its end.
pub(super) fn home() -> actix_web::Route {
    page(GET, urls::HOME, login::home).handler
}

pub(super) fn not_found() -> actix_web::Route {
    serve(async |_: &Visit| Err(no_such_page()))
}

fn no_such_page() -> Error {
    Error::new(Code::NotFound, msg!("no-such-page"))
}

/// For someone who is logged in. A form must carry her token, which another site cannot know.
fn page<T, P: Permission>(
    method: Method,
    path: PagePath<T>,
    handler: impl AsyncFn(&Visit, Grant<P>) -> Result<HttpResponse> + Copy + 'static,
) -> PageRoute {
    open(method, path, async move |visit: &Visit| {
        let Some(visitor) = &visit.visitor else { return Ok(interrupted::without_session(visit)) };
        crate::http::connections::note_useful(&visit.request);
        if let Some(elsewhere) = settle_workspace(visit, visitor).await? {
            return Ok(elsewhere);
        }
        if let Err(error) = visit.check_form_token() {
            return Ok(interrupted::with_old_token(visit, visitor, &error));
        }
        handler(visit, visitor.actor.may()?).await
    })
}

/// Lets a request into the workspace that its address names. One that names none is answered here, with a redirect.
async fn settle_workspace(visit: &Visit, visitor: &Visitor) -> Result<Option<HttpResponse>> {
    match &visit.ui.named_workspace {
        // To someone who is not in it, a workspace looks like one that does not exist.
        Some(slug) if *slug != visitor.actor.workspace.slug => Err(no_such_page()),
        Some(_) => {
            // A page that refreshes itself in another tab is no sign of where she works.
            if visit.is_post() || !visit.is_htmx() {
                sessions::note_workspace(&visit.app, visitor).await;
            }
            Ok(None)
        }
        None if !urls::lacks_workspace(visit.ui.path.without_prefix()) => Ok(None),
        // A guess is good enough to show a page, but not to act on one.
        None if visit.is_post() => Err(Error::new(Code::Forbidden, msg!("form-outdated"))),
        None => workspaces::lead_into_one(visit, visitor).await.map(Some),
    }
}

fn open<T>(
    method: Method,
    path: PagePath<T>,
    handler: impl AsyncFn(&Visit) -> Result<HttpResponse> + Copy + 'static,
) -> PageRoute {
    PageRoute { handler: serve(handler).method(method.clone()), method, path: path.pattern() }
}

fn serve(handler: impl AsyncFn(&Visit) -> Result<HttpResponse> + Copy + 'static) -> actix_web::Route {
    serve_boxed(Rc::new(move |visit| Box::pin(async move { handler(visit).await })))
}

/// One type for all handlers, so that Actix's machinery is compiled once and not for each route.
type Handler = Rc<dyn Fn(&Visit) -> LocalBoxFuture<'_, Result<HttpResponse>>>;

fn serve_boxed(handler: Handler) -> actix_web::Route {
    web::to(move |app: web::Data<App>, site: web::Data<Site>, request: HttpRequest, payload: web::Payload| {
        let handler = handler.clone();
        async move {
            let mut visit = Visit::new(app, site, request);
            if let Err(error) = visit.receive(payload).await {
                return visit.error_page(&error);
            }
            // A double click hangs up on the first request. In a task of its own that still runs to its end, and
            // leaves its answer for the second.
            let task = actix_web::rt::spawn(async move {
                let answer = once::guard(&visit, handler(&visit)).await;
                answer.unwrap_or_else(|error| visit.error_page(&error))
            });
            task.await.unwrap_or_else(|_| HttpResponse::InternalServerError().finish())
        }
    })
}
