//! Deliveries counted over time, in the bars of a chart.

use jiff::tz::TimeZone;

use super::delivery::Status;
use crate::domain::named_enum;
use crate::domain::time::{DAY, Timestamp};

named_enum! {
    pub enum Range {
        Day = "24h",
        Week = "7d",
        Month = "30d",
    }
}

impl Range {
    /// Where it begins, for the charts and for the log alike. The roll-ups count whole hours, so it takes in all of
    /// the hour that it reaches into.
    pub fn start(self, now: Timestamp) -> Timestamp {
        let days = match self {
            Self::Day => 1,
            Self::Week => 7,
            Self::Month => 30,
        };
        Timestamp::from_hour((now - DAY * days).hour())
    }

    /// Whether a bar begins at this hour of the reader's clock. The first hour of each day begins one anyway.
    fn divides_at(self, hour_of_day: i8) -> bool {
        match self {
            Self::Day => true,
            Self::Week => hour_of_day % 6 == 0,
            Self::Month => false,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Counts([i64; Status::ALL.len()]);

impl Counts {
    pub fn of(&self, statuses: &[Status]) -> i64 {
        statuses.iter().map(|status| self.0[*status as usize]).sum()
    }
}

#[derive(Clone, Debug)]
pub struct Bar {
    pub start: Timestamp,
    /// Whether it is where a day begins on the reader's clock.
    pub begins_day: bool,
    pub counts: Counts,
}

#[derive(Clone, Debug)]
pub struct Figures {
    pub range: Range,
    /// Oldest first; the last one holds the present.
    pub bars: Vec<Bar>,
    pub total: Counts,
}

impl Figures {
    /// Empty bars of an hour, six hours or a day on the reader's clock. The first and the last may be shorter.
    pub fn new(range: Range, now: Timestamp, zone: &TimeZone) -> Self {
        let on_local_clock = |hour: i64| zone.to_datetime(Timestamp::from_hour(hour).into());
        let first_hour = range.start(now).hour();
        let mut bars = Vec::new();
        for hour in first_hour..=now.hour() {
            let local = on_local_clock(hour);
            let begins_day = local.date() != on_local_clock(hour - 1).date();
            if hour == first_hour || begins_day || range.divides_at(local.hour()) {
                bars.push(Bar { start: Timestamp::from_hour(hour), begins_day, counts: Counts::default() });
            }
        }
        Self { range, bars, total: Counts::default() }
    }

    pub fn first_hour(&self) -> i64 {
        self.bars[0].start.hour()
    }

    /// Adds figures that have the same bars.
    pub fn merge(&mut self, other: &Self) {
        for bar in &other.bars {
            for &status in Status::ALL {
                self.add(bar.start.hour(), status, bar.counts.of(&[status]));
            }
        }
    }

    pub fn add(&mut self, hour: i64, status: Status, count: i64) {
        let bar = self.bars.partition_point(|bar| bar.start.hour() <= hour).saturating_sub(1);
        self.bars[bar].counts.0[status as usize] += count;
        self.total.0[status as usize] += count;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn local_starts(range: Range, now: &str, zone: &str, is_wanted: fn(&Bar) -> bool) -> Vec<String> {
        let zone = TimeZone::get(zone).unwrap();
        let figures = Figures::new(range, Timestamp::parse(now).unwrap(), &zone);
        let on_clock = |bar: &Bar| zone.to_datetime(bar.start.into()).strftime("%d %H:%M").to_string();
        figures.bars.iter().filter(|bar| is_wanted(bar)).map(on_clock).collect()
    }

    #[test]
    fn a_day_reaches_back_a_full_24_hours() {
        let starts = local_starts(Range::Day, "2026-10-18T09:05:00-03:00", "America/Sao_Paulo", |_| true);
        assert_eq!((starts.len(), &*starts[0], &*starts[24]), (25, "17 09:00", "18 09:00"));
    }

    #[test]
    fn days_begin_at_midnight_on_both_sides_of_a_change_of_the_clocks() {
        let starts = local_starts(Range::Week, "2026-10-28T15:30:00Z", "Europe/Lisbon", |bar| bar.begins_day);
        assert_eq!(starts, (22..=28).map(|day| format!("{day} 00:00")).collect::<Vec<_>>());
    }

    #[test]
    fn a_day_whose_midnight_is_skipped_still_has_its_bar() {
        let starts = local_starts(Range::Month, "2026-09-07T12:00:00-03:00", "America/Santiago", |_| true);
        assert_eq!(starts[28..], ["05 00:00", "06 01:00", "07 00:00"]);
    }
}
