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

#[derive(Clone)]
pub struct Words {
    /// Longest first, since that is the likeliest to be missing.
    finders: Vec<Finder<'static>>,
    needs_all: bool,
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
        let finders = words.into_iter().map(|word| Finder::new(word).into_owned()).collect();
        Ok(Self { finders, needs_all: true })
    }

    /// The search for any one of the words, unless that is the same search.
    pub fn loosened(&self) -> Option<Self> {
        (self.needs_all && self.finders.len() > 1).then(|| Self { needs_all: false, ..self.clone() })
    }

    /// An excerpt of the data, if it matches.
    pub fn find(&self, json: &str, buffers: &mut Buffers) -> Option<String> {
        let data = buffers.read(json, Accents::Dropped);
        let mut places = self.finders.iter().map(|finder| finder.find(data.folded.as_bytes()));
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
