//! Workspaces.

use crate::domain::access::{Role, Workspace};
use crate::domain::audit::Action;
use crate::domain::id::UserId;
use crate::domain::{catalogue, text};
use crate::store::audit::{self, Author, Subject};
use crate::store::{self, Db, Tx, event_types, people};

/// A new workspace, with its owner and the starter catalogue.
pub fn found(tx: &mut Tx, owner: UserId, name: String) -> store::Result<Workspace> {
    let workspace = Workspace { id: tx.new_id().0, slug: free_slug(tx, &name)?, name };
    people::insert_workspace(tx, &workspace)?;
    people::insert_member(tx, workspace.id, owner, Role::Owner)?;
    for definition in catalogue::starter_types() {
        event_types::save(tx, workspace.id, &definition)?;
    }
    let author = Author { user: Some(owner), ..Author::system(workspace.id) };
    audit::record(tx, author, Action::WorkspaceCreated, Subject::new(workspace.id, &workspace.name))?;
    Ok(workspace)
}

fn free_slug(db: &Db, name: &str) -> store::Result<String> {
    let base = Some(text::slug(name)).filter(|slug| !slug.is_empty()).unwrap_or_else(|| "workspace".to_owned());
    let (mut slug, mut number) = (base.clone(), 1);
    while people::slug_taken(db, &slug)? {
        number += 1;
        slug = format!("{base}-{number}");
    }
    Ok(slug)
}
