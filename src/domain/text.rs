//! Checks for the small values that people type.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::limits;
use super::problem::Problem;
use crate::msg;

pub fn missing() -> Problem {
    Problem::new("required", msg!("required"))
}

/// The text without its surrounding spaces, if it fits in `max` characters.
fn at_most(text: &str, max: usize) -> Result<&str, Problem> {
    let text = text.trim();
    if text.len() > max && text.chars().count() > max {
        return Err(Problem::new("too_long", msg!("too-long", max = max)));
    }
    Ok(text)
}

/// Like [`at_most`], for a value that cannot be blank.
pub fn required(text: &str, max: usize) -> Result<&str, Problem> {
    let text = at_most(text, max)?;
    if text.is_empty() {
        return Err(missing());
    }
    Ok(text)
}

/// Like [`at_most`], where blank means absent.
pub fn optional(text: Option<&str>, max: usize) -> Result<Option<String>, Problem> {
    let text = at_most(text.unwrap_or_default(), max)?;
    Ok((!text.is_empty()).then(|| text.to_owned()))
}

/// Refuses a length outside the range. Nothing is trimmed.
pub fn length(text: &str, range: RangeInclusive<usize>) -> Result<(), Problem> {
    if range.contains(&text.chars().count()) {
        return Ok(());
    }
    Err(Problem::new("wrong_length", msg!("wrong-length", min = *range.start(), max = *range.end())))
}

pub fn at_most_items(count: usize, max: usize) -> Result<(), Problem> {
    if count > max { Err(Problem::new("too_many", msg!("too-many-items", max = max))) } else { Ok(()) }
}

pub fn in_range(number: Option<i64>, range: RangeInclusive<i64>) -> Result<i64, Problem> {
    match number {
        Some(number) if range.contains(&number) => Ok(number),
        _ => Err(Problem::new("out_of_range", msg!("out-of-range", min = *range.start(), max = *range.end()))),
    }
}

pub fn not_one_of(names: impl IntoIterator<Item = &'static str>) -> Problem {
    let names = names.into_iter().join(", ");
    Problem::new("invalid_choice", msg!("invalid-choice", choices = names))
}

/// An e-mail address in lower case. Only its shape is checked: it is a login name first of all.
pub fn email(text: &str) -> Result<String, Problem> {
    let text = required(text, limits::EMAIL_CHARS)?;
    let plain = |part: &str| {
        !part.is_empty() && !part.contains(|c: char| c.is_whitespace() || c.is_control() || "@<>,;\"".contains(c))
    };
    match text.split_once('@') {
        Some((name, domain)) if plain(name) && plain(domain) => Ok(text.to_lowercase()),
        _ => Err(Problem::new("invalid_email", msg!("invalid-email"))),
    }
}

/// The start of a user's text, short enough to quote in a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(limits::TYPE_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A name as it could stand in a URL: `Ações & Cia` becomes `acoes-cia`.
pub fn slug(name: &str) -> String {
    slug::slugify(name)
}

/// A name without what does not tell it from another for a reader: case, accents and stray spaces.
pub fn plain_name(name: &str) -> String {
    // Spaces first, since `deunicode` drops a tab.
    deunicode::deunicode(&one_line(name)).to_lowercase()
}

/// The items of a typed list, whether commas, semicolons or spaces part them.
pub fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split(|c: char| c == ',' || c == ';' || c.is_whitespace()).filter(|word| !word.is_empty())
}

/// For a subject or a title, where a line break would start something else.
pub fn one_line(text: &str) -> String {
    text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).join(" ")
}

/// At most `max_chars` of it, and an ellipsis if there was more.
pub fn shortened(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_counts_characters_and_not_the_spaces_around_them() {
        assert_eq!(required("  ação\n", 4), Ok("ação"));
        assert_eq!(required("ações", 4).unwrap_err().code, "too_long");
    }

    #[test]
    fn a_blank_text_is_missing() {
        assert_eq!(required(" \t", 10).unwrap_err().code, "required");
        assert_eq!(optional(Some(" \t"), 10), Ok(None));
        assert_eq!(optional(None, 10), Ok(None));
    }

    #[test]
    fn a_length_such_as_a_passwords_counts_its_spaces() {
        assert_eq!(length(" é ", 3..=3), Ok(()));
        assert_eq!(length("é", 2..=3).unwrap_err().code, "wrong_length");
    }

    #[test]
    fn a_range_includes_both_ends() {
        assert_eq!(in_range(Some(1), 1..=100), Ok(1));
        assert_eq!(in_range(Some(100), 1..=100), Ok(100));
        for number in [Some(0), Some(101), None] {
            assert_eq!(in_range(number, 1..=100).unwrap_err().code, "out_of_range");
        }
    }

    #[test]
    fn an_email_address_is_trimmed_and_put_in_lower_case() {
        assert_eq!(email(" Ana+Loja@Example.COM ").unwrap(), "ana+loja@example.com");
    }

    #[test]
    fn what_is_not_one_plain_email_address_is_refused() {
        for text in ["ana", "@example.com", "ana@", "a@b@example.com", "Ana <ana@example.com>", "a\nb@example.com"] {
            assert_eq!(email(text).unwrap_err().code, "invalid_email", "{text}");
        }
    }

    #[test]
    fn a_long_text_is_quoted_only_in_part() {
        let longest = "é".repeat(128);
        assert_eq!(excerpt(&longest), longest);
        assert_eq!(excerpt(&format!("{longest}é")), format!("{longest}…"));
    }

    #[test]
    fn a_plain_name_has_no_capitals_accents_or_stray_spaces() {
        assert_eq!(plain_name(" Ações  &\tCIA "), "acoes & cia");
    }

    #[test]
    fn a_list_may_be_parted_by_commas_semicolons_or_spaces() {
        assert_eq!(words("a, b;c\n d,,").collect::<Vec<_>>(), ["a", "b", "c", "d"]);
    }

    #[test]
    fn a_subject_keeps_no_line_break_or_control_character() {
        assert_eq!(one_line(" ERP\r\nfora\0do  ar "), "ERP fora do ar");
    }
}
