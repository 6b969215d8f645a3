//! A URL that receives events.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::health::Health;
use super::options::Options;
use super::signature::Scheme;
use super::url_secrets;
use crate::domain::deliveries::attempt::Failure;
use crate::domain::deliveries::delivery::SkipReason;
use crate::domain::events::event_type::Subscriptions;
use crate::domain::id::{EndpointId, TemplateId, UserId, WorkspaceId};
use crate::domain::named_enum;
use crate::domain::time::Timestamp;

named_enum! {
    pub enum DisabledReason {
        Manual = "manual",
        Auto = "auto",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Endpoint {
    pub id: EndpointId,
    pub workspace_id: WorkspaceId,
    /// The values in its query are masked, except for those who may reveal secrets.
    pub url: String,
    pub description: Option<String>,
    pub events: Subscriptions,
    pub active: bool,
    pub secret_hint: String,
    pub disabled_at: Option<Timestamp>,
    pub disabled_reason: Option<DisabledReason>,
    pub failing_since: Option<Timestamp>,
    pub last_success_at: Option<Timestamp>,
    pub last_failure_at: Option<Timestamp>,
    pub created_by_id: Option<UserId>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    #[serde(flatten)]
    pub options: Options,
    #[serde(skip)]
    pub last_failure: Option<Failure>,
    #[serde(skip)]
    pub health: Health,
    /// Until when its receiver asked, by `Retry-After`, to be left alone.
    #[serde(skip)]
    pub hold_until: Option<Timestamp>,
    /// Attempts begun before this say nothing about its health: they went to an older URL, say.
    #[serde(skip)]
    pub fresh_since: Timestamp,
    /// The stored version of `options.template`.
    #[serde(skip)]
    pub template: Option<TemplateId>,
    #[serde(skip)]
    pub removed: bool,
}

impl Endpoint {
    /// An active endpoint with no history.
    pub fn new(id: EndpointId, workspace_id: WorkspaceId, url: String, events: Subscriptions, now: Timestamp) -> Self {
        Self {
            id,
            workspace_id,
            url,
            description: None,
            events,
            active: true,
            secret_hint: String::new(),
            disabled_at: None,
            disabled_reason: None,
            failing_since: None,
            last_success_at: None,
            last_failure_at: None,
            last_failure: None,
            created_by_id: None,
            created_at: now,
            updated_at: now,
            options: Options::default(),
            health: Health::default(),
            hold_until: None,
            fresh_since: now,
            template: None,
            removed: false,
        }
    }

    /// What to call it in pages, alerts and the audit log.
    pub fn label(&self) -> String {
        let address = || url_secrets::host_and_path(&self.url);
        self.description.clone().or_else(address).unwrap_or_else(|| self.id.to_string())
    }

    /// Why it takes no automatic attempts, if so.
    pub fn off(&self) -> Option<SkipReason> {
        if self.removed {
            Some(SkipReason::EndpointDeleted)
        } else if !self.active {
            Some(SkipReason::EndpointDisabled)
        } else {
            None
        }
    }

    /// Whether what runs out of attempts is tried again without anyone asking.
    pub fn takes_debts(&self) -> bool {
        self.options.auto_recover && self.off().is_none()
    }

    /// What pages point out: most of its recent attempts failed, or the last one did.
    pub fn in_trouble_since(&self) -> Option<Timestamp> {
        match self.health.failing_from() {
            Some(from) if self.health.mostly_fails() => Some(from),
            _ => self.failing_since,
        }
    }

    pub fn is_in_trouble(&self) -> bool {
        self.in_trouble_since().is_some()
    }

    pub fn has_credentials(&self) -> bool {
        let Options { header_names, oauth2, has_client_certificate, .. } = &self.options;
        !header_names.is_empty() || oauth2.is_some() || *has_client_certificate || url_secrets::is_masked(&self.url)
    }

    /// Whether its extra header has room for one signature only, which the oldest valid secret then makes.
    pub fn has_single_signature(&self) -> bool {
        self.options.signature == Some(Scheme::Plain)
    }

    pub fn was_auto_disabled(&self) -> bool {
        self.disabled_reason == Some(DisabledReason::Auto)
    }

    pub fn switch_off(&mut self, reason: DisabledReason, now: Timestamp) {
        self.active = false;
        self.disabled_at = Some(now);
        self.disabled_reason = Some(reason);
        self.updated_at = now;
    }

    pub fn switch_on(&mut self, now: Timestamp) {
        self.active = true;
        self.disabled_at = None;
        self.disabled_reason = None;
        self.start_afresh(now);
    }

    /// For a new URL, or on being switched on.
    pub fn start_afresh(&mut self, now: Timestamp) {
        self.failing_since = None;
        self.health.start_afresh(now);
        self.hold_until = None;
        self.fresh_since = now;
        self.updated_at = now;
    }
}
