//! The address of every page and action. Each is written here and nowhere else.
//!
//! `web/routes.rs` gives each its handler. A template links to one with `ui.href(urls::ENDPOINT.of(endpoint.id))`,
//! and mail, chat and the terminal get a full address from `Site::link`.
//!
//! Nearly all pages belong to a workspace, and are served under `/w/{slug}`. They are written here without that.

use super::page_url::{PagePath, PageUrl, ToUrl};
use crate::domain::events::event_type::EventType;
use crate::domain::id::{DeliveryId, EndpointId, ErasureId, EventId, LinkId, SessionId, TokenId, UserId};
use crate::domain::identity::token::TokenKind;

// Before logging in
pub const SETUP: PagePath = PagePath::new("/instalar");
pub const LOGIN: PagePath = PagePath::new("/entrar");
pub const LOGIN_CODE: PagePath = PagePath::new("/entrar/codigo");
pub const FORGOT_PASSWORD: PagePath = PagePath::new("/esqueci");
pub const RESET_PASSWORD: PagePath = PagePath::new("/nova-senha");
pub const INVITATION: PagePath = PagePath::new("/convite");
pub const DEMO: PagePath = PagePath::new("/demo");
pub const ASSET: PagePath<str> = PagePath::new("/static/{path:.*}");

// The visitor's own account
pub const HOME: PagePath = PagePath::new("/");
pub const LOGOUT: PagePath = PagePath::new("/sair");
pub const DEVICE: PagePath = PagePath::new("/device");
pub const ACCOUNT: PagePath = PagePath::new("/conta");
pub const CHANGE_PASSWORD: PagePath = PagePath::new("/conta/senha");
pub const END_SESSION: PagePath<SessionId> = PagePath::new("/conta/sessoes/{id}/encerrar");
pub const ADD_SECOND_FACTOR: PagePath = PagePath::new("/conta/segundo-fator");
pub const RENEW_RECOVERY_CODES: PagePath = PagePath::new("/conta/segundo-fator/codigos");
pub const REMOVE_SECOND_FACTOR: PagePath = PagePath::new("/conta/segundo-fator/desligar");

// Workspaces
pub const WORKSPACE: PagePath<str> = PagePath::new("/w/{workspace}");
pub const NEW_WORKSPACE: PagePath = PagePath::new("/workspaces/novo");
pub const RENAME_WORKSPACE: PagePath = PagePath::new("/workspaces/renomear");
pub const DELETE_WORKSPACE: PagePath = PagePath::new("/workspaces/excluir");

// Activity
pub const OVERVIEW: PagePath = PagePath::new("/atividade");
pub const EVENTS: PagePath = PagePath::new("/atividade/eventos");
pub const EVENT: PagePath<EventId> = PagePath::new("/atividade/eventos/{id}");
pub const EVENT_BODY: PagePath<EventId> = PagePath::new("/atividade/eventos/{id}/corpo");
pub const SEND_EVENT: PagePath<EventId> = PagePath::new("/atividade/eventos/{id}/enviar");
pub const ERASE_EVENT: PagePath<EventId> = PagePath::new("/atividade/eventos/{id}/apagar");
pub const ERASURES: PagePath = PagePath::new("/atividade/eventos/apagamentos");
pub const ERASURE: PagePath<ErasureId> = PagePath::new("/atividade/eventos/apagamentos/{id}");
pub const DELIVERIES: PagePath = PagePath::new("/atividade/entregas");
pub const DELIVERY: PagePath<DeliveryId> = PagePath::new("/atividade/entregas/{id}");
pub const DELIVERY_BODY: PagePath<DeliveryId> = PagePath::new("/atividade/entregas/{id}/corpo");
pub const RESEND_DELIVERY: PagePath<DeliveryId> = PagePath::new("/atividade/entregas/{id}/reenviar");
pub const DEAD_LETTERS: PagePath = PagePath::new("/atividade/nao-entregues");

// Tokens and keys
pub const TOKENS: PagePath = PagePath::new("/ajustes/integracoes");
pub const NEW_TOKEN: PagePath = PagePath::new("/ajustes/integracoes/novo");
pub const REVOKE_TOKEN: PagePath<TokenId> = PagePath::new("/ajustes/integracoes/{id}/revogar");

// Endpoints
pub const ENDPOINTS: PagePath = PagePath::new("/ajustes/webhooks");
pub const NEW_ENDPOINT: PagePath = PagePath::new("/ajustes/webhooks/novo");
pub const PREVIEW_ENDPOINT: PagePath = PagePath::new("/ajustes/webhooks/previa");
pub const ENDPOINT: PagePath<EndpointId> = PagePath::new("/ajustes/webhooks/{id}");
pub const EDIT_ENDPOINT: PagePath<EndpointId> = PagePath::new("/ajustes/webhooks/{id}/editar");
pub const TEST_ENDPOINT: PagePath<EndpointId> = PagePath::new("/ajustes/webhooks/{id}/teste");
pub const SWITCH_ENDPOINT: PagePath<EndpointId> = PagePath::new("/ajustes/webhooks/{id}/ativo");
pub const REMOVE_ENDPOINT: PagePath<EndpointId> = PagePath::new("/ajustes/webhooks/{id}/remover");
pub const REVEAL_SECRET: PagePath<EndpointId> = PagePath::new("/ajustes/webhooks/{id}/revelar");
pub const ROTATE_SECRET: PagePath<EndpointId> = PagePath::new("/ajustes/webhooks/{id}/trocar");
pub const RECOVER: PagePath<EndpointId> = PagePath::new("/ajustes/webhooks/{id}/recuperar");
pub const REPLAY: PagePath<EndpointId> = PagePath::new("/ajustes/webhooks/{id}/repetir");
pub const CANCEL_BULK_SEND: PagePath<EndpointId> = PagePath::new("/ajustes/webhooks/{id}/cancelar");

// Alerts
pub const ALERTS: PagePath = PagePath::new("/ajustes/alertas");
pub const EDIT_ALERTS: PagePath = PagePath::new("/ajustes/alertas/editar");
pub const TEST_ALERTS: PagePath = PagePath::new("/ajustes/alertas/teste");

// The catalogue of event types
pub const CATALOGUE: PagePath = PagePath::new("/ajustes/catalogo");
pub const TIDY_CATALOGUE: PagePath = PagePath::new("/ajustes/catalogo/limpar");
pub const NEW_TYPE: PagePath = PagePath::new("/ajustes/catalogo/novo");
pub const TYPE: PagePath<EventType> = PagePath::new("/ajustes/catalogo/tipos/{type}");
pub const EDIT_TYPE: PagePath<EventType> = PagePath::new("/ajustes/catalogo/tipos/{type}/editar");
pub const REMOVE_TYPE: PagePath<EventType> = PagePath::new("/ajustes/catalogo/tipos/{type}/remover");
pub const TRIGGER_TYPE: PagePath<EventType> = PagePath::new("/ajustes/catalogo/tipos/{type}/disparar");

// Members
pub const MEMBERS: PagePath = PagePath::new("/ajustes/membros");
pub const INVITE_MEMBER: PagePath = PagePath::new("/ajustes/membros/convidar");
pub const REVOKE_INVITATION: PagePath<LinkId> = PagePath::new("/ajustes/membros/convites/{id}/cancelar");
pub const CHANGE_ROLE: PagePath<UserId> = PagePath::new("/ajustes/membros/{id}/papel");
pub const CREATE_RESET_LINK: PagePath<UserId> = PagePath::new("/ajustes/membros/{id}/senha");
pub const REMOVE_MEMBER: PagePath<UserId> = PagePath::new("/ajustes/membros/{id}/remover");
pub const AUDIT: PagePath = PagePath::new("/ajustes/auditoria");

// The server
pub const SERVER: PagePath = PagePath::new("/ajustes/servidor");
pub const RESUME_SENDING: PagePath = PagePath::new("/ajustes/servidor/retomar");
pub const CONFIRM_KEY: PagePath = PagePath::new("/ajustes/servidor/chave");

// Help
pub const RECEIVING_GUIDE: PagePath = PagePath::new("/ajuda/receber");
pub const PUBLISHING_GUIDE: PagePath = PagePath::new("/ajuda/publicar");
pub const SIGNATURE_CHECKER: PagePath = PagePath::new("/ajuda/assinatura");
pub const API_REFERENCE: PagePath = PagePath::new("/ajuda/api");

/// The pages that belong to no workspace, with all that are below them.
const OUTSIDE_WORKSPACES: [&str; 8] = [
    SETUP.pattern(),
    LOGIN.pattern(),
    FORGOT_PASSWORD.pattern(),
    RESET_PASSWORD.pattern(),
    INVITATION.pattern(),
    DEMO.pattern(),
    ASSET.pattern(),
    LOGOUT.pattern(),
];

/// Whether this is the path of a workspace's page, with the workspace left out.
pub fn lacks_workspace(path: &str) -> bool {
    let is_outside = OUTSIDE_WORKSPACES.iter().any(|outside| first_segment(outside) == first_segment(path));
    !is_outside && split_workspace(path).0.is_none()
}

/// A page as it is reached in one workspace. One that belongs to none, or names its own, stays as it is.
pub fn in_workspace(slug: &str, page: impl ToUrl) -> PageUrl {
    let page = page.url();
    if lacks_workspace(page.without_prefix()) { WORKSPACE.of(slug).join(&page) } else { page }
}

/// The slug that a path starts with, if any, and the rest of the path.
pub fn split_workspace(path: &str) -> (Option<&str>, &str) {
    let Some(rest) = path.strip_prefix("/w/") else { return (None, path) };
    match rest.find('/') {
        Some(end) => (Some(&rest[..end]), &rest[end..]),
        None => (Some(rest), HOME.pattern()),
    }
}

fn first_segment(path: &str) -> Option<&str> {
    path.split(['/', '?', '#']).nth(1)
}

/// The page that approves `steel login`, with the code filled in.
pub fn device_with_code(code: &str) -> PageUrl {
    DEVICE.url().with("code", code)
}

/// The form for a new key, which belongs to the workspace and not to a person.
pub fn new_key() -> PageUrl {
    NEW_TOKEN.url().with("kind", TokenKind::Publish.name())
}

/// An endpoint's page, with its log narrowed to what is queued.
pub fn queue_of(endpoint: &EndpointId) -> PageUrl {
    ENDPOINT.of(endpoint).with("status", "PENDING,RETRYING")
}

/// An endpoint's page, with its log narrowed to what waits for another attempt.
pub fn retries_of(endpoint: &EndpointId) -> PageUrl {
    ENDPOINT.of(endpoint).with("status", "RETRYING")
}

pub fn dead_letters_of(endpoint: &EndpointId) -> PageUrl {
    DEAD_LETTERS.url().with("endpointId", &endpoint.to_string())
}

/// An event's deliveries, from `cursor` on.
pub fn deliveries_of(event: &EventId, cursor: &str) -> PageUrl {
    DELIVERIES.url().with("eventId", &event.to_string()).with("cursor", cursor)
}

/// A delivery's page, telling how its resend ended.
pub fn resend_outcome(delivery: &DeliveryId) -> PageUrl {
    DELIVERY.of(delivery).with("reenviada", "1")
}

/// A delivery's page, telling that it was not resent because it had changed.
pub fn resend_not_made(delivery: &DeliveryId) -> PageUrl {
    DELIVERY.of(delivery).with("mudou", "1")
}

/// A page that shows `endpoint`, scrolled to it and telling how its test ended.
pub fn test_outcome(page: &PageUrl, endpoint: &EndpointId, test: &DeliveryId) -> PageUrl {
    page.with("teste", &test.to_string()).with_fragment(endpoint)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_workspace_is_added_only_to_a_page_that_lacks_one() {
        let in_alfa = |path| in_workspace("alfa", PageUrl::requested(path, "a=1")).without_prefix().to_owned();
        assert_eq!(in_alfa("/"), "/w/alfa/?a=1");
        assert_eq!(in_alfa("/ajustes/webhooks"), "/w/alfa/ajustes/webhooks?a=1");
        for path in ["/w/beta/conta", "/w/beta", "/entrar", "/entrar/codigo", "/static/steel.js"] {
            assert_eq!(in_alfa(path), format!("{path}?a=1"));
        }
    }

    #[test]
    fn a_path_is_split_after_its_slug() {
        assert_eq!(split_workspace("/w/alfa/conta/senha"), (Some("alfa"), "/conta/senha"));
        assert_eq!(split_workspace("/w/alfa"), (Some("alfa"), "/"));
        assert_eq!(split_workspace("/workspaces/novo"), (None, "/workspaces/novo"));
    }
}
