//! The period that a list is narrowed to.

use super::prelude::*;
use crate::domain::deliveries::figures::Range;
use crate::domain::problem::Problem;
use crate::domain::time::{HOUR, Period};

/// `dia` is one day on the reader's clock, and wins over `periodo`, which runs up to now.
pub fn chosen(visit: &Visit) -> Result<Option<Period>> {
    let parse_day = |text: &str| {
        Period::whole_day(text, &visit.ui.zone).ok_or_else(|| Problem::new("invalid_time", msg!("invalid-day")))
    };
    if let Some(day) = visit.query.parsed("dia", parse_day)? {
        return Ok(Some(day));
    }
    let since = match visit.query.get("periodo") {
        Some("1h") => Some(visit.ui.now - HOUR),
        name => name.and_then(Range::from_name).map(|range| range.start(visit.ui.now)),
    };
    Ok(since.map(|since| Period { since: Some(since), until: None }))
}

/// The range of a page's chart.
pub fn range(visit: &Visit) -> Range {
    visit.query.get("grafico").and_then(Range::from_name).unwrap_or(Range::Day)
}
