//! Deliveries counted over time, in the bars of a chart.

use jiff::ToSpan;
use jiff::tz::TimeZone;

use super::delivery::Status;
use crate::domain::named_enum;
use crate::domain::time::Timestamp;

named_enum! {
    pub enum Range {
        Day = "24h",
        Week = "7d",
        Month = "30d",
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
    /// Empty bars of an hour, six hours or a day, which start where they do on the reader's clock.
    pub fn new(range: Range, now: Timestamp, zone: &TimeZone) -> Self {
        let on_local_clock = |time: Timestamp| jiff::Timestamp::from(time).to_zoned_datetime(zone.clone());
        let local = on_local_clock(now);
        let midnight = local.start_of_day().unwrap_or_else(|_| local.clone());
        let (bars, step, last) = match range {
            Range::Day => (24, 1.hour(), on_local_clock(Timestamp::from_hour(now.hour()))),
            Range::Week => (28, 6.hours(), &midnight + (local.hour() / 6 * 6).hours()),
            Range::Month => (30, 1.day(), midnight),
        };
        let bar = |back: i64| Bar { start: (&last - step * back).timestamp().into(), counts: Counts::default() };
        Self { range, bars: (0..bars).rev().map(bar).collect(), total: Counts::default() }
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
