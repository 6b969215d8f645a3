//! A search for a text that names one person, such as a CPF or an e-mail address.
//!
//! What it finds gets erased, so in doubt it finds less. Only letter case and the way of encoding make no difference.

use memchr::memmem::Finder;

use super::fold::{self, Accents, Buffers};
use crate::domain::problem::Problem;
use crate::domain::{json, limits, text};

/// Between two letters or digits, these make one word of them: `maria.ana@x.com.br`, `0.12345`.
const JOINERS: [char; 6] = ['.', '-', '+', '@', '\'', '’'];
/// What an address may have before its `@`, besides letters and digits (RFC 5322).
const ADDRESS_SIGNS: &str = ".!#$%&'*+-/=?^_`{|}~’@";
/// How far before an address to look for the start of a URL. Looking further for each match would be slow.
const URL_BYTES: usize = 512;
/// A key with fewer digits, such as `address2` or `sha256`, is the name of a field and not somebody's number.
const DIGITS_OF_A_PERSONAL_KEY: usize = 5;

pub struct ExactText {
    finder: Finder<'static>,
    kind: Kind,
    /// Whether a key that has it is personal data, as in a map keyed by CPF.
    counts_in_keys: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Address,
    WithDigits,
    /// Nothing shows where a name ends: `Maria Silva` is a part of `Ana Maria Silva Santos`.
    Name,
}

impl ExactText {
    pub fn new(typed: &str) -> Result<Self, Problem> {
        let typed = text::required(typed, limits::SEARCH_CHARS)?;
        text::length(typed, limits::ERASED_TEXT_CHARS)?;
        let mut folded = String::new();
        fold::fold(typed, Accents::Kept, &mut folded);
        let digits = typed.bytes().filter(u8::is_ascii_digit).count();
        let kind = match digits {
            _ if typed.contains('@') => Kind::Address,
            0 => Kind::Name,
            _ => Kind::WithDigits,
        };
        let counts_in_keys = kind == Kind::Address || digits >= DIGITS_OF_A_PERSONAL_KEY;
        Ok(Self { finder: Finder::new(&folded).into_owned(), kind, counts_in_keys })
    }

    /// An excerpt of the data, if it has the text other than as a part of something longer.
    pub fn find(&self, json: &str, buffers: &mut Buffers) -> Option<String> {
        // Most events do not have it at all, which is much quicker to see than where their values are.
        self.finder.find(buffers.read(json, Accents::Kept).folded.as_bytes())?;
        let mut tokens = json::tokens(json).peekable();
        while let Some(token) = tokens.next() {
            let is_key = tokens.peek() == Some(&":");
            if (is_key && !self.counts_in_keys) || ["true", "false", "null"].contains(&token) {
                continue;
            }
            let content = token.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(token);
            if let Some(place) = self.place_in(buffers.read(content, Accents::Kept).folded) {
                let before = &json[..content.as_ptr().addr() - json.as_ptr().addr()];
                let content_start = buffers.read(before, Accents::Kept).folded.len();
                return Some(buffers.read(json, Accents::Kept).excerpt(content_start + place));
            }
        }
        None
    }

    /// Where the text stands alone in one folded key or value.
    fn place_in(&self, content: &str) -> Option<usize> {
        self.finder.find_iter(content.as_bytes()).find(|&start| {
            let before = &content[..start];
            let after = &content[start + self.finder.needle().len()..];
            match self.kind {
                Kind::Address => starts_an_address(before, after) && !goes_on(after.chars()),
                Kind::WithDigits => !goes_on(before.chars().rev()) && !goes_on(after.chars()),
                Kind::Name => before.trim_end().is_empty() && after.trim_start().is_empty(),
            }
        })
    }
}

/// Whether the address between these two is whole, and not the end of one such as `joao&ana@x.com`.
fn starts_an_address(before: &str, after: &str) -> bool {
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(URL_BYTES))..];
    let word = near.rsplit(char::is_whitespace).next().unwrap_or_default();
    let is_url = word.contains("://") || word.starts_with(['/', '?']);
    let is_part_of_url = is_url && word.ends_with(['/', '?', '=', '#']);
    let is_parameter = word.ends_with('=') && after.starts_with('&');
    let is_quoted = after.starts_with('\'') && word.strip_suffix('\'').is_some_and(|rest| !rest.ends_with(is_in_word));
    let beyond_signs = word.chars().rev().find(|&letter| is_in_word(letter) || !ADDRESS_SIGNS.contains(letter));
    is_part_of_url || is_parameter || is_quoted || !beyond_signs.is_some_and(is_in_word)
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || fold::is_accent(letter)
}

/// Whether a word goes on into these characters, given from its edge outward.
fn goes_on(beside: impl Iterator<Item = char>) -> bool {
    // A long row of dots or dashes is a ruler, and walking it for each match would be slow.
    const MOST_JOINERS: usize = 3;
    let next = beside.take(MOST_JOINERS + 1).find(|letter| !JOINERS.contains(letter));
    next.is_some_and(is_in_word)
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
    fn a_sign_joins_an_address_to_what_is_before_it_except_in_a_url_or_quotes() {
        for sign in ADDRESS_SIGNS.chars() {
            assert!(!matches("ana@x.com", &format!(r#""joao{sign}ana@x.com""#)), "{sign}");
        }
        assert!(!matches("ana@x.com", r#""'d'ana@x.com'""#));
        for text in [
            "?email=ana@x.com&x=1",
            "email=ana@x.com&x=1",
            "veja https://a:80/b?x=1&email=ana@x.com",
            "/clientes/ana@x.com",
            "email='ana@x.com'",
            "*ana@x.com*",
            "joao@x.com,ana@x.com",
        ] {
            assert!(matches("ana@x.com", &format!(r#""{text}""#)), "{text}");
        }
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
