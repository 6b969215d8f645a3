//! Every page and action. What a route demands of its visitor is the type of its handler's grant.

use std::rc::Rc;

use actix_web::http::Method;
use actix_web::{HttpRequest, HttpResponse, web};
use futures_util::future::LocalBoxFuture;

use super::pages::deliveries::{self, bulk, dead_letters, overview};
use super::pages::endpoints::{self, checker, endpoint_actions, endpoint_form};
use super::pages::events::{self, catalogue, trigger};
use super::pages::identity::{account, audit, device, links, login, members, second_factor, tokens, workspaces};
use super::pages::installation::{setup, status};
use super::pages::{alerts, help};
use super::visit::Visit;
use crate::app::{App, Code, Error, Result};
use crate::domain::identity::access::{Grant, Permission};
use crate::domain::installation::site::Site;
use crate::msg;

pub struct PageRoute {
    pub method: Method,
    pub path: &'static str,
    pub(super) handler: actix_web::Route,
}

const GET: Method = Method::GET;
const POST: Method = Method::POST;

pub fn routes() -> Vec<PageRoute> {
    vec![
        open(GET, "/instalar", setup::form),
        open(POST, "/instalar", setup::claim),
        open(GET, "/entrar", login::form),
        open(POST, "/entrar", login::log_in),
        open(POST, "/esqueci", login::forgot),
        open(GET, "/entrar/codigo", second_factor::code_form),
        open(POST, "/entrar/codigo", second_factor::log_in),
        open(GET, "/convite", links::invitation),
        open(POST, "/convite", links::accept),
        open(GET, "/nova-senha", links::reset),
        open(POST, "/nova-senha", links::choose_password),
        open(GET, "/demo", login::demo),
        page(GET, "/", login::home),
        page(GET, "/device", device::form),
        page(POST, "/device", device::decide),
        page(POST, "/sair", login::log_out),
        page(GET, "/atividade", overview::show),
        page(GET, "/atividade/eventos", events::list),
        page(GET, "/atividade/eventos/{id}", events::show),
        page(GET, "/atividade/eventos/{id}/corpo", events::download),
        page(GET, "/atividade/eventos/{id}/apagar", events::confirm_erase),
        page(POST, "/atividade/eventos/{id}/apagar", events::erase),
        page(GET, "/atividade/entregas", deliveries::list),
        page(GET, "/atividade/entregas/{id}", deliveries::show),
        page(GET, "/atividade/entregas/{id}/corpo", deliveries::download),
        page(POST, "/atividade/entregas/{id}/reenviar", deliveries::resend),
        page(GET, "/atividade/nao-entregues", dead_letters::list),
        page(POST, "/atividade/nao-entregues", dead_letters::act),
        page(GET, "/ajustes/integracoes", tokens::list),
        page(GET, "/ajustes/integracoes/novo", tokens::form),
        page(POST, "/ajustes/integracoes/novo", tokens::create),
        page(GET, "/ajustes/integracoes/{id}/revogar", tokens::confirm_revoke),
        page(POST, "/ajustes/integracoes/{id}/revogar", tokens::revoke),
        page(GET, "/ajustes/webhooks", endpoints::list),
        page(GET, "/ajustes/webhooks/novo", endpoint_form::new),
        page(POST, "/ajustes/webhooks/novo", endpoint_form::create),
        page(POST, "/ajustes/webhooks/previa", endpoint_form::preview),
        page(GET, "/ajustes/webhooks/{id}", endpoints::show),
        page(GET, "/ajustes/webhooks/{id}/editar", endpoint_form::edit),
        page(POST, "/ajustes/webhooks/{id}/editar", endpoint_form::update),
        page(POST, "/ajustes/webhooks/{id}/teste", endpoint_actions::test),
        page(POST, "/ajustes/webhooks/{id}/ativo", endpoint_actions::switch),
        page(POST, "/ajustes/webhooks/{id}/revelar", endpoint_actions::reveal),
        page(GET, "/ajustes/webhooks/{id}/trocar", endpoint_actions::confirm_rotate),
        page(POST, "/ajustes/webhooks/{id}/trocar", endpoint_actions::rotate),
        page(GET, "/ajustes/webhooks/{id}/remover", endpoint_actions::confirm_remove),
        page(POST, "/ajustes/webhooks/{id}/remover", endpoint_actions::remove),
        page(GET, "/ajustes/webhooks/{id}/recuperar", bulk::preview),
        page(POST, "/ajustes/webhooks/{id}/recuperar", bulk::start),
        page(GET, "/ajustes/webhooks/{id}/repetir", bulk::preview),
        page(POST, "/ajustes/webhooks/{id}/repetir", bulk::start),
        page(POST, "/ajustes/webhooks/{id}/cancelar", bulk::cancel),
        page(GET, "/ajustes/alertas", alerts::list),
        page(GET, "/ajustes/alertas/editar", alerts::form),
        page(POST, "/ajustes/alertas/editar", alerts::save),
        page(POST, "/ajustes/alertas/teste", alerts::test),
        page(GET, "/ajustes/catalogo", catalogue::list),
        page(GET, "/ajustes/catalogo/novo", catalogue::new),
        page(POST, "/ajustes/catalogo/novo", catalogue::create),
        page(GET, "/ajustes/catalogo/limpar", catalogue::confirm_tidy),
        page(POST, "/ajustes/catalogo/limpar", catalogue::tidy),
        page(GET, "/ajustes/catalogo/tipos/{type}", catalogue::show),
        page(GET, "/ajustes/catalogo/tipos/{type}/editar", catalogue::edit),
        page(POST, "/ajustes/catalogo/tipos/{type}/editar", catalogue::update),
        page(GET, "/ajustes/catalogo/tipos/{type}/remover", catalogue::confirm_remove),
        page(POST, "/ajustes/catalogo/tipos/{type}/remover", catalogue::remove),
        page(GET, "/ajustes/catalogo/tipos/{type}/disparar", trigger::form),
        page(POST, "/ajustes/catalogo/tipos/{type}/disparar", trigger::send),
        page(GET, "/ajustes/membros", members::list),
        page(GET, "/ajustes/membros/convidar", members::invitation_form),
        page(POST, "/ajustes/membros/convidar", members::invite),
        page(POST, "/ajustes/membros/convites/{id}/cancelar", members::revoke_invitation),
        page(GET, "/ajustes/membros/{id}/papel", members::role_form),
        page(POST, "/ajustes/membros/{id}/papel", members::change_role),
        page(POST, "/ajustes/membros/{id}/senha", members::reset_link),
        page(GET, "/ajustes/membros/{id}/remover", members::confirm_remove),
        page(POST, "/ajustes/membros/{id}/remover", members::remove),
        page(GET, "/ajustes/auditoria", audit::list),
        page(GET, "/ajustes/servidor", status::show),
        page(POST, "/ajustes/servidor/retomar", status::resume),
        page(POST, "/ajustes/servidor/chave", status::confirm_key),
        page(GET, "/ajuda/receber", help::receiving),
        page(GET, "/ajuda/assinatura", checker::form),
        page(POST, "/ajuda/assinatura", checker::check),
        page(GET, "/ajuda/publicar", help::publishing),
        page(GET, "/ajuda/api", help::api),
        page(GET, "/conta", account::show),
        page(POST, "/conta", account::update),
        page(GET, "/conta/senha", account::password_form),
        page(POST, "/conta/senha", account::change_password),
        page(POST, "/conta/sessoes/{id}/encerrar", account::end_session),
        page(GET, "/conta/segundo-fator", second_factor::new),
        page(POST, "/conta/segundo-fator", second_factor::enable),
        page(GET, "/conta/segundo-fator/desligar", second_factor::confirm_remove),
        page(POST, "/conta/segundo-fator/desligar", second_factor::remove),
        page(GET, "/workspaces/novo", workspaces::new),
        page(POST, "/workspaces/novo", workspaces::create),
        page(GET, "/workspaces/renomear", workspaces::rename_form),
        page(POST, "/workspaces/renomear", workspaces::rename),
        page(POST, "/workspaces/{id}/abrir", workspaces::switch),
    ]
}

pub(super) fn not_found() -> actix_web::Route {
    serve(async |_: &Visit| Err(Error::new(Code::NotFound, msg!("no-such-page"))))
}

/// For someone who is logged in. A form must carry her token, which another site cannot know.
fn page<P: Permission>(
    method: Method,
    path: &'static str,
    handler: impl AsyncFn(&Visit, Grant<P>) -> Result<HttpResponse> + Copy + 'static,
) -> PageRoute {
    open(method, path, async move |visit: &Visit| {
        let Some(visitor) = &visit.visitor else { return Ok(visit.to_login()) };
        crate::http::connections::note_useful(&visit.request);
        visit.check_form_token()?;
        handler(visit, visitor.actor.may()?).await
    })
}

fn open(
    method: Method,
    path: &'static str,
    handler: impl AsyncFn(&Visit) -> Result<HttpResponse> + Copy + 'static,
) -> PageRoute {
    PageRoute { handler: serve(handler).method(method.clone()), method, path }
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
            let answer = match visit.receive(payload).await {
                Ok(()) => handler(&visit).await,
                Err(error) => Err(error),
            };
            answer.unwrap_or_else(|error| visit.error_page(&error))
        }
    })
}
