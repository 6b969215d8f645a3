//! Ajustes › Auditoria

use super::prelude::*;
use crate::app::page::Page;
use crate::domain::audit::Entry;
use crate::web::labels;

#[derive(Template)]
#[template(path = "audit.html")]
struct AuditLog<'a> {
    ui: &'a Ui,
    page: Page<Entry>,
}

pub async fn list(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    visit.page(
        msg!("audit"),
        AuditLog { ui: &visit.ui, page: app::audit::list(&visit.app, grant, visit.query.paging()?).await? },
    )
}
