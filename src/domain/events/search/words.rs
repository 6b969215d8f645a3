//! A search for words, in any order, whatever their letter case and accents.

use std::cmp::Reverse;
use std::sync::LazyLock;

use itertools::Itertools;
use memchr::memmem::Finder;
use regex::Regex;

use super::fold::{Accents, Buffers};
use crate::domain::problem::Problem;
use crate::domain::{limits, text};

/// What lies between spaces and the punctuation of JSON. The colon of a time such as `12:30` parts nothing.
static PIECE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?:[0-9]:[0-9]|[^\s"{}\[\](),;:=])+"#).expect("a valid pattern"));

/// How a CPF and a CNPJ are punctuated.
const MASKS: [&str; 2] = ["000.000.000-00", "00.000.000/0000-00"];

#[derive(Clone)]
pub struct Words {
    /// Longest first, since that is the likeliest to be missing.
    words: Vec<Word>,
    needs_all: bool,
}

#[derive(Clone)]
struct Word {
    spellings: Vec<Finder<'static>>,
    has_digits: bool,
    /// Such as `do`, which is inside too many other words to find anything by itself.
    is_too_short: bool,
}

impl Word {
    fn new(word: &str) -> Self {
        let other_spelling = MASKS.iter().find_map(|mask| respelt(word, mask));
        let spellings = [Some(word), other_spelling.as_deref()].into_iter().flatten();
        let has_digits = word.contains(|letter: char| letter.is_ascii_digit());
        Self {
            spellings: spellings.map(|spelling| Finder::new(spelling).into_owned()).collect(),
            has_digits,
            is_too_short: word.len() < if has_digits { 2 } else { 3 },
        }
    }

    fn find(&self, folded: &str) -> Option<usize> {
        self.spellings.iter().find_map(|spelling| spelling.find(folded.as_bytes()))
    }
}

/// Bare digits with the mask's punctuation, or digits that have it without.
fn respelt(word: &str, mask: &str) -> Option<String> {
    let digits: String = word.chars().filter(char::is_ascii_digit).collect();
    if digits.len() != mask.matches('0').count() {
        return None;
    }
    let mut unplaced = digits.chars();
    let fill = |place| if place == '0' { unplaced.next() } else { Some(place) };
    let punctuated: String = mask.chars().filter_map(fill).collect();
    if word == digits { Some(punctuated) } else { (word == punctuated).then_some(digits) }
}

impl Words {
    pub fn all_of(typed: &str) -> Result<Self, Problem> {
        let typed = text::required(typed, limits::SEARCH_CHARS)?;
        // It is read like data, since it may have been copied from there with its escapes.
        let mut buffers = Buffers::default();
        let folded = buffers.read(typed, Accents::Dropped).folded.trim();
        if folded.is_empty() {
            return Err(text::missing());
        }
        let mut words = split(folded);
        words.sort_by_key(|word| Reverse(word.len()));
        Ok(Self { words: words.into_iter().map(Word::new).collect(), needs_all: true })
    }

    /// The search for any one of the words that say most, unless that is the same search.
    pub fn loosened(&self) -> Option<Self> {
        if !self.needs_all || self.words.len() == 1 {
            return None;
        }
        let mut words = self.words.clone();
        words.retain(|word| !word.is_too_short);
        // In `pedido 4812` the number names one thing, and the word only its kind, of which the log is full.
        if words.iter().any(|word| word.has_digits) {
            words.retain(|word| word.has_digits);
        }
        (!words.is_empty()).then_some(Self { words, needs_all: false })
    }

    /// An excerpt of the data, if it matches.
    pub fn find(&self, json: &str, buffers: &mut Buffers) -> Option<String> {
        let data = buffers.read(json, Accents::Dropped);
        let mut places = self.words.iter().map(|word| word.find(data.folded));
        if !self.needs_all {
            return places.flatten().next().map(|place| data.excerpt(place));
        }
        let first_place = places.next()??;
        places.all(|place| place.is_some()).then(|| data.excerpt(first_place))
    }
}

/// Signs around a word are no part of it, as in `#4812`. A text with nothing but signs is looked for as it is.
fn split(typed: &str) -> Vec<&str> {
    let pieces = PIECE.find_iter(typed).map(|piece| piece.as_str());
    let trimmed = pieces.map(|piece| piece.trim_matches(|letter: char| !letter.is_alphanumeric()));
    let words: Vec<_> = trimmed.filter(|word| !word.is_empty()).unique().collect();
    if words.is_empty() { vec![typed] } else { words }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signs_part_words_unless_they_are_inside_one() {
        assert_eq!(split(r#"{"order":4812}, #4812 total=10.50"#), ["order", "4812", "total", "10.50"]);
        assert_eq!(split("<ana@x.com> 123.456.789-09 12:30:45"), ["ana@x.com", "123.456.789-09", "12:30:45"]);
        assert_eq!(split("🎉"), ["🎉"]);
    }

    #[test]
    fn an_accent_alone_is_refused_since_it_would_match_everything() {
        assert!(Words::all_of("\u{303}").is_err());
    }
}
