//! Ajustes › Servidor, and the buttons of the owner's banners.

use bytesize::ByteSize;

use crate::app::installation::{self, Room, Status};
use crate::domain::alerts::alert::AlertKind;
use crate::domain::i18n::Language;
use crate::web::pages::prelude::*;

#[derive(Template)]
#[template(path = "status.html")]
struct StatusPage<'a> {
    ui: &'a Ui,
    status: Status,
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
    let status = installation::status(&visit.app, grant).await?;
    visit.page(msg!("server"), StatusPage { ui: &visit.ui, status, has_mail: visit.app.has_mail() })
}

pub async fn resume(visit: &Visit, grant: Grant<Own>) -> Result<HttpResponse> {
    installation::resume(&visit.app, grant).await?;
    visit.done(visit.next_or(urls::HOME), Notice::BulkStarted)
}

pub async fn confirm_key(visit: &Visit, grant: Grant<Own>) -> Result<HttpResponse> {
    installation::confirm_key_is_saved(&visit.app, grant).await?;
    visit.done(visit.next_or(urls::HOME), Notice::Saved)
}
