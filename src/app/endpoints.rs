//! Creating, reading, changing and removing endpoints.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::page::{Page, Paging};
use super::{App, Code, Error, Result, bulk, given};
use crate::domain::access::{Grant, Inspect, Manage};
use crate::domain::audit::Action;
use crate::domain::endpoint::{DisabledReason, Endpoint};
use crate::domain::event_type::{EventType, Subscription, Subscriptions};
use crate::domain::id::{EndpointId, WorkspaceId};
use crate::domain::problem::{At, Problem};
use crate::domain::secret::Secret;
use crate::domain::time::Timestamp;
use crate::domain::{limits, text};
use crate::msg;
use crate::store::audit::{self, Subject};
use crate::store::{Db, Tx, endpoints, event_types, outages, secrets};

/// What creates an endpoint, or changes one. What is absent stays as it is.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct EndpointFields {
    #[serde(deserialize_with = "given")]
    pub url: Option<String>,
    #[serde(deserialize_with = "given")]
    pub events: Option<Vec<String>>,
    #[serde(deserialize_with = "given")]
    pub description: Option<Option<String>>,
    #[serde(deserialize_with = "given")]
    pub active: Option<bool>,
    /// Only on creation: a secret that the receiver already has.
    pub secret: Option<Secret>,
    /// Only when switching on: also recover what failed or was not sent.
    pub send_missed: Option<bool>,
    pub auto_recover: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
pub struct EndpointWithSecret {
    pub endpoint: Endpoint,
    pub secret: Secret,
}

pub fn not_found() -> Error {
    Error::new(Code::EndpointNotFound, msg!("endpoint-not-found"))
}

pub(super) fn switched_off() -> Error {
    Problem::new("endpoint_disabled", msg!("endpoint-is-off")).into()
}

pub(super) fn find<P>(db: &Db, grant: &Grant<P>, id: EndpointId) -> Result<Endpoint> {
    endpoints::find(db, grant.workspace(), id)?.ok_or_else(not_found)
}

pub(super) fn subject(endpoint: &Endpoint) -> Subject {
    Subject::new(endpoint.id, endpoint.label())
}

pub async fn get(app: &App, grant: Grant<Inspect>, id: EndpointId) -> Result<Endpoint> {
    app.store.read(move |db| find(db, &grant, id)).await
}

pub async fn list(app: &App, grant: Grant<Inspect>, paging: Paging<EndpointId>) -> Result<Page<Endpoint>> {
    let mut all = app.store.read(move |db| endpoints::list(db, grant.workspace())).await?;
    all.retain(|endpoint| Some(endpoint.id) > paging.cursor);
    Ok(Page::of(all, paging.limit, |endpoint| endpoint.id))
}

/// With the removed ones, which the log still names.
pub async fn list_all(app: &App, grant: Grant<Inspect>) -> Result<Vec<Endpoint>> {
    Ok(app.store.read(move |db| endpoints::list_all(db, grant.workspace())).await?)
}

pub async fn create(app: &App, grant: Grant<Manage>, new: EndpointFields) -> Result<EndpointWithSecret> {
    let url = new.url.ok_or_else(text::missing).at("url")?;
    let patterns = new.events.ok_or_else(text::missing).at("events")?;
    let url = allowed_url(app, &url).await?;
    let description =
        text::optional(new.description.flatten().as_deref(), limits::DESCRIPTION_CHARS).at("description")?;
    let events = Subscriptions::parse(&patterns).at("events")?;
    let secret = new.secret.map(|secret| Secret::parse_for_signing(secret.expose())).transpose().at("secret")?;
    let (secret, keyring) = (secret.unwrap_or_else(Secret::for_signing), app.keyring.clone());
    let write = move |tx: &mut Tx| {
        if endpoints::list(tx, grant.workspace())?.len() >= limits::ENDPOINTS_PER_WORKSPACE {
            return Err(Error::new(
                Code::EndpointLimitReached,
                msg!("endpoint-limit", max = limits::ENDPOINTS_PER_WORKSPACE),
            ));
        }
        check_types_exist(tx, grant.workspace(), &patterns, &[])?;
        let (id, now) = tx.new_id();
        let mut endpoint = Endpoint::new(id, grant.workspace(), url, events, now);
        endpoint.description = description;
        endpoint.options.auto_recover = new.auto_recover.unwrap_or(true);
        endpoint.secret_hint = secret.signing_hint();
        endpoint.created_by_id = grant.user();
        if new.active == Some(false) {
            endpoint.switch_off(DisabledReason::Manual, now);
        }
        endpoints::save(tx, &endpoint)?;
        secrets::add_signing(tx, &keyring, id, &secret)?;
        audit::record(tx, &grant, Action::EndpointCreated, subject(&endpoint))?;
        Ok(EndpointWithSecret { endpoint, secret })
    };
    app.store.write(write).await
}

pub async fn update(app: &App, grant: Grant<Manage>, id: EndpointId, change: EndpointFields) -> Result<Endpoint> {
    if change.secret.is_some() {
        return Err(Problem::new("unknown_field", msg!("secret-is-rotated")).at("secret").into());
    }
    let reader = grant.clone();
    let current_url = app.store.read(move |db| find(db, &reader, id)).await?.url;
    // An unchanged URL is not judged again, so that an endpoint whose domain is gone can still be edited.
    let url = match change.url.as_deref().filter(|url| url.trim() != current_url) {
        Some(url) => Some(allowed_url(app, url).await?),
        None => None,
    };
    let description = change
        .description
        .map(|text| text::optional(text.as_deref(), limits::DESCRIPTION_CHARS))
        .transpose()
        .at("description")?;
    let events = change.events.as_deref().map(Subscriptions::parse).transpose().at("events")?;
    let write = move |tx: &mut Tx| {
        let (mut endpoint, now) = (find(tx, &grant, id)?, Timestamp::now());
        let mut changed = Vec::new();
        if let Some(url) = url {
            endpoint.move_to(url, now);
            outages::end(tx, id)?;
            changed.push("url");
        }
        if let Some(description) = description.filter(|description| *description != endpoint.description) {
            endpoint.description = description;
            changed.push("description");
        }
        if let Some(events) = events.filter(|events| *events != endpoint.events) {
            check_types_exist(tx, grant.workspace(), &change.events.unwrap_or_default(), endpoint.events.as_slice())?;
            endpoint.events = events;
            changed.push("events");
        }
        if let Some(wanted) = change.auto_recover.filter(|wanted| *wanted != endpoint.options.auto_recover) {
            endpoint.options.auto_recover = wanted;
            outages::let_go(tx, id)?;
            changed.push("autoRecover");
        }
        if !changed.is_empty() {
            endpoint.updated_at = now;
            audit::record(tx, &grant, Action::EndpointUpdated, subject(&endpoint).with_detail(changed.join(", ")))?;
        }
        if let Some(active) = change.active.filter(|active| *active != endpoint.active) {
            if active {
                endpoint.switch_on(now)
            } else {
                endpoint.switch_off(DisabledReason::Manual, now)
            }
            audit::record(
                tx,
                &grant,
                if active { Action::EndpointEnabled } else { Action::EndpointDisabled },
                subject(&endpoint),
            )?;
        }
        save(tx, &endpoint)?;
        if change.send_missed == Some(true) {
            bulk::recover_all(tx, &grant, &endpoint)?;
        }
        Ok(endpoint)
    };
    app.store.write(write).await
}

pub async fn remove(app: &App, grant: Grant<Manage>, id: EndpointId) -> Result<()> {
    let write = move |tx: &mut Tx| {
        let endpoint = Endpoint { removed: true, updated_at: Timestamp::now(), ..find(tx, &grant, id)? };
        secrets::erase_all(tx, id)?;
        audit::record(tx, &grant, Action::EndpointRemoved, subject(&endpoint))?;
        save(tx, &endpoint)
    };
    app.store.write(write).await
}

fn save(tx: &mut Tx, endpoint: &Endpoint) -> Result<()> {
    endpoints::save(tx, endpoint)?;
    Ok(endpoint.off().map_or(Ok(()), |_| endpoints::stand_down(tx, endpoint))?)
}

pub(super) async fn allowed_url(app: &App, url: &str) -> Result<String> {
    let url = text::required(url, limits::URL_CHARS).at("url")?;
    app.guard.check(url).await.map_err(|refusal| Error::url_refused(refusal).at("url"))?;
    Ok(url.to_owned())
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
