//! Sends the alerts' messages, and tries again those that fail.

use futures_util::{StreamExt, TryStreamExt, stream};
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};

use super::Alerter;
use super::wording::Wording;
use crate::domain::alerts::alert::AlertKind;
use crate::domain::deliveries::attempt::Failure;
use crate::domain::limits;
use crate::domain::time::Timestamp;
use crate::net::client::{Allowance, Client};
use crate::store::alerts::{self, Message, alert_settings};
use crate::store::installation::secrets::{self, Slot};
use crate::store::{self, Db, Tx};

/// Mail servers refuse a sender who opens many connections.
const AT_ONCE: usize = 3;

/// Returns whether any message is waiting.
pub async fn send_due(alerter: &Alerter) -> store::Result<bool> {
    let waiting = alerter.context.store.read(alerts::waiting).await?;
    let (any, now) = (!waiting.is_empty(), Timestamp::now());
    let due = stream::iter(waiting.into_iter().filter(|message| message.due_at <= now));
    due.map(Ok).try_for_each_concurrent(AT_ONCE, |message| send(alerter, message)).await?;
    Ok(any)
}

async fn send(alerter: &Alerter, message: Message) -> store::Result<()> {
    let wording =
        Wording::of(&message.alert, message.preferences.language.unwrap_or_default(), &message.preferences.zone());
    let link = alerter.site.link(None, &wording.page);
    let error = match (&alerter.mailer, message.address.as_str()) {
        (_, "") => to_chat(alerter, &message, &wording, &link).await?.err().map(|failure| failure.to_string()),
        (Some(mailer), address) => {
            mailer.send(address, &wording.title, format!("{}\n\n{link}\n", wording.text)).await.err()
        }
        (None, _) => Some("STEEL_SMTP_URL is not set".to_owned()),
    };
    let is_worth_retrying = error.is_some() && message.alert.kind != AlertKind::Test;
    let again_at = alerter
        .policy
        .retry_wait(message.attempts + 1)
        .filter(|_| is_worth_retrying)
        .map(|wait| Timestamp::now() + wait);
    let record = move |tx: &mut Tx| {
        tx.wake_alerts();
        alerts::record(tx, &message, error.as_deref(), again_at)
    };
    alerter.context.store.transaction(record).await
}

/// To the chat that the workspace has now. If it has none any more, the message is dropped.
async fn to_chat(
    alerter: &Alerter,
    message: &Message,
    wording: &Wording,
    link: &str,
) -> store::Result<Result<(), Failure>> {
    let (context, workspace) = (alerter.context.clone(), message.alert.workspace);
    let read = move |db: &Db| {
        store::Result::Ok((
            alert_settings::get(db, workspace)?.chat,
            secrets::open(db, &context.keyring, Slot::AlertChat(workspace))?,
        ))
    };
    let (Some((service, _)), url) = alerter.context.store.read(read).await? else { return Ok(Ok(())) };
    let text = service.escape(&format!("{}\n{}\n", wording.title, wording.text)) + &service.link(link);
    let post = async {
        let network = &alerter.context.network;
        let target = network
            .guard
            .policy
            .check_url(url.ok_or(Failure::SecretUnreadable)?.expose())
            .map_err(Failure::UrlNotAllowed)?;
        let headers =
            || HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json; charset=utf-8"))]);
        let reply = Client::new(network, target)
            .post(headers, &service.message(&text, Some(link)).to_string().into(), Allowance::of(limits::ATTEMPT_TIME))
            .await?;
        reply.failure().map_or(Ok(()), Err)
    };
    Ok(post.await)
}
