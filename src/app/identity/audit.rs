//! Reading the audit log.

use crate::app::page::{Page, Paging};
use crate::app::{App, Result};
use crate::domain::id::AuditId;
use crate::domain::identity::access::{Administer, Grant};
use crate::domain::identity::audit::Entry;
use crate::store::identity::audit;

pub async fn list(app: &App, grant: Grant<Administer>, paging: Paging<AuditId>) -> Result<Page<Entry>> {
    let entries = app.store.read(move |db| audit::list(db, grant.workspace(), paging.cursor, paging.limit + 1)).await?;
    Ok(Page::of(entries, paging.limit, |entry| entry.id))
}
