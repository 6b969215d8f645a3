//! A second factor for logging in to the pages.

use super::guessing::{Guesser, confirm_password};
use super::links;
use super::resets::user_by_email;
use super::sessions::{self, Client, Entry};
use crate::app::{App, Code, Error, Result};
use crate::domain::id::{Id, SessionId, UserId};
use crate::domain::identity::access::{Grant, Personal, User};
use crate::domain::identity::account::{Link, LinkPurpose};
use crate::domain::identity::audit::Action;
use crate::domain::identity::second_factor::{self, Authenticator};
use crate::domain::identity::throttle::Allowance;
use crate::domain::installation::keyring::Keyring;
use crate::domain::problem::Problem;
use crate::domain::secret::Secret;
use crate::domain::time::{MINUTE, Timestamp};
use crate::msg;
use crate::store::identity::{audit, second_factors};
use crate::store::installation::secrets::{self, Slot};
use crate::store::{self, Db, Tx};

/// Only someone who knows the password can use these up.
const CODE_TRIES: Allowance = Allowance { burst: 6, one_more_every: MINUTE.saturating_mul(5) };

fn wrong_code() -> Error {
    Problem::new("wrong_code", msg!("wrong-code")).at("code").into()
}

/// `None` if she has no second factor.
pub async fn codes_left(app: &App, grant: Grant<Personal>) -> Result<Option<usize>> {
    let user = grant.member()?.user.id;
    Ok(app.store.read(move |db| second_factors::codes_left(db, user)).await?)
}

pub struct Enrolment {
    pub authenticator: Authenticator,
    pub code: String,
    pub password: Secret,
    /// Her other sessions end.
    pub session: SessionId,
}

/// Returns the recovery codes, which are never shown again.
pub async fn enable(app: &App, grant: Grant<Personal>, enrolment: Enrolment, client: Client) -> Result<Vec<String>> {
    let Enrolment { authenticator, code, password, session } = enrolment;
    let user = grant.member()?.user.clone();
    let keyring = app.keyring.clone();
    let step = authenticator.check(&code, Timestamp::now()).ok_or_else(wrong_code)?;
    confirm_password(app, &user.email, password, &client, "password").await?;
    let write = move |tx: &mut Tx| {
        second_factors::enable(tx, &keyring, user.id, &authenticator.url(), step)?;
        store::identity::sessions::delete_others(tx, user.id, session)?;
        audit::record_about(tx, Some(user.id), Action::SecondFactorOn, &user)?;
        issue_codes(tx, user.id)
    };
    app.store.transaction(write).await
}

/// Returns new recovery codes. The old ones stop working.
pub async fn renew_codes(app: &App, grant: Grant<Personal>, password: Secret, client: Client) -> Result<Vec<String>> {
    let user = grant.member()?.user.clone();
    confirm_password(app, &user.email, password, &client, "password").await?;
    let write = move |tx: &mut Tx| {
        if second_factors::codes_left(tx, user.id)?.is_none() {
            return Err(Error::new(Code::Validation, msg!("second-factor-is-off")));
        }
        audit::record_about(tx, Some(user.id), Action::RecoveryCodesRenewed, &user)?;
        issue_codes(tx, user.id)
    };
    app.store.transaction(write).await
}

fn issue_codes(tx: &Tx, user: UserId) -> Result<Vec<String>> {
    let codes = second_factor::recovery_codes();
    let hashes: Vec<_> = codes.iter().map(|code| second_factor::recovery_hash(code)).collect();
    second_factors::set_recovery_codes(tx, user, &hashes)?;
    Ok(codes)
}

fn remove_from(tx: &mut Tx, author: Option<UserId>, user: &User) -> Result<()> {
    second_factors::remove(tx, user.id)?;
    Ok(audit::record_about(tx, author, Action::SecondFactorOff, user)?)
}

pub async fn remove(app: &App, grant: Grant<Personal>, password: Secret, client: Client) -> Result<()> {
    let user = grant.member()?.user.clone();
    confirm_password(app, &user.email, password, &client, "password").await?;
    app.store.transaction(move |tx| remove_from(tx, Some(user.id), &user)).await
}

pub async fn remove_as_operator(app: &App, email: String) -> Result<()> {
    app.store.transaction(move |tx| remove_from(tx, None, &user_by_email(tx, &email)?)).await
}

/// The login that a ticket of [`Entry::NeedsCode`] stands for.
fn find_login(db: &Db, ticket: &Secret) -> Result<(User, Link)> {
    let secret = ticket.expose().split('.').next().unwrap_or_default();
    let link = links::find(db, LinkPurpose::SecondFactor, &Secret::new(secret))?;
    Ok((user_by_email(db, &link.email)?, link))
}

/// Whose code is awaited. It is not found once the ticket has expired, or a newer login has replaced it.
pub async fn awaited(app: &App, ticket: Secret) -> Result<User> {
    let (user, _) = app.store.read(move |db| find_login(db, &ticket)).await?;
    Ok(user)
}

/// Finishes a login that [`Entry::NeedsCode`] interrupted, with the app's code or a recovery code.
pub async fn complete(app: &App, ticket: Secret, code: String, client: Client) -> Result<Entry> {
    let workspace = ticket.expose().split_once('.').and_then(|(_, workspace)| Id::parse(workspace));
    let user = awaited(app, ticket.clone()).await?;
    let guesser = [(Guesser::Codes(user.id), CODE_TRIES)];
    app.logins.lock().take(&guesser, Timestamp::steady()).map_err(Error::rate_limited)?;
    let keyring = app.keyring.clone();
    let write = move |tx: &mut Tx| {
        let (user, link) = find_login(tx, &ticket)?;
        if !use_code(tx, &keyring, &user, &code)? {
            return Err(wrong_code());
        }
        store::identity::links::delete(tx, link.id)?;
        sessions::open_verified(tx, &user.email, workspace, &client)
    };
    let entry = app.store.transaction(write).await?;
    app.logins.lock().give_back(&guesser);
    Ok(entry)
}

/// Whether it is the app's present code or a recovery code. Either works only once.
fn use_code(tx: &mut Tx, keyring: &Keyring, user: &User, code: &str) -> store::Result<bool> {
    if let Some(url) = secrets::open(tx, keyring, Slot::SecondFactor(user.id))?
        && let Some(authenticator) = Authenticator::parse(&url)
        && let Some(step) = authenticator.check(code, Timestamp::now())
    {
        return second_factors::use_step(tx, user.id, step);
    }
    let is_recovery_code = second_factors::use_recovery_code(tx, user.id, &second_factor::recovery_hash(code))?;
    if is_recovery_code {
        audit::record_about(tx, Some(user.id), Action::RecoveryCodeUsed, user)?;
    }
    Ok(is_recovery_code)
}
