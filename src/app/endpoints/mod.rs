//! Creating, reading, changing and removing endpoints.

pub mod activity;
mod authentication;
pub mod checker;
mod configure;
pub mod credential_marks;
pub(super) mod lookup;
pub mod preview;
pub mod signing_secrets;
pub(super) mod whole_urls;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::configure::configure;
pub use self::lookup::not_found;
use self::lookup::{find, subject};
use super::deliveries::bulk;
use super::page::{Page, Paging};
use super::{App, Code, Error, Result};
use crate::domain::endpoints::endpoint::{DisabledReason, Endpoint};
pub use crate::domain::endpoints::options::EndpointFields;
use crate::domain::endpoints::url_secrets;
use crate::domain::events::event_type::{EventType, Subscription, Subscriptions};
use crate::domain::id::{EndpointId, WorkspaceId};
use crate::domain::identity::access::{Grant, Inspect, Manage};
use crate::domain::identity::audit::Action;
use crate::domain::problem::{At, Problem};
use crate::domain::secret::Secret;
use crate::domain::time::Timestamp;
use crate::domain::{limits, text};
use crate::msg;
use crate::store::events::event_types;
use crate::store::identity::audit;
use crate::store::installation::secrets;
use crate::store::{self, Db, Tx, endpoints};

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct EndpointWithSecret {
    pub endpoint: Endpoint,
    pub secret: Secret,
}

pub async fn get(app: &App, grant: Grant<Inspect>, id: EndpointId) -> Result<Endpoint> {
    let keyring = app.keyring.clone();
    app.store.read(move |db| Ok(whole_urls::of_endpoint(db, &keyring, &grant, find(db, &grant, id)?)?)).await
}

pub async fn list(app: &App, grant: Grant<Inspect>, paging: Paging<EndpointId>) -> Result<Page<Endpoint>> {
    let keyring = app.keyring.clone();
    let read = move |db: &Db| -> store::Result<Vec<_>> {
        let all = endpoints::list(db, grant.workspace())?;
        all.into_iter().map(|endpoint| whole_urls::of_endpoint(db, &keyring, &grant, endpoint)).collect()
    };
    let mut all = app.store.read(read).await?;
    all.retain(|endpoint| Some(endpoint.id) > paging.cursor);
    Ok(Page::of(all, paging.limit, |endpoint| endpoint.id))
}

/// With the removed ones, which the log still names.
pub async fn list_all(app: &App, grant: Grant<Inspect>) -> Result<Vec<Endpoint>> {
    Ok(app.store.read(move |db| endpoints::list_all(db, grant.workspace())).await?)
}

pub async fn create(app: &App, grant: Grant<Manage>, new: EndpointFields) -> Result<EndpointWithSecret> {
    new.url.as_ref().ok_or_else(text::missing).at("url")?;
    let patterns = new.events.clone().ok_or_else(text::missing).at("events")?;
    check_urls(app, &new, None).await?;
    let events = Subscriptions::parse(&patterns).at("events")?;
    let secret = match &new.secret {
        Some(own) => Secret::parse_for_signing(own.expose()).at("secret")?,
        None => Secret::for_signing(),
    };

    let keyring = app.keyring.clone();
    let write = move |tx: &mut Tx| {
        check_there_is_room(tx, grant.workspace())?;
        check_types_exist(tx, grant.workspace(), &patterns, &[])?;
        let (id, now) = tx.new_id();
        let mut endpoint = Endpoint::new(id, grant.workspace(), String::new(), events, now);
        endpoint.secret_hint = secret.signing_hint();
        endpoint.created_by_id = grant.user();
        if new.active == Some(false) {
            endpoint.switch_off(DisabledReason::Manual, now);
        }
        secrets::add_signing(tx, &keyring, id, &secret)?;
        configure(tx, &keyring, &mut endpoint, &new, now)?;
        endpoints::save(tx, &endpoint)?;
        audit::record(tx, &grant, Action::EndpointCreated, subject(&endpoint))?;
        Ok(EndpointWithSecret { endpoint: whole_urls::of_endpoint(tx, &keyring, &grant, endpoint)?, secret })
    };
    app.store.transaction(write).await
}

fn check_there_is_room(db: &Db, workspace: WorkspaceId) -> Result<()> {
    let max = limits::ENDPOINTS_PER_WORKSPACE;
    if endpoints::list(db, workspace)?.len() >= max {
        return Err(Error::new(Code::EndpointLimitReached, msg!("endpoint-limit", max = max)));
    }
    Ok(())
}

pub async fn update(app: &App, grant: Grant<Manage>, id: EndpointId, change: EndpointFields) -> Result<Endpoint> {
    if change.secret.is_some() {
        return Err(Problem::new("unknown_field", msg!("secret-is-rotated")).at("secret").into());
    }
    let current = get(app, grant.also()?, id).await?;
    check_urls(app, &change, Some(&current)).await?;
    let events = change.events.as_deref().map(Subscriptions::parse).transpose().at("events")?;

    let keyring = app.keyring.clone();
    let write = move |tx: &mut Tx| {
        let mut endpoint = find(tx, &grant, id)?;
        let now = Timestamp::now();
        let mut changed = configure(tx, &keyring, &mut endpoint, &change, now)?;
        if let Some(events) = events.filter(|events| *events != endpoint.events) {
            let patterns = change.events.as_deref().unwrap_or_default();
            check_types_exist(tx, grant.workspace(), patterns, endpoint.events.as_slice())?;
            endpoint.events = events;
            changed.push("events".to_owned());
        }
        if !changed.is_empty() {
            endpoint.updated_at = now;
            audit::record(tx, &grant, Action::EndpointUpdated, subject(&endpoint).with_detail(changed.join(", ")))?;
        }
        if change.active == Some(true) && !endpoint.active {
            endpoint.switch_on(now);
            audit::record(tx, &grant, Action::EndpointEnabled, subject(&endpoint))?;
        } else if change.active == Some(false) && endpoint.active {
            endpoint.switch_off(DisabledReason::Manual, now);
            audit::record(tx, &grant, Action::EndpointDisabled, subject(&endpoint))?;
        }
        endpoints::save(tx, &endpoint)?;
        if change.send_missed == Some(true) {
            bulk::recover_all(tx, &grant, &endpoint)?;
        }
        Ok(whole_urls::of_endpoint(tx, &keyring, &grant, endpoint)?)
    };
    app.store.transaction(write).await
}

/// A URL that is unchanged is not judged again, so that an endpoint whose domain is gone can still be edited.
/// Nor is a masked one, which can only stand for the stored one.
async fn check_urls(app: &App, fields: &EndpointFields, current: Option<&Endpoint>) -> Result<()> {
    let is_new = |url: &str, known: Option<&str>| known != Some(url.trim()) && !url_secrets::is_masked(url);
    let known = current.map(|current| current.url.as_str());
    if let Some(url) = fields.url.as_deref().filter(|url| is_new(url, known)) {
        check_url(app, url).await.map_err(|error| error.at("url"))?;
    }
    let known = current.and_then(|current| current.options.oauth2.as_ref()).map(|client| client.token_url.as_str());
    if let Some(Some(oauth2)) = &fields.oauth2
        && is_new(&oauth2.token_url, known)
    {
        check_url(app, &oauth2.token_url).await.map_err(|error| error.at("tokenUrl").at("oauth2"))?;
    }
    Ok(())
}

pub async fn remove(app: &App, grant: Grant<Manage>, id: EndpointId) -> Result<()> {
    let write = move |tx: &mut Tx| {
        let endpoint = Endpoint { removed: true, updated_at: Timestamp::now(), ..find(tx, &grant, id)? };
        secrets::erase_all(tx, id)?;
        audit::record(tx, &grant, Action::EndpointRemoved, subject(&endpoint))?;
        Ok(endpoints::save(tx, &endpoint)?)
    };
    app.store.transaction(write).await
}

pub(super) async fn check_url(app: &App, url: &str) -> Result<()> {
    url_secrets::check_is_whole(url)?;
    app.guard.check(text::required(url, limits::URL_CHARS)?).await.map_err(Error::url_refused)
}

/// A subscription that the endpoint already has stays valid, even if its type has left the catalogue.
fn check_types_exist(db: &Db, workspace: WorkspaceId, patterns: &[String], kept: &[Subscription]) -> Result<()> {
    for (index, pattern) in patterns.iter().enumerate() {
        let subscription = Subscription::parse(pattern)?;
        if subscription.is_exact()
            && !kept.contains(&subscription)
            && event_types::find(db, workspace, &EventType::parse(pattern)?)?.is_none()
        {
            let problem = Problem::new("unknown_event_type", msg!("unknown-event-type", name = subscription.as_str()));
            return Err(problem.at(index).at("events").into());
        }
    }
    Ok(())
}
