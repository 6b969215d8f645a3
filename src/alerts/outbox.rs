//! Sends the alerts' messages, and tries again those that fail.

use futures_util::{StreamExt, TryStreamExt, stream};
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};

use super::Alerter;
use super::wording::Wording;
use crate::domain::alerts::alert::AlertKind;
use crate::domain::alerts::send_error::SendError;
use crate::domain::deliveries::attempt::Failure;
use crate::domain::endpoints::chat::ChatService;
use crate::domain::limits;
use crate::domain::secret::Secret;
use crate::domain::time::Timestamp;
use crate::net::client::{Allowance, Client};
use crate::store::alerts::{self, Message, alert_settings};
use crate::store::identity::workspaces;
use crate::store::installation::secrets::{self, Slot};
use crate::store::{self, Db, Tx};

/// Mail servers refuse a sender who opens many connections.
const AT_ONCE: usize = 3;

/// How sending a message ended.
type Outcome = Result<(), SendError>;

/// Returns whether any message is waiting.
pub async fn send_due(alerter: &Alerter) -> store::Result<bool> {
    let waiting = alerter.context.store.read(alerts::waiting).await?;
    let any_is_waiting = !waiting.is_empty();
    stream::iter(waiting).map(Ok).try_for_each_concurrent(AT_ONCE, |message| attend_to(alerter, message)).await?;
    Ok(any_is_waiting)
}

/// Who is told is asked at the last moment, since it also changes when an admin leaves or is demoted.
async fn attend_to(alerter: &Alerter, message: Message) -> store::Result<()> {
    let store = &alerter.context.store;
    let workspace = message.alert.workspace;
    let address = message.address.clone();
    if !store.read(move |db| alerts::is_addressee(db, workspace, &address)).await? {
        return store.transaction(move |tx| alerts::withdraw_unwanted(tx, workspace)).await;
    }
    if message.due_at <= Timestamp::now() {
        send(alerter, message).await?;
    }
    Ok(())
}

async fn send(alerter: &Alerter, message: Message) -> store::Result<()> {
    let language = message.preferences.language.unwrap_or_default();
    let wording = Wording::of(&message.alert, language, &message.preferences.zone());
    let id = message.alert.workspace;
    let read = move |db: &Db| store::Result::Ok((workspaces::get(db, id)?, workspaces::count(db)?));
    let (workspace, count) = alerter.context.store.read(read).await?;
    let wording = wording.naming(&workspace, count > 1, language);
    let link = alerter.site.link(None, &wording.page);
    // A message with no address is for the workspace's chat.
    let outcome = if message.address.is_empty() {
        to_chat(alerter, &message, &wording, &link).await?
    } else {
        to_mailbox(alerter, &message.address, &wording, &link).await
    };
    let error = outcome.err();
    let mut again_at = None;
    if error.is_some() && message.alert.kind != AlertKind::Test {
        again_at = alerter.policy.retry_wait(message.attempts + 1).map(|wait| Timestamp::now() + wait);
    }
    let record = move |tx: &mut Tx| {
        tx.wake_alerts();
        alerts::record(tx, &message, error.as_ref(), again_at)
    };
    alerter.context.store.transaction(record).await
}

async fn to_mailbox(alerter: &Alerter, address: &str, wording: &Wording, link: &str) -> Outcome {
    let Some(mailer) = &alerter.mailer else { return Err(SendError::NoMailServer) };
    mailer.send(address, &wording.title, format!("{}\n\n{link}\n", wording.text)).await
}

/// To the chat that the workspace has now, so that mending its URL lets the waiting messages through.
async fn to_chat(alerter: &Alerter, message: &Message, wording: &Wording, link: &str) -> store::Result<Outcome> {
    let context = alerter.context.clone();
    let workspace = message.alert.workspace;
    let read = move |db: &Db| {
        let chat = alert_settings::get(db, workspace)?.chat;
        let url = secrets::open(db, &context.keyring, Slot::AlertChat(workspace))?;
        store::Result::Ok((chat, url))
    };
    let (chat, url) = alerter.context.store.read(read).await?;
    // Removing it a moment ago also withdrew this message, so the error is never shown.
    let Some((service, _)) = chat else { return Ok(Err(SendError::BadAddress)) };
    let posted = post(alerter, service, url, wording, link).await;
    Ok(posted.map_err(SendError::Chat))
}

async fn post(
    alerter: &Alerter,
    service: ChatService,
    url: Option<Secret>,
    wording: &Wording,
    link: &str,
) -> Result<(), Failure> {
    let network = &alerter.context.network;
    let url = url.ok_or(Failure::SecretUnreadable)?;
    let target = network.guard.policy.check_url(url.expose()).map_err(Failure::UrlNotAllowed)?;
    let text = service.escape(&format!("{}\n{}\n", wording.title, wording.text)) + &service.link(link);
    let body = service.message(&text, Some(link)).to_string().into();
    let headers =
        || HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json; charset=utf-8"))]);
    let reply = Client::new(network, target).post(headers, &body, Allowance::of(limits::ATTEMPT_TIME)).await?;
    match reply.failure() {
        Some(failure) => Err(failure),
        None => Ok(()),
    }
}
