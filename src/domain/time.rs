//! Instants, to the millisecond, in UTC.

use std::fmt;
use std::ops::{Add, Sub};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::problem::{At, Problem};
use crate::msg;

pub const MINUTE: Duration = Duration::from_secs(60);
pub const HOUR: Duration = Duration::from_secs(3_600);
pub const DAY: Duration = Duration::from_secs(86_400);
const HOUR_MILLIS: i64 = 3_600_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(i64);

impl Timestamp {
    pub fn now() -> Self {
        jiff::Timestamp::now().into()
    }

    /// Like [`now`](Self::now), on a clock that nobody can set. It is for waits that are only kept in memory.
    pub fn steady() -> Self {
        static START: LazyLock<(Timestamp, Instant)> = LazyLock::new(|| (Timestamp::now(), Instant::now()));
        let (started_at, instant) = *START;
        started_at + instant.elapsed()
    }

    pub const fn from_millis(millis: i64) -> Self {
        Self(millis)
    }

    pub fn from_hour(hour: i64) -> Self {
        Self(hour * HOUR_MILLIS)
    }

    pub fn millis(self) -> i64 {
        self.0
    }

    pub fn unix_seconds(self) -> i64 {
        self.0.div_euclid(1_000)
    }

    /// Whole hours since 1970: the grain of the roll-ups.
    pub fn hour(self) -> i64 {
        self.0.div_euclid(HOUR_MILLIS)
    }

    /// Zero if `earlier` is in fact later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(u64::try_from(self.0.saturating_sub(earlier.0)).unwrap_or(0))
    }

    /// Reads RFC 3339. A time with no zone is refused, since any guess could be hours off.
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let text = text.trim();
        if let Ok(time) = text.parse::<jiff::Timestamp>() {
            return Ok(time.into());
        }
        // In a query string an unescaped `+03:00` arrives as ` 03:00`; nothing else puts a space there.
        if let Some((time, offset)) = text.rsplit_once(' ')
            && let Ok(time) = format!("{time}+{offset}").parse::<jiff::Timestamp>()
        {
            return Ok(time.into());
        }
        if text.parse::<jiff::civil::DateTime>().is_ok() {
            return Err(Problem::new("ambiguous_time", msg!("time-without-zone")));
        }
        Err(Problem::new("invalid_time", msg!("invalid-time")))
    }
}

/// A span of time with both ends included; an absent end is open.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, schemars::JsonSchema)]
pub struct Period {
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

impl Period {
    /// Each end is a time, as [`Timestamp::parse`] reads it, or a date, which stands for that whole day in `zone`.
    pub fn parse(since: Option<&str>, until: Option<&str>, zone: &TimeZone) -> Result<Self, Problem> {
        let read = |text: &str| match Self::whole_day(text, zone) {
            Some(day) => Ok(day),
            None => Timestamp::parse(text).map(|time| Self { since: Some(time), until: Some(time) }),
        };
        let first = since.map(read).transpose().at("since")?.unwrap_or_default();
        let last = until.map(read).transpose().at("until")?.unwrap_or_default();
        Ok(Self { since: first.since, until: last.until })
    }

    /// From the first millisecond of a date to its last. `None` unless the text is a date alone.
    pub fn whole_day(text: &str, zone: &TimeZone) -> Option<Self> {
        let text = text.trim();
        // The parser would also take a date with a time, and drop the time.
        let date = text.parse::<Date>().ok().filter(|date| date.to_string() == text)?;
        let start_of = |date: Date| Some(Timestamp::from(date.to_zoned_datetime(zone.clone()).ok()?.timestamp()));
        let next_start = start_of(date.tomorrow().ok()?)?;
        Some(Self { since: Some(start_of(date)?), until: Some(next_start - Duration::from_millis(1)) })
    }

    pub fn contains(&self, time: Timestamp) -> bool {
        self.since.is_none_or(|since| since <= time) && self.until.is_none_or(|until| time <= until)
    }
}

impl From<jiff::Timestamp> for Timestamp {
    fn from(time: jiff::Timestamp) -> Self {
        Self(time.as_millisecond())
    }
}

impl From<Timestamp> for jiff::Timestamp {
    fn from(time: Timestamp) -> Self {
        Self::from_millisecond(time.0).unwrap_or(Self::MAX)
    }
}

fn millis(duration: Duration) -> i64 {
    i64::try_from(duration.as_millis()).unwrap_or(i64::MAX)
}

impl Add<Duration> for Timestamp {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(millis(duration)))
    }
}

impl Sub<Duration> for Timestamp {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(millis(duration)))
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", jiff::Timestamp::from(*self))
    }
}

impl serde::Serialize for Timestamp {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Timestamp {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        text.parse::<jiff::Timestamp>().map(Self::from).map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 18 October 2026.
    const NOON: Timestamp = Timestamp::from_millis(1_792_324_800_000);

    #[test]
    fn a_time_is_written_in_utc_with_milliseconds() {
        assert_eq!(NOON.to_string(), "2026-10-18T12:00:00.000Z");
        assert_eq!((NOON + Duration::from_millis(70)).to_string(), "2026-10-18T12:00:00.070Z");
    }

    #[test]
    fn a_time_is_read_with_any_offset() {
        for text in [" 2026-10-18T12:00:00.000Z ", "2026-10-18T09:00:00-03:00", "2026-10-18T17:30:00+05:30"] {
            assert_eq!(Timestamp::parse(text), Ok(NOON), "{text}");
        }
    }

    #[test]
    fn a_plus_that_a_query_string_turned_into_a_space_is_still_a_plus() {
        assert_eq!(Timestamp::parse("2026-10-18T15:00:00 03:00"), Ok(NOON));
    }

    #[test]
    fn a_time_with_no_offset_is_refused_as_ambiguous() {
        for text in ["2026-10-18T12:00:00", "2026-10-18 12:00", "2026-10-18"] {
            assert_eq!(Timestamp::parse(text).unwrap_err().code, "ambiguous_time", "{text}");
        }
    }

    #[test]
    fn what_is_no_time_is_refused_as_invalid() {
        for text in ["", "yesterday", "18/10/2026", "2026-02-30T12:00:00Z"] {
            assert_eq!(Timestamp::parse(text).unwrap_err().code, "invalid_time", "{text}");
        }
    }

    #[test]
    fn a_period_includes_both_ends_and_an_absent_end_is_open() {
        let instant = Duration::from_millis(1);
        let period = Period { since: Some(NOON), until: Some(NOON + HOUR) };
        assert!(period.contains(NOON) && period.contains(NOON + HOUR));
        assert!(!period.contains(NOON - instant) && !period.contains(NOON + HOUR + instant));
        assert!(Period { until: None, ..period }.contains(NOON + DAY));
    }

    #[test]
    fn a_date_alone_is_that_whole_day_even_when_the_clocks_change() {
        let zone = TimeZone::get("America/Sao_Paulo").unwrap();
        // Midnight did not exist on that day.
        let day = Period::parse(Some("2018-11-04"), Some("2018-11-04"), &zone).unwrap();
        assert_eq!(day.since.unwrap().to_string(), "2018-11-04T03:00:00.000Z");
        assert_eq!(day.until.unwrap().to_string(), "2018-11-05T01:59:59.999Z");
    }

    #[test]
    fn no_time_has_passed_since_a_later_instant() {
        assert_eq!(NOON.since(NOON - MINUTE), MINUTE);
        assert_eq!(NOON.since(NOON + MINUTE), Duration::ZERO);
    }

    #[test]
    fn adding_a_huge_wait_does_not_wrap_round_into_the_past() {
        assert!(NOON + Duration::MAX > NOON + DAY);
    }
}
