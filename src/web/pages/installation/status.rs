//! Ajustes › Servidor, and the buttons of the owner's banners.

use bytesize::ByteSize;

use crate::app::identity::sessions::Visitor;
use crate::app::identity::workspaces;
use crate::app::installation::{self, Room, Status};
use crate::domain::alerts::alert::AlertKind;
use crate::domain::i18n::Language;
use crate::domain::identity::access::Workspace;
use crate::web::pages::prelude::*;

#[derive(Template)]
#[template(path = "status.html")]
struct StatusPage<'a> {
    ui: &'a Ui,
    visitor: &'a Visitor,
    status: Status,
    failing: Vec<Workspace>,
    being_erased: Vec<String>,
    has_mail: bool,
}

impl StatusPage<'_> {
    fn size(&self, bytes: &u64) -> String {
        let text = ByteSize(*bytes).display().si().to_string();
        if self.ui.language == Language::English { text } else { text.replace('.', ",") }
    }

    fn trouble(&self, kind: AlertKind) -> Option<&str> {
        self.status.troubles.iter().find(|(known, _)| *known == kind).map(|(_, detail)| detail.as_str())
    }
}

pub async fn show(visit: &Visit, grant: Grant<Own>) -> Result<HttpResponse> {
    let content = StatusPage {
        ui: &visit.ui,
        visitor: visit.visitor()?,
        status: installation::status(&visit.app, grant.clone()).await?,
        failing: installation::failing_workspaces(&visit.app, grant.clone()).await?,
        being_erased: workspaces::being_erased(&visit.app, grant).await?,
        has_mail: visit.app.has_mail(),
    };
    visit.page(msg!("server"), content)
}

pub async fn resume(visit: &Visit, grant: Grant<Own>) -> Result<HttpResponse> {
    installation::resume(&visit.app, grant).await?;
    visit.done(visit.next_or(urls::HOME), Notice::BulkStarted)
}

pub async fn confirm_key(visit: &Visit, grant: Grant<Own>) -> Result<HttpResponse> {
    installation::confirm_key_is_saved(&visit.app, grant).await?;
    visit.done(visit.next_or(urls::HOME), Notice::Saved)
}
