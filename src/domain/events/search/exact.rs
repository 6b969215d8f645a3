//! A search for a text that names one person, such as a CPF or an e-mail address.
//!
//! What it finds gets erased, so in doubt it finds less. Only letter case and the way of encoding make no difference.

use memchr::memmem::Finder;

use super::fold::{self, Accents, Buffers};
use crate::domain::problem::Problem;
use crate::domain::{limits, text};

/// Between two letters or digits, these make one word of them: `maria.ana@x.com.br`, `0.12345`.
const JOINERS: [char; 6] = ['.', '-', '+', '@', '\'', '’'];

pub struct ExactText(Finder<'static>);

impl ExactText {
    pub fn new(typed: &str) -> Result<Self, Problem> {
        let typed = text::required(typed, limits::SEARCH_CHARS)?;
        text::length(typed, limits::ERASED_TEXT_CHARS)?;
        let mut folded = String::new();
        fold::fold(typed, Accents::Kept, &mut folded);
        Ok(Self(Finder::new(&folded).into_owned()))
    }

    /// An excerpt of the data, if it has the text other than as a part of something longer.
    pub fn find(&self, json: &str, buffers: &mut Buffers) -> Option<String> {
        let data = buffers.read(json, Accents::Kept);
        let stands_alone = |start: &usize| {
            let before = &data.folded[..*start];
            let after = &data.folded[start + self.0.needle().len()..];
            !goes_on(before.chars().rev()) && !goes_on(after.chars())
        };
        let place = self.0.find_iter(data.folded.as_bytes()).find(stands_alone)?;
        Some(data.excerpt(place))
    }
}

/// Whether a word goes on into these characters, given from its edge outward.
fn goes_on(beside: impl Iterator<Item = char>) -> bool {
    // A long row of dots or dashes is a ruler, and walking it for each match would be slow.
    const MOST_JOINERS: usize = 3;
    let next = beside.take(MOST_JOINERS + 1).find(|letter| !JOINERS.contains(letter));
    next.is_some_and(|letter| letter.is_alphanumeric() || letter == '_' || fold::is_accent(letter))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(typed: &str, value: &str) -> bool {
        let text = ExactText::new(typed).expect("long enough");
        text.find(&format!(r#"{{"a":{value}}}"#), &mut Buffers::default()).is_some()
    }

    #[test]
    fn an_address_matches_in_a_sentence_but_not_inside_another() {
        for text in ["ANA@x.com", "<ana@x.com>", "'ana@x.com'", "mailto:ana@x.com", r"para\nana\u0040x.com. Obrigada"] {
            assert!(matches("ana@x.com", &format!(r#""{text}""#)), "{text}");
        }
        for start in ["mari", "maria.", "maria-", "maria--", "maria+", "_", "d'", "é", r"\u00e9", r"e\u0301"] {
            assert!(!matches("ana@x.com", &format!(r#""{start}ana@x.com""#)), "{start}");
        }
        for end in [".br", "pany", "-pra.br"] {
            assert!(!matches("ana@x.com", &format!(r#""ana@x.com{end}""#)), "{end}");
        }
        assert!(matches("ana@x.com", r#"["mariana@x.com","ana@x.com"]"#));
    }

    #[test]
    fn digits_match_as_a_number_or_a_text_but_not_inside_a_longer_one() {
        for value in ["12345678909", "[1,12345678909,2]", r#""\/clientes\/12345678909?a=1""#] {
            assert!(matches("12345678909", value), "{value}");
        }
        for value in ["912345678909", "123456789091", "0.12345678909", "12345678909.5", r#""ab-12345678909""#] {
            assert!(!matches("12345678909", value), "{value}");
        }
    }

    #[test]
    fn accents_and_the_order_of_words_count_but_their_encoding_does_not() {
        for value in [r#""ANA JOSÉ""#, r#""Ana Jos\u00e9""#, r#""Ana Jose\u0301""#] {
            assert!(matches("ana josé", value), "{value}");
            assert!(!matches("ana jose", value), "{value}");
        }
        assert!(!matches("ana josé", r#""José Ana""#));
    }
}
