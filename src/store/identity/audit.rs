//! Who did what. An entry is written in the transaction of the change that it records.

use const_format::formatcp;
use rusqlite::params;

use super::workspaces;
use crate::domain::endpoints::url_secrets;
use crate::domain::id::{AuditId, Id, UserId, WorkspaceId};
use crate::domain::identity::access::{Grant, User};
use crate::domain::identity::account::Exposure;
use crate::domain::identity::audit::{Action, Entry};
use crate::domain::time::Timestamp;
use crate::store::{Db, Result, Tx};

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

    pub fn person(workspace: WorkspaceId, user: UserId) -> Self {
        Self { workspace, user: Some(user), token_name: None }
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
}

/// For what happens to an account, which each of its workspaces should know of.
pub fn record_about(tx: &mut Tx, author: Option<UserId>, action: Action, user: &User) -> Result<()> {
    for (workspace, _) in workspaces::of_user(tx, user.id)? {
        let author = Author { workspace: workspace.id, user: author, token_name: None };
        record(tx, author, action, Subject::new(user.id, &user.email))?;
    }
    Ok(())
}

/// Newest first.
pub fn list(db: &Db, workspace: WorkspaceId, before: Option<AuditId>, limit: usize) -> Result<Vec<Entry>> {
    let sql = "SELECT a.*, u.email
               FROM audit_entries a
               LEFT JOIN users u ON u.id = a.user
               WHERE a.workspace = ? AND a.id < ?
               ORDER BY a.id DESC
               LIMIT ?";
    db.all(sql, params![workspace, before.map_or(i64::MAX, Id::key), limit], |row| {
        Ok(Entry {
            id: row.get("id")?,
            email: row.get("email")?,
            token_name: row.get("token_name")?,
            action: row.get("action")?,
            label: row.get("label")?,
            detail: row.get("detail")?,
            created_at: row.get("created_at")?,
        })
    })
}

/// Who has seen each secret and key that still works, if only through an overlap.
pub fn exposures(db: &Db, workspace: WorkspaceId) -> Result<Vec<Exposure>> {
    /// The rotation that made the next secret noted the hint of the one that it replaced.
    const REPLACED_HINT: &str = "
        SELECT r.detail FROM audit_entries r
        WHERE r.target = p.id AND r.target != 0 AND r.action = 'secret.rotated'
          AND r.id > (SELECT min(id) FROM secrets WHERE owner = p.id AND purpose = 'signing' AND id > s.id)
        ORDER BY r.id
        LIMIT 1";
    // An entry is about the signing secret that was the newest when it was written, which the order of ids shows.
    let sql = formatcp!(
        "SELECT DISTINCT u.id AS user_id, u.email AS email, p.id AS endpoint,
                         p.description AS name, p.url AS url, s.expires_at AS until,
                         iif(s.expires_at, coalesce(({REPLACED_HINT}), 'whsec_…'), p.secret_hint) AS hint
         FROM endpoints p
         JOIN secrets s
           ON s.owner = p.id AND s.purpose = 'signing' AND (s.expires_at IS NULL OR s.expires_at > ?2)
         CROSS JOIN audit_entries a
           ON a.target = p.id AND a.target != 0 AND a.id > s.id
          AND NOT EXISTS (SELECT 1 FROM secrets
                          WHERE owner = p.id AND purpose = 'signing' AND id BETWEEN s.id + 1 AND a.id)
         JOIN users u ON u.id = a.user
         WHERE p.workspace = ?1 AND a.action IN ('endpoint.created', 'secret.revealed', 'secret.rotated')
         UNION ALL
         SELECT u.id, u.email, NULL, t.name, NULL, NULL, t.hint
         FROM tokens t
         CROSS JOIN audit_entries a ON a.target = t.id AND a.target != 0
         JOIN users u ON u.id = a.user
         WHERE t.workspace = ?1 AND t.user IS NULL AND a.action = 'token.created'"
    );
    db.all(sql, params![workspace, Timestamp::now()], |row| {
        let name: Option<String> = row.get("name")?;
        let url: Option<String> = row.get("url")?;
        Ok(Exposure {
            user: row.get("user_id")?,
            email: row.get("email")?,
            endpoint: row.get("endpoint")?,
            label: name.or_else(|| url_secrets::host_and_path(&url?)).unwrap_or_default(),
            hint: row.get("hint")?,
            until: row.get("until")?,
        })
    })
}

/// Whether an entry about `target` has this action and detail.
pub fn mentions(db: &Db, target: impl Id, action: Action, detail: &str) -> Result<bool> {
    let sql =
        "SELECT EXISTS (SELECT 1 FROM audit_entries WHERE target = ? AND target != 0 AND action = ? AND detail = ?)";
    db.value(sql, params![target.key(), action, detail])
}
