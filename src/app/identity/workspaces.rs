//! Creating, renaming and deleting a workspace, and reading its audit log.

use super::sessions::Visitor;
use crate::app::page::{Page, Paging};
use crate::app::{App, Code, Error, Result};
use crate::domain::events::catalogue;
use crate::domain::id::{AuditId, DeliveryId, EndpointId, EventId, Id, UserId, WorkspaceId};
use crate::domain::identity::access::{Administer, Grant, Own, Role, User, Workspace};
use crate::domain::identity::audit::{Action, Entry};
use crate::domain::problem::{At, Problem};
use crate::domain::{limits, text};
use crate::msg;
use crate::store::events::event_types;
use crate::store::identity::audit::{self, Author, Subject};
use crate::store::identity::{deletion, members, workspaces};
use crate::store::{self, Db, Tx};

pub async fn create(app: &App, grant: Grant<Own>, name: &str) -> Result<Workspace> {
    let owner = grant.member()?.user.id;
    let name = text::required(name, limits::NAME_CHARS).at("name")?.to_owned();
    let write = move |tx: &mut Tx| {
        check_name_is_free(tx, &name, None)?;
        Ok(found(tx, owner, name)?)
    };
    app.store.transaction(write).await
}

/// The slug stays, so that bookmarks and the links in alerts go on working.
pub async fn rename(app: &App, grant: Grant<Administer>, name: &str) -> Result<()> {
    let name = text::required(name, limits::NAME_CHARS).at("name")?.to_owned();
    let write = move |tx: &mut Tx| {
        let current = workspaces::get(tx, grant.workspace())?;
        // Names could once repeat, and those that do may stay.
        if name == current.name {
            return Ok(());
        }
        check_name_is_free(tx, &name, Some(current.id))?;
        let workspace = Workspace { name, ..current };
        workspaces::save(tx, &workspace)?;
        Ok(audit::record(tx, &grant, Action::WorkspaceRenamed, Subject::new(workspace.id, workspace.name))?)
    };
    app.store.transaction(write).await
}

fn check_name_is_free(db: &Db, name: &str, own: Option<WorkspaceId>) -> Result<()> {
    let is_taken = workspaces::list(db)?.iter().any(|other| Some(other.id) != own && other.is_called(name));
    if is_taken {
        return Err(Problem::new("taken", msg!("workspace-name-taken")).at("name").into());
    }
    Ok(())
}

/// The members who are in no other workspace, and so can no longer log in once this one is deleted.
pub async fn stranded_by_deletion(app: &App, grant: Grant<Own>) -> Result<Vec<User>> {
    let read = move |db: &Db| {
        let mut stranded = Vec::new();
        for member in members::list(db, grant.workspace())? {
            if workspaces::of_user(db, member.user.id)?.len() == 1 {
                stranded.push(member.user);
            }
        }
        Ok(stranded)
    };
    app.store.read(read).await
}

/// It is gone at once for everyone, and `upkeep` then erases its data. Its name is free again, but never its slug.
pub async fn delete(app: &App, grant: Grant<Own>, typed_name: &str) -> Result<()> {
    let owner = grant.member()?.user.id;
    let id = grant.workspace();
    let typed_name = text::one_line(typed_name);
    let write = move |tx: &mut Tx| {
        // She may have lost the role, or another owner may have deleted it, since her request was let in.
        members::find(tx, id, owner)?.filter(|member| member.role == Role::Owner).ok_or_else(Error::not_found)?;
        if workspaces::count(tx)? == 1 {
            return Err(Error::new(Code::Validation, msg!("last-workspace")));
        }
        let name = workspaces::get(tx, id)?.name;
        if typed_name != text::one_line(&name) {
            return Err(Problem::new("mismatch", msg!("workspace-name-differs")).at("name").into());
        }
        deletion::begin(tx, id)?;
        // Its own audit log goes with it.
        for (other, role) in workspaces::of_user(tx, owner)? {
            if role == Role::Owner {
                audit::record(tx, Author::person(other.id, owner), Action::WorkspaceDeleted, Subject::new(id, &name))?;
            }
        }
        Ok(())
    };
    app.store.transaction(write).await?;
    tracing::info!(workspace = %id, user = %owner, "a workspace was deleted");
    Ok(())
}

/// The names of the deleted workspaces whose data is still being erased.
pub async fn being_erased(app: &App, _: Grant<Own>) -> Result<Vec<String>> {
    let unfinished = app.store.read(deletion::unfinished).await?;
    Ok(unfinished.into_iter().map(|(_, name)| name).collect())
}

/// The one among her workspaces that has the endpoint, event or delivery with this id.
pub async fn holding<'a>(app: &App, visitor: &'a Visitor, id: &str) -> Result<Option<&'a Workspace>> {
    let key = EndpointId::parse(id)
        .map(Id::key)
        .or(DeliveryId::parse(id).map(Id::key))
        .or(EventId::parse(id).map(|event| event.key.key()));
    let Some(key) = key else { return Ok(None) };
    let holder = app.store.read(move |db| workspaces::holding(db, key)).await?;
    let mut hers = visitor.workspaces.iter().map(|(workspace, _)| workspace);
    Ok(hers.find(|workspace| Some(workspace.id) == holder))
}

pub async fn audit_log(app: &App, grant: Grant<Administer>, paging: Paging<AuditId>) -> Result<Page<Entry>> {
    let entries = app.store.read(move |db| audit::list(db, grant.workspace(), paging.cursor, paging.limit + 1)).await?;
    Ok(Page::of(entries, paging.limit, |entry| entry.id))
}

/// A new workspace, with its owner and the starter catalogue.
pub fn found(tx: &mut Tx, owner: UserId, name: String) -> store::Result<Workspace> {
    let workspace = Workspace { id: tx.new_id().0, slug: free_slug(tx, &name)?, name };
    workspaces::save(tx, &workspace)?;
    members::save(tx, workspace.id, owner, Role::Owner)?;
    for definition in catalogue::starter_types() {
        event_types::save(tx, workspace.id, &definition)?;
    }
    let subject = Subject::new(workspace.id, &workspace.name);
    audit::record(tx, Author::person(workspace.id, owner), Action::WorkspaceCreated, subject)?;
    Ok(workspace)
}

fn free_slug(db: &Db, name: &str) -> store::Result<String> {
    let mut base = text::slug(name);
    if base.is_empty() {
        base = "workspace".to_owned();
    }
    let mut slug = base.clone();
    let mut number = 1;
    while workspaces::slug_taken(db, &slug)? {
        number += 1;
        slug = format!("{base}-{number}");
    }
    Ok(slug)
}
