//! The period that a list is narrowed to.

use jiff::civil::Date;

use super::prelude::*;
use crate::domain::deliveries::figures::Range;
use crate::domain::problem::Problem;
use crate::domain::time::{DAY, HOUR, Period, Timestamp};

/// `dia` is one day on the reader's clock, and wins over `periodo`, which runs up to now.
pub fn chosen(visit: &Visit) -> Result<Option<Period>> {
    let day = |text: &str| {
        let start = |day: Date| {
            day.to_zoned_datetime(visit.ui.zone.clone()).ok().map(|start| Timestamp::from(start.timestamp()))
        };
        let bounds = text.parse().ok().and_then(|day: Date| start(day).zip(start(day.tomorrow().ok()?)));
        let (since, end) = bounds.ok_or_else(|| Problem::new("invalid_time", msg!("invalid-day")))?;
        Ok(Period { since: Some(since), until: Some(Timestamp::from_millis(end.millis() - 1)) })
    };
    let length = match visit.query.get("periodo") {
        Some("1h") => Some(HOUR),
        Some("24h") => Some(DAY),
        Some("7d") => Some(DAY * 7),
        _ => None,
    };
    Ok(visit
        .query
        .parsed("dia", day)?
        .or(length.map(|length| Period { since: Some(visit.ui.now - length), until: None })))
}

/// The range of a page's chart.
pub fn range(visit: &Visit) -> Range {
    visit.query.get("grafico").and_then(Range::from_name).unwrap_or(Range::Day)
}
