//! Brings the many spellings of a text to one, so that they can be compared byte by byte.
//!
//! `João` may be stored as it is, as `Jo\u00e3o` by PHP and Python, or with its tilde as a character of its own.

use std::sync::LazyLock;

use encoding_rs::Encoding;
use icu_normalizer::DecomposingNormalizerBorrowed;

use crate::domain::json;

const DECOMPOSER: DecomposingNormalizerBorrowed<'static> = DecomposingNormalizerBorrowed::new_nfd();
const EXCERPT_BYTES_BEFORE: usize = 24;
const EXCERPT_BYTES_AFTER: usize = 120;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Accents {
    Dropped,
    Kept,
}

/// Memory that a search uses for one event after another, so that it allocates none for each.
#[derive(Default)]
pub struct Buffers {
    unescaped: String,
    folded: String,
}

/// One event's data.
pub(super) struct Data<'a> {
    /// With its escapes resolved.
    readable: &'a str,
    pub folded: &'a str,
    accents: Accents,
}

impl Buffers {
    pub(super) fn read<'a>(&'a mut self, json: &'a str, accents: Accents) -> Data<'a> {
        let mut readable = json;
        if memchr::memchr(b'\\', json.as_bytes()).is_some() {
            json::unescape(json, &mut self.unescaped);
            readable = &self.unescaped;
        }
        fold(readable, accents, &mut self.folded);
        Data { readable, folded: &self.folded, accents }
    }
}

impl Data<'_> {
    /// What a person would read around this place of the folded text.
    pub fn excerpt(&self, folded_place: usize) -> String {
        let place = self.readable_place(folded_place);
        let start = self.readable.floor_char_boundary(place.saturating_sub(EXCERPT_BYTES_BEFORE));
        let end = self.readable.ceil_char_boundary(place + EXCERPT_BYTES_AFTER);
        self.readable[start..end].replace(char::is_control, " ")
    }

    fn readable_place(&self, folded_place: usize) -> usize {
        let mut folded_bytes = 0;
        let mut one_letter = String::new();
        for (place, letter) in self.readable.char_indices() {
            if folded_bytes >= folded_place {
                return place;
            }
            if letter.is_ascii() {
                folded_bytes += 1;
            } else {
                one_letter.clear();
                push_folded(letter, self.accents, &mut one_letter);
                folded_bytes += one_letter.len();
            }
        }
        self.readable.len()
    }
}

/// The marks of the Latin, Greek and Cyrillic scripts. Those of other scripts are often vowels, which tell words apart.
pub(super) fn is_accent(letter: char) -> bool {
    ('\u{300}'..='\u{36f}').contains(&letter)
}

/// Fills `output` with the text in lower case, and with each accent apart from its letter or dropped.
pub(super) fn fold(text: &str, accents: Accents, output: &mut String) {
    output.clear();
    let mut rest = text;
    while !rest.is_empty() {
        let (ascii, others) = rest.split_at(Encoding::ascii_valid_up_to(rest.as_bytes()));
        output.push_str(ascii);
        let mut letters = others.chars();
        if let Some(letter) = letters.next() {
            push_folded(letter, accents, output);
        }
        rest = letters.as_str();
    }
    output.make_ascii_lowercase();
}

fn push_folded(letter: char, accents: Accents, output: &mut String) {
    /// By code point. Portuguese is full of these letters, and looking one up is much quicker than working it out.
    static LATIN: LazyLock<Vec<Vec<char>>> =
        LazyLock::new(|| ('\0'..='\u{17f}').map(|letter| lower_case_parts(letter).collect()).collect());
    let is_kept = |part: &char| accents == Accents::Kept || !is_accent(*part);
    match LATIN.get(letter as usize) {
        Some(parts) => output.extend(parts.iter().copied().filter(is_kept)),
        None => output.extend(lower_case_parts(letter).filter(is_kept)),
    }
}

fn lower_case_parts(letter: char) -> impl Iterator<Item = char> {
    DECOMPOSER.normalize_iter(letter.to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn without_accents(json: &str) -> String {
        Buffers::default().read(json, Accents::Dropped).folded.to_owned()
    }

    #[test]
    fn every_spelling_folds_to_the_same() {
        for json in ["João", "JOÃO", r"Jo\u00e3o", r"JO\u00C3O", "Joa\u{303}o", r"Joa\u0303o", r"\u004aoao"] {
            assert_eq!(without_accents(json), "joao", "{json}");
        }
        assert_eq!(without_accents("NGUYỄN Άλφα"), "nguyen αλφα");
        assert_eq!(without_accents(r#"a\/b \"\ud83c\udf89\"\n"#), "a/b \"🎉\"\n");
    }

    #[test]
    fn what_is_no_escape_stays() {
        assert_eq!(without_accents(r"\\u00e3 \ud83c \u00é \x \"), r"\u00e3 \ud83c \u00e \x \");
    }

    #[test]
    fn an_excerpt_is_readable_and_at_the_match_although_folding_moved_it() {
        let json = format!(r#"{{"a":"{}","name":"Jo\u00e3o"}}"#, r"é\u00e9".repeat(200));
        let mut buffers = Buffers::default();
        let data = buffers.read(&json, Accents::Dropped);
        let place = data.folded.find("joao").expect("it is there");
        assert_eq!(data.excerpt(place), r#"ééééééé","name":"João"}"#);
    }
}
