//! People's sessions, one-time links and preferences.

use std::time::Duration;

use jiff::tz::TimeZone;

use super::access::Role;
use crate::domain::i18n::Language;
use crate::domain::id::{EndpointId, LinkId, SessionId, UserId, WorkspaceId};
use crate::domain::named_enum;
use crate::domain::time::{DAY, MINUTE, Timestamp};

pub const SESSION_TIME: Duration = DAY.saturating_mul(30);
pub const DEFAULT_TIME_ZONE: &str = "America/Sao_Paulo";

#[derive(Clone, Debug)]
pub struct Session {
    pub id: SessionId,
    /// The last one used. It only says where an address with no workspace leads.
    pub workspace: WorkspaceId,
    pub user: UserId,
    pub user_agent: String,
    pub address: String,
    pub created_at: Timestamp,
    pub last_seen_at: Timestamp,
}

#[derive(Clone, Debug, Default)]
pub struct Preferences {
    /// Absent follows the browser.
    pub language: Option<Language>,
    pub time_zone: Option<String>,
}

impl Preferences {
    pub fn zone(&self) -> TimeZone {
        TimeZone::get(self.time_zone.as_deref().unwrap_or(DEFAULT_TIME_ZONE)).unwrap_or(TimeZone::UTC)
    }
}

named_enum! {
    pub enum LinkPurpose {
        Setup = "setup",
        Invitation = "invitation",
        Reset = "reset",
        /// Logs in, any number of times. Only `steel demo` makes one.
        Demo = "demo",
        /// Stands for a right password while the second factor is asked for.
        SecondFactor = "second-factor",
    }
}

impl LinkPurpose {
    pub fn lifetime(self) -> Duration {
        match self {
            Self::Invitation => DAY * 7,
            Self::SecondFactor => MINUTE * 10,
            _ => DAY,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Link {
    pub id: LinkId,
    pub purpose: LinkPurpose,
    /// Whom it is for; empty for the setup link.
    pub email: String,
    pub invites_to: Option<(WorkspaceId, Role)>,
    /// Absent for a link made at the server's shell.
    pub issuer: Option<UserId>,
    pub expires_at: Timestamp,
}

/// A secret or key that is still in use, and someone who has seen it.
#[derive(Clone)]
pub struct Exposure {
    pub user: UserId,
    pub email: String,
    /// Absent for a key.
    pub endpoint: Option<EndpointId>,
    pub label: String,
    pub hint: String,
    /// When it stops working, for a secret that has been replaced.
    pub until: Option<Timestamp>,
}
