//! The alerts of a workspace: those that were raised, who is told, and a test message.

use std::time::Duration;

use itertools::Itertools;

use super::page::{Page, Paging};
use super::{App, Result};
use crate::domain::alerts::alert::{Alert, AlertKind, AlertSettings, Raised};
use crate::domain::endpoints::chat::ChatService;
use crate::domain::id::{AlertId, UserId, WorkspaceId};
use crate::domain::identity::access::{Administer, Grant};
use crate::domain::identity::account::Preferences;
use crate::domain::identity::audit::Action;
use crate::domain::installation::keyring::Keyring;
use crate::domain::problem::At;
use crate::domain::secret::Secret;
use crate::domain::time::Timestamp;
use crate::domain::{self, limits, text};
pub use crate::store::alerts::alert_settings::Admin;
use crate::store::alerts::{self, alert_settings};
use crate::store::identity::audit::{self, Subject};
use crate::store::installation::secrets::{self, Slot};
use crate::store::{Db, Tx};

/// How long a test waits for its messages to be tried.
const TEST_TIMEOUT: Duration = Duration::from_secs(25);

/// What is absent stays as it is.
pub struct Change {
    pub admins: Option<Vec<UserId>>,
    /// E-mail addresses, as they were typed in one line.
    pub addresses: Option<String>,
    pub chat: Option<ChatChange>,
    pub silence_minutes: domain::Change<i64>,
    pub preferences: Preferences,
}

pub struct ChatChange {
    /// Absent removes the chat.
    pub service: Option<ChatService>,
    /// Absent keeps the one that is stored.
    pub url: Option<Secret>,
}

pub async fn list(app: &App, grant: Grant<Administer>, paging: Paging<AlertId>) -> Result<Page<Raised>> {
    let found = app.store.read(move |db| alerts::list(db, grant.workspace(), paging.cursor, paging.limit + 1)).await?;
    Ok(Page::of(found, paging.limit, |raised| raised.id))
}

pub async fn settings(app: &App, grant: Grant<Administer>) -> Result<(AlertSettings, Vec<Admin>)> {
    let read = move |db: &Db| {
        let settings = alert_settings::get(db, grant.workspace())?;
        let admins = alert_settings::admins(db, grant.workspace())?;
        Ok((settings, admins))
    };
    app.store.read(read).await
}

pub async fn save(app: &App, grant: Grant<Administer>, change: Change) -> Result<()> {
    let addresses = change.addresses.as_deref().map(parse_addresses).transpose()?;
    if let Some(Some(minutes)) = change.silence_minutes {
        text::in_range(Some(minutes), limits::SILENCE_MINUTES).at("silence")?;
    }
    if let Some(ChatChange { service, url: Some(url) }) = &change.chat {
        service.ok_or_else(text::missing).at("chatService")?;
        super::endpoints::check_url(app, url.expose()).await.map_err(|error| error.at("url"))?;
    }
    let keyring = app.keyring.clone();
    let workspace = grant.workspace();
    let write = move |tx: &mut Tx| {
        let stored = alert_settings::get(tx, workspace)?;
        let chat = match change.chat {
            Some(chat) => change_chat(tx, &keyring, workspace, chat)?,
            None => stored.chat,
        };
        let addresses = addresses.unwrap_or(stored.addresses);
        let silence_minutes = change.silence_minutes.unwrap_or(stored.silence_minutes);
        let settings = AlertSettings { addresses, chat, silence_minutes, preferences: change.preferences };
        alert_settings::save(tx, workspace, &settings)?;
        if let Some(chosen) = change.admins {
            for admin in alert_settings::admins(tx, workspace)? {
                alert_settings::set_wanted(tx, workspace, admin.id, chosen.contains(&admin.id))?;
            }
        }
        alerts::withdraw_unwanted(tx, workspace)?;
        Ok(audit::record(tx, &grant, Action::AlertsChanged, Subject::named(&grant.actor().workspace.name))?)
    };
    app.store.transaction(write).await
}

fn parse_addresses(line: &str) -> Result<Vec<String>> {
    let addresses: Vec<_> = text::words(line).map(text::email).try_collect().at("addresses")?;
    text::at_most_items(addresses.len(), limits::ALERT_ADDRESSES).at("addresses")?;
    Ok(addresses)
}

/// Returns the chat's service and the hint of its URL, from now on.
fn change_chat(
    tx: &mut Tx,
    keyring: &Keyring,
    workspace: WorkspaceId,
    change: ChatChange,
) -> Result<Option<(ChatService, String)>> {
    let slot = Slot::AlertChat(workspace);
    let Some(service) = change.service else {
        secrets::set(tx, keyring, slot, None)?;
        return Ok(None);
    };
    let Some(url) = change.url else { return Ok(Some((service, stored_url_hint(tx, workspace, service)?))) };
    let url = Secret::new(url.expose().trim());
    secrets::set(tx, keyring, slot, Some(&url))?;
    Ok(Some((service, url.url_hint())))
}

/// The stored URL can be kept only if the chat service stays the same.
fn stored_url_hint(db: &Db, workspace: WorkspaceId, service: ChatService) -> Result<String> {
    match alert_settings::get(db, workspace)?.chat {
        Some((stored_service, hint)) if stored_service == service => Ok(hint),
        _ => Err(text::missing().at("url").into()),
    }
}

/// Raises a test alert, which is sent as a real one is, and waits a while for each message's first try.
pub async fn test(app: &App, grant: Grant<Administer>) -> Result<()> {
    let label = grant.actor().workspace.name.clone();
    let alert = Alert::new(grant.workspace(), AlertKind::Test, label, Timestamp::now());
    let by_mail = app.has_mail();
    let id = app.store.transaction(move |tx| alerts::raise(tx, &alert, by_mail)).await?;
    let all_tried = move |db: &Db| {
        let messages = alerts::dispatches(db, id)?;
        let all_tried = messages.iter().all(|message| !message.is_waiting || message.error.is_some());
        Ok(all_tried.then_some(()))
    };
    // Running out of time is no error: the page then shows the messages as waiting.
    if let Ok(waited) = tokio::time::timeout(TEST_TIMEOUT, app.store.wait_for(all_tried)).await {
        waited?;
    }
    Ok(())
}
