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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::time::{HOUR, MINUTE};

    #[test]
    fn each_documented_unit_is_read() {
        assert_eq!(parse("500ms"), Ok(Duration::from_millis(500)));
        assert_eq!(parse("30s"), Ok(Duration::from_secs(30)));
        assert_eq!(parse("5m"), Ok(MINUTE * 5));
        assert_eq!(parse("72h"), Ok(HOUR * 72));
        assert_eq!(parse("30d"), Ok(DAY * 30));
    }

    #[test]
    fn letter_case_and_surrounding_spaces_do_not_matter() {
        assert_eq!(parse(" 30D "), Ok(DAY * 30));
        assert_eq!(parse("500MS"), Ok(Duration::from_millis(500)));
    }

    #[test]
    fn a_capital_m_is_refused_since_it_could_be_months() {
        assert!(parse("6M").unwrap_err().contains("months or minutes"));
    }

    #[test]
    fn years_are_refused_with_advice_to_write_days() {
        assert!(parse("1y").unwrap_err().contains("365d"));
    }

    #[test]
    fn anything_else_is_refused_with_examples() {
        for text in ["", "30", "d", "-5m", "2w", "1month", "99999999d"] {
            assert!(parse(text).unwrap_err().contains("like 500ms"), "{text}");
        }
    }
}
