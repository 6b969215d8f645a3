//! Who did what. An entry is written in the transaction of the change that it records.

use rusqlite::params;

use super::{Result, Tx};
use crate::domain::access::Grant;
use crate::domain::audit::Action;
use crate::domain::id::{AuditId, Id, UserId, WorkspaceId};

/// Whom an entry names.
pub struct Author {
    pub workspace: WorkspaceId,
    pub user: Option<UserId>,
    pub token_name: Option<String>,
}

impl Author {
    /// The server itself, or its operator at the shell.
    pub fn system(workspace: WorkspaceId) -> Self {
        Self { workspace, user: None, token_name: None }
    }
}

impl<P> From<&Grant<P>> for Author {
    fn from(grant: &Grant<P>) -> Self {
        Self {
            workspace: grant.workspace(),
            user: grant.user(),
            token_name: grant.actor().token.as_ref().map(|token| token.name.clone()),
        }
    }
}

/// What was acted on.
pub struct Subject {
    key: i64,
    label: String,
    detail: Option<String>,
}

impl Subject {
    pub fn new(id: impl Id, label: impl Into<String>) -> Self {
        Self { key: id.key(), ..Self::named(label) }
    }

    /// For things that have a name but no id.
    pub fn named(label: impl Into<String>) -> Self {
        Self { key: 0, label: label.into(), detail: None }
    }

    pub fn with_detail(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }
}

pub fn record(tx: &mut Tx, author: impl Into<Author>, action: Action, subject: Subject) -> Result<()> {
    let Author { workspace, user, token_name } = author.into();
    let (id, now) = tx.new_id::<AuditId>();
    let sql = "INSERT INTO audit_entries (id, workspace, user, token_name, action, target, label, detail, created_at)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
    tx.run(sql, params![id, workspace, user, token_name, action, subject.key, subject.label, subject.detail, now])
        .map(drop)
}
