//! Typed ids.
//!
//! Every row's key comes from one [`KeySequence`], which follows the clock in microseconds. So keys
//! sort by time, are never reused, and a period is a range of keys. A public id is its key in base 32
//! behind a prefix, which needs no index of its own.

use std::fmt;
use std::ops::RangeInclusive;

use super::time::{Period, Timestamp};

const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const KEY_DIGITS: usize = 11;
const NONCE_DIGITS: usize = 9;
/// How far a burst of rows may push the keys ahead of the clock. A greater lead is put on record.
pub const USUAL_LEAD_MILLIS: i64 = 20;
/// An event's first deliveries have keys within this of its own. Stored data relies on it: it may only grow.
pub const DELIVERY_SPAN: usize = 20;
const _: () = assert!(DELIVERY_SPAN >= super::limits::ENDPOINTS_PER_WORKSPACE);

fn write_digits<const DIGITS: usize>(f: &mut fmt::Formatter<'_>, number: i64) -> fmt::Result {
    let digits: [u8; DIGITS] =
        std::array::from_fn(|place| ALPHABET[(number >> (5 * (DIGITS - 1 - place))) as usize & 31]);
    f.write_str(str::from_utf8(&digits).map_err(|_| fmt::Error)?)
}

fn read_digits(digits: &[u8]) -> Option<i64> {
    digits.iter().try_fold(0, |number, digit| {
        let value = ALPHABET.iter().position(|letter| letter.eq_ignore_ascii_case(digit))?;
        Some(number << 5 | value as i64)
    })
}

/// What follows the prefix, if it has the expected length.
fn digits_after<'a>(prefix: &str, length: usize, text: &'a str) -> Option<&'a [u8]> {
    let (start, digits) = text.trim().split_at_checked(prefix.len())?;
    (start.eq_ignore_ascii_case(prefix) && digits.len() == length).then_some(digits.as_bytes())
}

/// An id that is nothing but a row's key.
pub trait Id: Copy + fmt::Display {
    fn from_key(key: i64) -> Self;
    fn key(self) -> i64;
    fn parse(text: &str) -> Option<Self>;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident = $prefix:literal,)+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(i64);

        impl Id for $name {
            fn from_key(key: i64) -> Self {
                Self(key)
            }

            fn key(self) -> i64 {
                self.0
            }

            fn parse(text: &str) -> Option<Self> {
                read_digits(digits_after($prefix, KEY_DIGITS, text)?).map(Self)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str($prefix)?;
                write_digits::<KEY_DIGITS>(f, self.0)
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let text = String::deserialize(deserializer)?;
                Self::parse(&text).ok_or_else(|| serde::de::Error::custom("not an id of this kind"))
            }
        }
    )+};
}

ids! {
    WorkspaceId = "ws_",
    UserId = "usr_",
    SessionId = "ses_",
    LinkId = "lnk_",
    TokenId = "tok_",
    EndpointId = "ep_",
    SecretId = "sec_",
    DeliveryId = "dlv_",
    AuditId = "aud_",
    TemplateId = "tpl_",
    AlertId = "alr_",
    BulkId = "blk_",
    ErasureId = "ers_",
    /// An event's place in the publishing order: its [`EventId`] without the random part.
    EventKey = "pos_",
}

/// Receivers drop repeats by this id, so a random part keeps it apart from another installation's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EventId {
    pub key: EventKey,
    pub nonce: i64,
}

impl EventId {
    pub fn random(key: EventKey) -> Self {
        Self { key, nonce: rand::random_range(0..1 << (5 * NONCE_DIGITS)) }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (key, nonce) = digits_after("evt_", KEY_DIGITS + NONCE_DIGITS, text)?.split_at(KEY_DIGITS);
        Some(Self { key: EventKey(read_digits(key)?), nonce: read_digits(nonce)? })
    }
}

impl fmt::Display for EventId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("evt_")?;
        write_digits::<KEY_DIGITS>(f, self.key.0)?;
        write_digits::<NONCE_DIGITS>(f, self.nonce)
    }
}

impl serde::Serialize for EventId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for EventId {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::parse(&text).ok_or_else(|| serde::de::Error::custom("not an event's id"))
    }
}

/// Hands out rising keys, also when the clock steps back.
pub struct KeySequence {
    last: i64,
}

impl KeySequence {
    pub fn after(last: i64) -> Self {
        Self { last }
    }

    /// For a key that another process gave out.
    pub fn skip_past(&mut self, key: i64) {
        self.last = self.last.max(key);
    }

    pub fn next(&mut self, now: jiff::Timestamp) -> i64 {
        self.last = now.as_microsecond().max(self.last + 1);
        self.last
    }

    /// The key right after the last one, whatever the time.
    pub fn adjacent(&mut self) -> i64 {
        self.last += 1;
        self.last
    }
}

/// The keys that rows created in `period` can have, if keys were never further ahead than `lead_millis`.
pub fn keys_of(period: Period, lead_millis: i64) -> RangeInclusive<i64> {
    let micros = |time: Timestamp, lead: i64| (time.millis() + lead).saturating_mul(1_000);
    let first = period.since.map_or(0, |time| micros(time, 0));
    let last = period.until.map_or(i64::MAX, |time| micros(time, lead_millis + USUAL_LEAD_MILLIS));
    first..=last
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::time::HOUR;

    const NOON: Timestamp = Timestamp::from_millis(1_792_324_800_000);
    const NOON_MICROS: i64 = 1_792_324_800_000_000;
    const KEY: i64 = NOON_MICROS + 123;

    #[test]
    fn an_id_is_its_key_in_base_32_behind_a_prefix() {
        assert_eq!(EndpointId::from_key(32 + 31).to_string(), "ep_0000000001z");
    }

    #[test]
    fn an_id_is_read_back_in_any_letter_case_and_with_stray_spaces() {
        let delivery = DeliveryId::from_key(KEY);
        assert_eq!(DeliveryId::parse(&delivery.to_string()), Some(delivery));
        assert_eq!(DeliveryId::parse(&format!(" {delivery}\n").to_uppercase()), Some(delivery));
        let event = EventId::random(EventKey::from_key(KEY));
        assert_eq!(EventId::parse(&event.to_string()), Some(event));
    }

    #[test]
    fn another_kind_of_id_or_a_mangled_one_is_refused() {
        for text in ["ws_0000000001z", "ep_000000001z", "ep_00000000001z", "ep_0000000001u", "ep_000000000é", "epé", ""]
        {
            assert_eq!(EndpointId::parse(text), None, "{text}");
        }
    }

    #[test]
    fn ids_sort_as_their_keys_do() {
        let ids = [0, 9, 10, 31, 32, KEY, KEY + 1].map(|key| DeliveryId::from_key(key).to_string());
        assert!(ids.is_sorted_by(|one, next| one < next), "{ids:?}");
    }

    #[test]
    fn events_of_two_installations_with_the_same_key_have_different_ids() {
        let key = EventKey::from_key(KEY);
        assert_ne!(EventId::random(key).to_string(), EventId::random(key).to_string());
    }

    #[test]
    fn keys_follow_the_clock_and_keep_rising_when_it_stands_still_or_goes_back() {
        let mut keys = KeySequence::after(0);
        assert_eq!(keys.next(NOON.into()), NOON_MICROS);
        assert_eq!(keys.next(NOON.into()), NOON_MICROS + 1);
        assert_eq!(keys.next((NOON - HOUR).into()), NOON_MICROS + 2);
        assert_eq!(keys.next((NOON + HOUR).into()), NOON_MICROS + 3_600_000_000);
    }

    #[test]
    fn a_key_that_another_process_gave_out_is_not_given_again() {
        let mut keys = KeySequence::after(0);
        keys.skip_past(KEY);
        keys.skip_past(1);
        assert!(keys.next(NOON.into()) > KEY);
    }

    #[test]
    fn a_period_finds_a_row_whose_key_was_ahead_of_the_clock() {
        let mut keys = KeySequence::after(0);
        keys.next((NOON + HOUR).into());
        let key = keys.next(NOON.into());
        let period = Period { since: Some(NOON), until: Some(NOON) };
        assert!(!keys_of(period, 0).contains(&key));
        assert!(keys_of(period, 3_600_000).contains(&key));
    }
}
