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

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(pattern: &str, name: &str) -> bool {
        Subscription::parse(pattern).unwrap().matches(&EventType::parse(name).unwrap())
    }

    #[test]
    fn a_name_is_dot_separated_parts_of_letters_digits_underscores_and_hyphens() {
        for name in ["order", "Order.paid", "crm.deal_2.stage-changed"] {
            assert_eq!(EventType::parse(name).unwrap().as_str(), name);
        }
        for name in [".paid", "order.", "order..paid", "order paid", "order/paid", "ação", "order.*"] {
            assert_eq!(EventType::parse(name).unwrap_err().code, "invalid_event_type", "{name}");
        }
    }

    #[test]
    fn a_name_has_at_most_128_characters() {
        assert!(EventType::parse(&"a".repeat(128)).is_ok());
        assert_eq!(EventType::parse(&"a".repeat(129)).unwrap_err().code, "too_long");
    }

    #[test]
    fn names_under_steel_are_reserved_in_any_letter_case() {
        assert_eq!(EventType::parse_own("Steel.mine").unwrap_err().code, "reserved_event_type");
        assert_eq!(Subscription::parse("STEEL.*").unwrap_err().code, "reserved_event_type");
        assert!(EventType::parse_own("steelworks.opened").is_ok());
    }

    #[test]
    fn an_exact_subscription_matches_its_name_in_any_letter_case_and_no_other() {
        assert!(matches("order.paid", "Order.PAID"));
        assert!(!matches("order.paid", "order.paid.late"));
        assert!(!matches("order", "order.paid"));
    }

    #[test]
    fn a_prefix_matches_whole_parts_at_any_depth() {
        assert!(matches("crm.*", "CRM.deal"));
        assert!(matches("crm.*", "crm.deal.won"));
        assert!(!matches("crm.*", "crm"));
        assert!(!matches("crm.*", "crm2.deal"));
    }

    #[test]
    fn a_star_matches_all_but_the_reserved_types() {
        assert!(matches("*", "order.paid"));
        assert!(!matches("*", PING));
    }

    #[test]
    fn a_star_stands_only_alone_or_as_the_last_part() {
        for pattern in ["crm*", "*.paid", "crm.*.won", ".*", "crm .*", "**"] {
            assert_eq!(Subscription::parse(pattern).unwrap_err().code, "invalid_event_type", "{pattern}");
        }
    }

    #[test]
    fn a_repeated_subscription_is_kept_once() {
        let subscriptions = Subscriptions::parse(&["crm.*", "order.paid", " CRM.* "]).unwrap();
        let patterns: Vec<_> = subscriptions.as_slice().iter().map(Subscription::as_str).collect();
        assert_eq!(patterns, ["crm.*", "order.paid"]);
    }

    #[test]
    fn a_list_has_from_one_to_a_thousand_subscriptions() {
        assert_eq!(Subscriptions::parse::<&str>(&[]).unwrap_err().code, "required");
        assert!(Subscriptions::parse(&["a"; 1_000]).is_ok());
        assert_eq!(Subscriptions::parse(&["a"; 1_001]).unwrap_err().code, "too_many");
    }

    #[test]
    fn a_refusal_says_which_subscription_is_wrong() {
        assert_eq!(Subscriptions::parse(&["crm.*", "a b"]).unwrap_err().place(), "[1]");
    }
}
