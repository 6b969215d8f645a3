//! Logging in and out.

use std::sync::Arc;

pub use super::guessing::Client;
use super::guessing::{check_password, device_cookie, wrong_login};
use super::links;
use crate::app::{App, Code, Error, Result};
use crate::domain::id::{SessionId, WorkspaceId};
use crate::domain::identity::access::{Actor, Grant, Personal, Role, Workspace};
use crate::domain::identity::account::{LinkPurpose, Preferences, Session};
use crate::domain::secret::{Secret, SecretHash};
use crate::domain::time::{MINUTE, Timestamp};
use crate::msg;
use crate::store::identity::{members, second_factors, sent_forms, sessions, users, workspaces};
use crate::store::{Db, Tx, installation};

const USER_AGENT_CHARS: usize = 300;

/// How far a login has got.
pub enum Entry {
    In {
        session: Secret,
        /// Shows later that this browser has known the password.
        device: Secret,
    },
    /// The password was right. This ticket and a code of the second factor finish it. After a dot,
    /// it may name the workspace to start in.
    NeedsCode(Secret),
}

/// Someone who is logged in.
pub struct Visitor {
    pub session: Session,
    pub actor: Arc<Actor>,
    pub preferences: Preferences,
    pub workspaces: Vec<(Workspace, Role)>,
    /// Those of her workspaces in which she can see an endpoint failing.
    pub failing: Vec<WorkspaceId>,
    /// The installation has no other workspace, so this one cannot be deleted.
    pub is_last_workspace: bool,
    pub is_held: bool,
    pub is_key_saved: bool,
}

impl Visitor {
    /// Its name, with its slug if another of hers has that name too.
    pub fn name_of(&self, workspace: &Workspace) -> String {
        let has_twin =
            self.workspaces.iter().any(|(other, _)| other.id != workspace.id && other.name == workspace.name);
        if has_twin { format!("{} ({})", workspace.name, workspace.slug) } else { workspace.name.clone() }
    }

    pub fn is_failing(&self, workspace: &Workspace) -> bool {
        self.failing.contains(&workspace.id)
    }

    /// Her workspaces, besides the one that she is in.
    pub fn others(&self) -> Vec<&Workspace> {
        let hers = self.workspaces.iter().map(|(workspace, _)| workspace);
        hers.filter(|workspace| workspace.id != self.actor.workspace.id).collect()
    }

    pub fn is_failing_elsewhere(&self) -> bool {
        self.failing.iter().any(|id| *id != self.actor.workspace.id)
    }
}

pub async fn log_in(app: &App, email: &str, password: Secret, client: Client) -> Result<Entry> {
    let proof = check_password(app, email, password, &client).await?.ok_or_else(wrong_login)?;
    let write = move |tx: &mut Tx| {
        let user = proof.still_valid(tx)?;
        open(tx, &user.email, None, &client)
    };
    app.store.transaction(write).await
}

/// A link that logs `email` in with no password, for an installation that is thrown away.
pub async fn demo_link(app: &App, email: String) -> Result<Secret> {
    Ok(app.store.transaction(move |tx| links::issue(tx, LinkPurpose::Demo, &email, None, None)).await?)
}

pub async fn log_in_to_demo(app: &App, link: Secret, client: Client) -> Result<Entry> {
    let write = move |tx: &mut Tx| {
        let link = links::find(tx, LinkPurpose::Demo, &link)?;
        open(tx, &link.email, None, &client)
    };
    app.store.transaction(write).await
}

/// Every way of logging in goes through here, so that none skips the second factor.
pub(in crate::app) fn open(tx: &mut Tx, email: &str, workspace: Option<WorkspaceId>, client: &Client) -> Result<Entry> {
    let (user, _) = users::by_email(tx, email)?.ok_or_else(wrong_login)?;
    let has_second_factor = second_factors::codes_left(tx, user.id)?.is_some();
    if !has_second_factor {
        return open_verified(tx, email, workspace, client);
    }
    let mut ticket = links::issue(tx, LinkPurpose::SecondFactor, email, None, None)?;
    if let Some(workspace) = workspace {
        ticket = Secret::new(format!("{}.{workspace}", ticket.expose()));
    }
    Ok(Entry::NeedsCode(ticket))
}

/// Starts in `workspace`, or else in the one that she used last.
pub(super) fn open_verified(
    tx: &mut Tx,
    email: &str,
    workspace: Option<WorkspaceId>,
    client: &Client,
) -> Result<Entry> {
    let (user, password_hash) = users::by_email(tx, email)?.ok_or_else(wrong_login)?;
    let hers: Vec<_> = workspaces::of_user(tx, user.id)?.iter().map(|(workspace, _)| workspace.id).collect();
    let workspace = workspace
        .filter(|id| hers.contains(id))
        .or(members::last_used(tx, user.id)?)
        .ok_or_else(|| Error::new(Code::Forbidden, msg!("no-workspace")))?;
    let (id, now) = tx.new_id();
    let session = Session {
        id,
        workspace,
        user: user.id,
        user_agent: client.user_agent.chars().take(USER_AGENT_CHARS).collect(),
        address: client.address.to_string(),
        created_at: now,
        last_seen_at: now,
    };
    let secret = Secret::random("");
    sessions::insert(tx, &session, &secret.hash())?;
    members::note_use(tx, workspace, user.id)?;
    Ok(Entry::In { session: secret, device: device_cookie(&password_hash, &id.to_string()) })
}

/// Read anew for every page, so that a removal or a reset from the shell holds at once.
///
/// She is in the workspace with this slug if it is one of hers, and otherwise in the one that she used last.
pub async fn recognise(app: &App, secret: &Secret, slug: Option<String>) -> Result<Option<Visitor>> {
    let hash = secret.hash();
    let key_version = app.keyring.version();
    let read = move |db: &Db| -> Result<_> {
        let Some(session) = sessions::by_hash(db, &hash)? else { return Ok(None) };
        let hers = workspaces::of_user(db, session.user)?;
        let workspace = match hers.iter().find(|(workspace, _)| Some(&workspace.slug) == slug.as_ref()) {
            Some((named, _)) => named.clone(),
            None => workspaces::get(db, session.workspace)?,
        };
        let Some(member) = members::find(db, workspace.id, session.user)? else { return Ok(None) };
        let actor = Arc::new(Actor { workspace, member: Some(member), token: None });
        let installation = installation::get(db)?;
        Ok(Some(Visitor {
            is_held: installation.is_held,
            is_key_saved: installation.saved_key == key_version,
            actor,
            preferences: users::preferences(db, session.user)?,
            is_last_workspace: workspaces::count(db)? == 1,
            workspaces: hers,
            failing: workspaces::failing_of_user(db, session.user)?,
            session,
        }))
    };
    let visitor = app.store.read(read).await?;
    if let Some(Visitor { session, .. }) = &visitor
        && Timestamp::now().since(session.last_seen_at) > MINUTE * 5
    {
        let id = session.id;
        app.store.write_in_background(move |tx| sessions::touch(tx, id));
    }
    Ok(visitor)
}

pub async fn list(app: &App, grant: Grant<Personal>) -> Result<Vec<Session>> {
    let user = grant.member()?.user.id;
    Ok(app.store.read(move |db| sessions::of_user(db, user)).await?)
}

pub async fn end(app: &App, grant: Grant<Personal>, id: SessionId) -> Result<()> {
    let user = grant.member()?.user.id;
    let was_found = app.store.transaction(move |tx| sessions::delete(tx, user, id)).await?;
    if was_found { Ok(()) } else { Err(Error::not_found()) }
}

/// Remembers the workspace that she is in, for addresses that name none.
pub async fn note_workspace(app: &App, visitor: &Visitor) {
    let workspace = visitor.actor.workspace.id;
    if workspace != visitor.session.workspace {
        // The page is shown even if this cannot be written, as on a full disk.
        move_to(app, visitor, workspace).await.ok();
    }
}

/// Makes this workspace the one that she used last.
pub async fn move_to(app: &App, visitor: &Visitor, workspace: WorkspaceId) -> Result<()> {
    let Session { id, user, .. } = visitor.session;
    let write = move |tx: &mut Tx| {
        sessions::move_to(tx, id, workspace)?;
        members::note_use(tx, workspace, user)
    };
    Ok(app.store.transaction(write).await?)
}

/// Whether a form with this hash has acted, in a session that still exists.
pub async fn has_form_acted(app: &App, form: SecretHash) -> Result<bool> {
    Ok(app.store.read(move |db| sent_forms::exists(db, &form)).await?)
}

pub fn note_form_acted(app: &App, session: SessionId, form: SecretHash) {
    app.store.write_in_background(move |tx| sent_forms::insert(tx, session, &form));
}
