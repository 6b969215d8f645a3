//! Ajustes › Alertas: what was said, who is told, and the test.

use std::time::Duration;

use itertools::Itertools;

use super::page::{Page, Paging};
use super::{App, Error, Result};
use crate::domain::alerts::alert::{Alert, AlertKind, AlertSettings, Raised};
use crate::domain::endpoints::chat::ChatService;
use crate::domain::id::{AlertId, UserId};
use crate::domain::identity::access::{Administer, Grant};
use crate::domain::identity::account::Preferences;
use crate::domain::identity::audit::Action;
use crate::domain::problem::At;
use crate::domain::secret::Secret;
use crate::domain::time::Timestamp;
use crate::domain::{limits, text};
pub use crate::store::alerts::alert_settings::Admin;
use crate::store::alerts::{self, alert_settings};
use crate::store::identity::audit::{self, Subject};
use crate::store::installation::secrets::{self, Slot};
use crate::store::{Db, Tx};

const TEST_PATIENCE: Duration = Duration::from_secs(25);

pub struct Change {
    pub admins: Vec<UserId>,
    /// In one line.
    pub addresses: String,
    pub chat_service: Option<ChatService>,
    /// Absent keeps the one that is stored.
    pub chat_url: Option<Secret>,
    pub silence_minutes: Option<i64>,
    pub preferences: Preferences,
}

pub async fn list(app: &App, grant: Grant<Administer>, paging: Paging<AlertId>) -> Result<Page<Raised>> {
    let found = app.store.read(move |db| alerts::list(db, grant.workspace(), paging.cursor, paging.limit + 1)).await?;
    Ok(Page::of(found, paging.limit, |raised| raised.id))
}

pub async fn settings(app: &App, grant: Grant<Administer>) -> Result<(AlertSettings, Vec<Admin>)> {
    app.store
        .read(move |db| {
            Ok((alert_settings::get(db, grant.workspace())?, alert_settings::admins(db, grant.workspace())?))
        })
        .await
}

pub async fn save(app: &App, grant: Grant<Administer>, change: Change) -> Result<()> {
    let addresses: Vec<_> = text::words(&change.addresses).map(text::email).try_collect().at("addresses")?;
    text::at_most_items(addresses.len(), limits::ALERT_ADDRESSES).at("addresses")?;
    let silence_minutes = change
        .silence_minutes
        .map(|minutes| text::in_range(Some(minutes), limits::SILENCE_MINUTES))
        .transpose()
        .at("silence")?;
    if change.chat_url.is_some() && change.chat_service.is_none() {
        return Err(text::missing().at("chatService").into());
    }
    let url = change.chat_url.as_ref().map(|url| Secret::new(url.expose().trim()));
    if let Some(url) = &url {
        super::endpoints::check_url(app, url.expose()).await.map_err(|error| error.at("url"))?;
    }
    let (keyring, workspace) = (app.keyring.clone(), grant.workspace());
    let write = move |tx: &mut Tx| {
        let kept =
            alert_settings::get(tx, workspace)?.chat.filter(|(service, _)| Some(*service) == change.chat_service);
        let hint = url.as_ref().map(Secret::url_hint).or(kept.map(|(_, hint)| hint));
        let chat = change
            .chat_service
            .map(|service| Ok::<_, Error>((service, hint.ok_or_else(text::missing).at("url")?)))
            .transpose()?;
        if url.is_some() || chat.is_none() {
            secrets::set(tx, &keyring, Slot::AlertChat(workspace), url.as_ref())?;
        }
        alert_settings::save(
            tx,
            workspace,
            &AlertSettings { addresses, chat, silence_minutes, preferences: change.preferences },
        )?;
        for admin in alert_settings::admins(tx, workspace)? {
            alert_settings::set_wanted(tx, workspace, admin.id, change.admins.contains(&admin.id))?;
        }
        Ok(audit::record(tx, &grant, Action::AlertsChanged, Subject::named(&grant.actor().workspace.name))?)
    };
    app.store.transaction(write).await
}

/// Goes the way of a real alert, and waits a while for each message's first try.
pub async fn test(app: &App, grant: Grant<Administer>) -> Result<()> {
    let (label, by_mail) = (grant.actor().workspace.name.clone(), app.has_mail());
    let alert = Alert {
        workspace: grant.workspace(),
        kind: AlertKind::Test,
        endpoint: None,
        label,
        failure: None,
        count: 0,
        at: Timestamp::now(),
    };
    let id = app.store.transaction(move |tx| alerts::raise(tx, &alert, by_mail)).await?;
    let tried = move |db: &Db| {
        Ok(alerts::dispatches(db, id)?
            .iter()
            .all(|message| !message.is_waiting || message.error.is_some())
            .then_some(()))
    };
    Ok(tokio::time::timeout(TEST_PATIENCE, app.store.wait_for(tried)).await.unwrap_or(Ok(()))?)
}
