//! Ajustes › Auditoria

use itertools::Itertools;

use crate::app::page::Page;
use crate::domain::endpoints::options::OptionName;
use crate::domain::identity::access::Role;
use crate::domain::identity::audit::{Action, Entry};
use crate::web::pages::endpoints::option_fields;
use crate::web::pages::prelude::*;

#[derive(Template)]
#[template(path = "audit.html")]
struct AuditLog<'a> {
    ui: &'a Ui,
    page: Page<Entry>,
}

impl AuditLog<'_> {
    /// An entry's detail, in the reader's words. What it holds depends on the action.
    fn detail(&self, action: &Action, detail: &str) -> String {
        let ui = self.ui;
        match action {
            Action::EndpointUpdated => detail.split(", ").map(|name| field_label(ui, name)).unique().join("; "),
            Action::EndpointDisabled => ui.say(msg!("audit-automatic")),
            Action::DeliveriesExpired | Action::Recovered | Action::Replayed
                if let Ok(count) = detail.parse::<i64>() =>
            {
                ui.say(msg!("audit-deliveries", count = count))
            }
            Action::EventsErased if let Ok(count) = detail.parse::<i64>() => {
                ui.say(msg!("audit-events", count = count))
            }
            Action::MemberInvited | Action::MemberJoined | Action::RoleChanged
                if let Some(role) = Role::from_name(detail) =>
            {
                ui.say(role)
            }
            Action::TokenCreated | Action::TokenRevoked if let Some((hint, email)) = detail.split_once(", ") => {
                ui.say(msg!("audit-token-of", hint = hint, email = email))
            }
            _ => detail.to_owned(),
        }
    }
}

/// What the endpoint's form calls the field that the API calls `name`.
fn field_label(ui: &Ui, name: &str) -> String {
    if let Some(option) = OptionName::ALL.iter().find(|option| option.name() == name) {
        return option_fields::field(ui, *option).label;
    }
    match name {
        "url" => ui.say(msg!("endpoint-url")),
        "description" => ui.say(msg!("description")),
        "events" => ui.say(msg!("events")),
        "credentials" => ui.say(msg!("audit-credentials")),
        "headerNames" => ui.say(msg!("fixed-headers")),
        "hasClientCertificate" => ui.say(msg!("client-certificate")),
        "oauth2" => "OAuth2".to_owned(),
        other => other.to_owned(),
    }
}

pub async fn list(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    let page = app::identity::workspaces::audit_log(&visit.app, grant, visit.query.paging()?).await?;
    visit.page(msg!("audit"), AuditLog { ui: &visit.ui, page })
}
