//! Reading the audit log.

use super::page::{Page, Paging};
use super::{App, Result};
use crate::domain::access::{Administer, Grant};
use crate::domain::audit::Entry;
use crate::domain::id::AuditId;
use crate::store::audit;

pub async fn list(app: &App, grant: Grant<Administer>, paging: Paging<AuditId>) -> Result<Page<Entry>> {
    let entries = app.store.read(move |db| audit::list(db, grant.workspace(), paging.cursor, paging.limit + 1)).await?;
    Ok(Page::of(entries, paging.limit, |entry| entry.id))
}
