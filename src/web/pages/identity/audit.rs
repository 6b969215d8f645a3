//! Ajustes › Auditoria

use crate::app::page::Page;
use crate::domain::identity::audit::Entry;
use crate::web::labels;
use crate::web::pages::prelude::*;

#[derive(Template)]
#[template(path = "audit.html")]
struct AuditLog<'a> {
    ui: &'a Ui,
    page: Page<Entry>,
}

pub async fn list(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    let page = app::identity::workspaces::audit_log(&visit.app, grant, visit.query.paging()?).await?;
    visit.page(msg!("audit"), AuditLog { ui: &visit.ui, page })
}
