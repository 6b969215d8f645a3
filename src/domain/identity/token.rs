//! Credentials for the API.

use crate::domain::events::event_type::Subscriptions;
use crate::domain::id::{TokenId, UserId, WorkspaceId};
use crate::domain::named_enum;
use crate::domain::time::Timestamp;

pub const DEFAULT_DAYS: i64 = 90;

named_enum! {
    pub enum Scope {
        Read = "api:read",
        Write = "api:write",
        Publish = "events:publish",
        Feed = "events:read",
    }
}

named_enum! {
    pub enum TokenKind {
        /// A personal token that only reads.
        Read = "read",
        /// A personal token that also writes and publishes.
        Write = "write",
        /// A workspace's key. It never expires, so that production outlasts whoever made it.
        Publish = "publish",
        /// Like a publish key, but for reading some types from the feed.
        Feed = "feed",
    }
}

impl TokenKind {
    pub fn is_personal(self) -> bool {
        matches!(self, Self::Read | Self::Write)
    }

    pub fn prefix(self) -> &'static str {
        match self {
            Self::Read | Self::Write => "stl_pat_",
            Self::Publish => "stl_pub_",
            Self::Feed => "stl_feed_",
        }
    }

    pub fn scopes(self) -> &'static [Scope] {
        match self {
            Self::Read => &[Scope::Read],
            Self::Write => &[Scope::Read, Scope::Write],
            Self::Publish => &[Scope::Publish],
            Self::Feed => &[Scope::Feed],
        }
    }
}

#[derive(Clone, Debug)]
pub struct Token {
    pub id: TokenId,
    pub workspace: WorkspaceId,
    /// Whose personal token it is.
    pub user: Option<UserId>,
    pub kind: TokenKind,
    pub name: String,
    pub hint: String,
    /// What a feed key may read.
    pub types: Option<Subscriptions>,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
}

/// How a token has been used, for whoever wonders why nothing arrives.
pub struct Usage {
    pub last_used_at: Option<Timestamp>,
    /// When a request was last refused, and why.
    pub last_refusal: Option<(Timestamp, String)>,
}

impl Token {
    pub fn is_expired(&self, now: Timestamp) -> bool {
        self.expires_at.is_some_and(|expiry| expiry <= now)
    }
}
