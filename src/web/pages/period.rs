//! The period that a list is narrowed to.

use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::prelude::*;
use crate::domain::deliveries::figures::Range;
use crate::domain::problem::Problem;
use crate::domain::time::{HOUR, Period, Timestamp};

/// `dia` is one day on the reader's clock, and wins over `periodo`, which runs up to now.
pub fn chosen(visit: &Visit) -> Result<Option<Period>> {
    let parse_day =
        |text: &str| whole_day(text, &visit.ui.zone).map_err(|_| Problem::new("invalid_time", msg!("invalid-day")));
    if let Some(day) = visit.query.parsed("dia", parse_day)? {
        return Ok(Some(day));
    }
    let since = match visit.query.get("periodo") {
        Some("1h") => Some(visit.ui.now - HOUR),
        name => name.and_then(Range::from_name).map(|range| range.start(visit.ui.now)),
    };
    Ok(since.map(|since| Period { since: Some(since), until: None }))
}

/// From the first millisecond of a date to its last.
fn whole_day(date: &str, zone: &TimeZone) -> std::result::Result<Period, jiff::Error> {
    let date: Date = date.parse()?;
    let start = Timestamp::from(date.to_zoned_datetime(zone.clone())?.timestamp());
    let next_start = Timestamp::from(date.tomorrow()?.to_zoned_datetime(zone.clone())?.timestamp());
    Ok(Period { since: Some(start), until: Some(Timestamp::from_millis(next_start.millis() - 1)) })
}

/// The range of a page's chart.
pub fn range(visit: &Visit) -> Range {
    visit.query.get("grafico").and_then(Range::from_name).unwrap_or(Range::Day)
}
