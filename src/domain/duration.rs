//! Durations as people type them in settings and flags.

use std::time::Duration;

use super::time::DAY;

const DURATION_UNITS: [&str; 5] = ["ms", "s", "m", "h", "d"];
const LONGEST_DURATION: Duration = DAY.saturating_mul(36_500);

/// Takes the documented units in any letter case, but for `M`, which is a month to many and a minute to us.
pub fn parse(text: &str) -> Result<Duration, String> {
    let invalid = || format!("{text} is not a duration like 500ms, 30s, 5m, 72h or 30d");
    for unit in text.split(|letter: char| !letter.is_alphabetic()).filter(|unit| !unit.is_empty()) {
        if unit == "M" {
            return Err(format!("{text} could be months or minutes; write days, like 30d, or minutes, like 1m"));
        }
        if unit.eq_ignore_ascii_case("y") {
            return Err(format!("{text} is in years; write days, like 365d"));
        }
        if !DURATION_UNITS.contains(&unit.to_lowercase().as_str()) {
            return Err(invalid());
        }
    }
    let parsed = humantime::parse_duration(&text.trim().to_lowercase()).map_err(|_| invalid())?;
    if parsed > LONGEST_DURATION { Err(invalid()) } else { Ok(parsed) }
}
