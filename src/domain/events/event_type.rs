//! Names of event types, and the patterns by which endpoints subscribe to them.
//!
//! Letter case never tells two types apart: a stray capital must not make an event go nowhere.

use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use crate::domain::problem::{At, Problem};
use crate::domain::{limits, text};
use crate::msg;

pub const PING: &str = "steel.ping";
const RESERVED_PREFIX: &str = "steel.";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct EventType(Arc<str>);

impl EventType {
    /// Any well-formed name, the reserved ones included.
    pub fn parse(name: &str) -> Result<Self, Problem> {
        let name = text::required(name, limits::TYPE_CHARS)?;
        let valid =
            |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_' || b == b'-');
        if !name.split('.').all(valid) {
            return Err(invalid(name));
        }
        Ok(Self(name.into()))
    }

    /// A name that a company may publish or define.
    pub fn parse_own(name: &str) -> Result<Self, Problem> {
        let name = Self::parse(name)?;
        if name.is_reserved() { Err(reserved()) } else { Ok(name) }
    }

    pub fn ping() -> Self {
        Self(PING.into())
    }

    pub fn is_reserved(&self) -> bool {
        starts_with(&self.0, RESERVED_PREFIX)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl<'de> serde::Deserialize<'de> for EventType {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::parse(&text).map_err(|problem| serde::de::Error::custom(problem.code))
    }
}

impl fmt::Display for EventType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

fn starts_with(name: &str, prefix: &str) -> bool {
    name.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

fn invalid(name: &str) -> Problem {
    Problem::new("invalid_event_type", msg!("invalid-event-type", name = name))
}

fn reserved() -> Problem {
    Problem::new("reserved_event_type", msg!("reserved-event-type"))
}

/// An exact type, `prefix.*` or `*`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Subscription(String);

impl Subscription {
    pub fn parse(pattern: &str) -> Result<Self, Problem> {
        let pattern = pattern.trim();
        if pattern != "*" {
            // Checked with a part in place of the star, so that a space before it is not trimmed away.
            let example = match pattern.strip_suffix(".*") {
                Some(prefix) => format!("{prefix}._"),
                None => pattern.to_owned(),
            };
            if let Err(problem) = EventType::parse(&example) {
                return Err(if problem.code == "too_long" { problem } else { invalid(pattern) });
            }
        }
        if starts_with(pattern, RESERVED_PREFIX) {
            return Err(reserved());
        }
        Ok(Self(pattern.to_owned()))
    }

    pub fn is_exact(&self) -> bool {
        !self.0.ends_with('*')
    }

    pub fn matches(&self, event_type: &EventType) -> bool {
        match self.0.strip_suffix('*') {
            Some(prefix) => starts_with(&event_type.0, prefix) && !event_type.is_reserved(),
            None => self.0.eq_ignore_ascii_case(&event_type.0),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl PartialEq for Subscription {
    fn eq(&self, other: &Self) -> bool {
        self.0.eq_ignore_ascii_case(&other.0)
    }
}

/// At least one subscription, none repeated.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Subscriptions(Vec<Subscription>);

impl<'de> serde::Deserialize<'de> for Subscriptions {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let patterns = Vec::<String>::deserialize(deserializer)?;
        Self::parse(&patterns).map_err(|problem| serde::de::Error::custom(problem.code))
    }
}

impl Subscriptions {
    pub fn parse<S: AsRef<str>>(patterns: &[S]) -> Result<Self, Problem> {
        if patterns.is_empty() {
            return Err(Problem::new("required", msg!("no-subscriptions")));
        }
        text::at_most_items(patterns.len(), limits::SUBSCRIPTIONS_PER_ENDPOINT)?;
        let mut subscriptions = Vec::new();
        for (index, pattern) in patterns.iter().enumerate() {
            let subscription = Subscription::parse(pattern.as_ref()).at(index)?;
            if !subscriptions.contains(&subscription) {
                subscriptions.push(subscription);
            }
        }
        Ok(Self(subscriptions))
    }

    /// Patterns as people type them in one line. `None` if there are none.
    pub fn parse_list<'a>(lines: impl IntoIterator<Item = &'a str>) -> Result<Option<Self>, Problem> {
        let patterns: Vec<_> = lines.into_iter().flat_map(text::words).collect();
        if patterns.is_empty() {
            return Ok(None);
        }
        Self::parse(&patterns).map(Some)
    }

    pub fn matches(&self, event_type: &EventType) -> bool {
        self.0.iter().any(|subscription| subscription.matches(event_type))
    }

    pub fn as_slice(&self) -> &[Subscription] {
        &self.0
    }
}
