//! Logging in and out.

use std::net::{IpAddr, Ipv6Addr};
use std::sync::Arc;
use std::time::Duration;

use super::{App, Code, Error, Result, links, passwords};
use crate::domain::access::{Actor, Grant, Personal, Role, User, Workspace};
use crate::domain::account::{LinkPurpose, Preferences, Session};
use crate::domain::id::{SessionId, UserId, WorkspaceId};
use crate::domain::secret::{Secret, SecretHash};
use crate::domain::throttle::Allowance;
use crate::domain::time::{MINUTE, Timestamp};
use crate::msg;
use crate::store::{Db, Tx, installation, members, second_factors, sessions, users, workspaces};

const PER_ACCOUNT: Allowance = Allowance { burst: 8, one_more_every: MINUTE };
const PER_ADDRESS: Allowance = Allowance { burst: 40, one_more_every: Duration::from_secs(10) };

/// The browser that is asking.
#[derive(Clone)]
pub struct Client {
    pub address: IpAddr,
    pub user_agent: String,
    /// The device cookie of its last login.
    pub device: Option<Secret>,
}

/// How far a login has got.
pub enum Entry {
    In {
        session: Secret,
        /// Shows later that this browser has known the password.
        device: Secret,
    },
    /// The password was right. This ticket and a code of the second factor finish it.
    NeedsCode(Secret),
}

/// Whose wrong passwords are counted together. None of these is an account alone, and a browser
/// that has logged in before counts apart, so nobody's guesses can lock the owner out.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Guesser {
    Address(IpAddr),
    AddressAtAccount(IpAddr, SecretHash),
    KnownDevice(SecretHash),
    /// These two count requests for a reset link.
    Mailbox(SecretHash),
    ResetAsker(IpAddr),
    Codes(UserId),
}

/// Someone who is logged in.
pub struct Visitor {
    pub session: Session,
    pub actor: Arc<Actor>,
    pub preferences: Preferences,
    pub workspaces: Vec<(Workspace, Role)>,
    pub is_held: bool,
    pub is_key_saved: bool,
}

/// That someone gave the password which had this hash.
pub(super) struct Proof {
    email: String,
    password_hash: String,
}

impl Proof {
    /// The password may have been changed while it was being checked.
    pub fn still_valid(&self, db: &Db) -> Result<User> {
        users::by_email(db, &self.email)?
            .filter(|(_, hash)| *hash == self.password_hash)
            .map(|(user, _)| user)
            .ok_or_else(wrong_login)
    }
}

fn wrong_login() -> Error {
    Error::new(Code::Unauthorized, msg!("wrong-login"))
}

/// The hash has a random salt and never leaves the server, so this cannot be guessed. The nonce
/// gives each browser an allowance of its own.
fn device_cookie(password_hash: &str, nonce: &str) -> Secret {
    Secret::new(format!("{nonce}.{}", const_hex::encode(Secret::new(format!("{nonce} {password_hash}")).hash())))
}

fn is_known_device(password_hash: &str, cookie: &Secret) -> bool {
    cookie
        .expose()
        .split_once('.')
        .is_some_and(|(nonce, _)| device_cookie(password_hash, nonce).hash() == cookie.hash())
}

/// One customer of IPv6 has a whole /64.
pub(super) fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

pub(super) async fn check_password(app: &App, email: &str, password: Secret, client: &Client) -> Result<Option<Proof>> {
    let (email, address) = (email.trim().to_lowercase(), network(client.address));
    let (account, lookup) = (Secret::new(&email).hash(), email.clone());
    let password_hash = app.store.read(move |db| users::by_email(db, &lookup)).await?.map(|(_, hash)| hash);
    let known = client
        .device
        .as_ref()
        .filter(|cookie| password_hash.as_ref().is_some_and(|hash| is_known_device(hash, cookie)));
    let guessers = match known {
        Some(cookie) => vec![(Guesser::KnownDevice(cookie.hash()), PER_ACCOUNT)],
        None => {
            vec![(Guesser::AddressAtAccount(address, account), PER_ACCOUNT), (Guesser::Address(address), PER_ADDRESS)]
        }
    };
    app.logins.lock().take(&guessers, Timestamp::now()).map_err(Error::rate_limited)?;
    if !passwords::verify(password, password_hash.clone()).await {
        return Ok(None);
    }
    app.logins.lock().give_back(&guessers);
    Ok(password_hash.map(|password_hash| Proof { email, password_hash }))
}

pub async fn log_in(app: &App, email: &str, password: Secret, client: Client) -> Result<Entry> {
    let proof = check_password(app, email, password, &client).await?.ok_or_else(wrong_login)?;
    app.store.write(move |tx| open(tx, &proof.still_valid(tx)?.email, None, &client)).await
}

/// A link that logs `email` in with no password, for an installation that is thrown away.
pub async fn demo_link(app: &App, email: String) -> Result<Secret> {
    Ok(app.store.write(move |tx| links::issue(tx, LinkPurpose::Demo, &email, None, None)).await?)
}

pub async fn log_in_to_demo(app: &App, link: Secret, client: Client) -> Result<Entry> {
    app.store.write(move |tx| open(tx, &links::find(tx, LinkPurpose::Demo, &link)?.email, None, &client)).await
}

/// Every way in goes through here, so that none passes by a second factor.
pub(super) fn open(tx: &mut Tx, email: &str, workspace: Option<WorkspaceId>, client: &Client) -> Result<Entry> {
    let (user, _) = users::by_email(tx, email)?.ok_or_else(wrong_login)?;
    match second_factors::codes_left(tx, user.id)? {
        Some(_) => Ok(Entry::NeedsCode(links::issue(tx, LinkPurpose::SecondFactor, email, None, None)?)),
        None => open_verified(tx, email, workspace, client),
    }
}

/// Starts in `workspace`, or else in the first that she joined.
pub(super) fn open_verified(
    tx: &mut Tx,
    email: &str,
    workspace: Option<WorkspaceId>,
    client: &Client,
) -> Result<Entry> {
    let (user, password_hash) = users::by_email(tx, email)?.ok_or_else(wrong_login)?;
    let first = workspaces::of_user(tx, user.id)?.first().map(|(workspace, _)| workspace.id);
    let workspace = workspace.or(first).ok_or_else(|| Error::new(Code::Forbidden, msg!("no-workspace")))?;
    let ((id, now), secret) = (tx.new_id(), Secret::random(""));
    let (user_agent, address) = (client.user_agent.chars().take(300).collect(), client.address.to_string());
    sessions::insert(
        tx,
        &Session { id, workspace, user: user.id, user_agent, address, created_at: now, last_seen_at: now },
        &secret.hash(),
    )?;
    Ok(Entry::In { session: secret, device: device_cookie(&password_hash, &id.to_string()) })
}

/// Read anew for every page, so that a removal or a reset from the shell holds at once.
pub async fn recognise(app: &App, secret: &Secret) -> Result<Option<Visitor>> {
    let (hash, key_version) = (secret.hash(), app.keyring.version());
    let read = move |db: &Db| -> Result<_> {
        let Some(session) = sessions::by_hash(db, &hash)? else { return Ok(None) };
        let Some(member) = members::find(db, session.workspace, session.user)? else { return Ok(None) };
        let actor =
            Arc::new(Actor { workspace: workspaces::get(db, session.workspace)?, member: Some(member), token: None });
        let installation = installation::get(db)?;
        Ok(Some(Visitor {
            is_held: installation.is_held,
            is_key_saved: installation.saved_key == key_version,
            actor,
            preferences: users::preferences(db, session.user)?,
            workspaces: workspaces::of_user(db, session.user)?,
            session,
        }))
    };
    let visitor = app.store.read(read).await?;
    if let Some(Visitor { session, .. }) = &visitor
        && Timestamp::now().since(session.last_seen_at) > MINUTE * 5
    {
        let id = session.id;
        app.store.jot(move |tx| sessions::touch(tx, id));
    }
    Ok(visitor)
}

pub async fn list(app: &App, grant: Grant<Personal>) -> Result<Vec<Session>> {
    let user = grant.member()?.user.id;
    Ok(app.store.read(move |db| sessions::of_user(db, user)).await?)
}

pub async fn end(app: &App, grant: Grant<Personal>, id: SessionId) -> Result<()> {
    let user = grant.member()?.user.id;
    app.store.write(move |tx| sessions::delete(tx, user, id)?.then_some(()).ok_or_else(Error::not_found)).await
}

pub async fn switch_workspace(app: &App, visitor: &Visitor, workspace: WorkspaceId) -> Result<()> {
    let id = visitor.session.id;
    app.store.write(move |tx| sessions::move_to(tx, id, workspace)?.then_some(()).ok_or_else(Error::not_found)).await
}
