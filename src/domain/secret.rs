//! Text that must not reach a log.

use std::fmt;

use rand::distr::{Alphanumeric, SampleString};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::problem::Problem;
use super::{limits, text};
use crate::msg;

/// What is shown in place of a secret.
pub const MASK: &str = "•••";
const SIGNING_PREFIX: &str = "whsec_";
/// A multiple of four, so that the random part is also valid base 64, as Standard Webhooks asks.
const RANDOM_CHARS: usize = 44;

/// A signing secret, token or password. It has no `Display`, and its `Debug` shows nothing.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Secret(String);

/// How tokens are stored. They are long and random, so a fast hash is enough.
pub type SecretHash = [u8; 32];

impl Secret {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn random(prefix: &str) -> Self {
        Self(format!("{prefix}{}", Alphanumeric.sample_string(&mut rand::rng(), RANDOM_CHARS)))
    }

    pub fn for_signing() -> Self {
        Self::random(SIGNING_PREFIX)
    }

    /// A signing secret that a receiver already has.
    pub fn parse_for_signing(secret: &str) -> Result<Self, Problem> {
        let secret = secret.trim();
        text::length(secret, limits::SECRET_CHARS)?;
        if secret.contains(char::is_control) {
            return Err(Problem::new("control_characters", msg!("control-characters")));
        }
        Ok(Self::new(secret))
    }

    pub fn expose(&self) -> &str {
        &self.0
    }

    pub fn hash(&self) -> SecretHash {
        Sha256::digest(&self.0).into()
    }

    /// Enough to tell which one is in use: `whsec_…a1b2`.
    pub fn hint(&self, prefix: &str) -> String {
        let prefix = if self.0.starts_with(prefix) { prefix } else { "" };
        let tail = self.0.char_indices().nth_back(3).map_or("", |(start, _)| &self.0[start..]);
        format!("{prefix}…{tail}")
    }

    /// For a URL that is a credential: `https://hooks.slack.com/…a1b2`.
    pub fn url_hint(&self) -> String {
        let origin = url::Url::parse(&self.0).map(|url| url.origin().ascii_serialization()).unwrap_or_default();
        format!("{origin}/{}", self.hint(""))
    }

    pub fn signing_hint(&self) -> String {
        self.hint(SIGNING_PREFIX)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(…)")
    }
}
