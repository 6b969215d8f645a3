//! A person's own account.

use jiff::tz::TimeZone;

use super::guessing::confirm_password;
use super::passwords;
use super::sessions::{self, Client, Entry};
use crate::app::{App, Result};
use crate::domain::identity::access::{Grant, Personal, User};
use crate::domain::identity::account::Preferences;
use crate::domain::identity::audit::Action;
use crate::domain::problem::{At, Problem};
use crate::domain::secret::Secret;
use crate::domain::{limits, text};
use crate::msg;
use crate::store::identity::{audit, second_factors, users};
use crate::store::{self, Tx};

pub struct NewAccount {
    pub email: String,
    /// If it is blank, the part of the address before the `@` is taken.
    pub name: String,
    pub password: Secret,
    /// The browser's, which counts only if it is a known one.
    pub time_zone: Option<String>,
}

/// A new account that passed its checks.
pub(in crate::app) struct Newcomer {
    email: String,
    name: String,
    password_hash: String,
    preferences: Preferences,
}

impl Newcomer {
    pub async fn check(new: NewAccount) -> Result<Self> {
        let email = text::email(&new.email).at("email")?;
        let name = text::optional(Some(&new.name), limits::NAME_CHARS).at("name")?;
        let name = name.unwrap_or_else(|| email.split('@').next().unwrap_or_default().to_owned());
        let time_zone = new.time_zone.and_then(|zone| known_zone(&zone).ok());
        let password_hash = passwords::hash(new.password).await?;
        Ok(Self { email, name, password_hash, preferences: Preferences { language: None, time_zone } })
    }

    /// Someone who had left every workspace gets her old account back, reset, since the audit log refers to it.
    pub fn insert(self, tx: &mut Tx) -> store::Result<User> {
        let former = users::by_email(tx, &self.email)?.map(|(user, _)| user.id);
        let user = User { id: former.unwrap_or_else(|| tx.new_id().0), name: self.name, email: self.email };
        if former.is_some() {
            users::set_password(tx, &user, &self.password_hash)?;
            second_factors::remove(tx, user.id)?;
        } else {
            users::insert(tx, &user, &self.password_hash)?;
        }
        users::set_profile(tx, user.id, &user.name, &self.preferences)?;
        Ok(user)
    }
}

fn known_zone(name: &str) -> std::result::Result<String, Problem> {
    let known = TimeZone::get(name.trim()).ok().and_then(|zone| zone.iana_name().map(str::to_owned));
    known.ok_or_else(|| Problem::new("invalid_choice", msg!("unknown-time-zone")))
}

pub async fn update(app: &App, grant: Grant<Personal>, name: &str, mut preferences: Preferences) -> Result<()> {
    let user = grant.member()?.user.id;
    let name = text::required(name, limits::NAME_CHARS).at("name")?.to_owned();
    preferences.time_zone = preferences.time_zone.as_deref().map(known_zone).transpose().at("timeZone")?;
    Ok(app.store.transaction(move |tx| users::set_profile(tx, user, &name, &preferences)).await?)
}

/// Ends every session, and opens a new one for the browser that asked.
pub async fn change_password(
    app: &App,
    grant: Grant<Personal>,
    current: Secret,
    new: Secret,
    client: Client,
) -> Result<Entry> {
    let email = grant.member()?.user.email.clone();
    let proof = confirm_password(app, &email, current, &client, "current").await?;
    let password_hash = passwords::hash(new).await?;
    let write = move |tx: &mut Tx| {
        let user = proof.still_valid(tx)?;
        users::set_password(tx, &user, &password_hash)?;
        audit::record_about(tx, Some(user.id), Action::PasswordChanged, &user)?;
        sessions::open_verified(tx, &email, Some(grant.workspace()), &client)
    };
    app.store.transaction(write).await
}
