//! Finds a person's words in JSON text.

use std::fmt::Write;

use regex::{Regex, RegexBuilder};

use crate::domain::problem::Problem;
use crate::domain::{limits, text};

const CONTEXT_BYTES: usize = 40;

pub struct Needle(Regex);

impl Needle {
    /// Matches in any letter case, and however the publisher escaped it: PHP and Python write
    /// `João` as `Jo\u00e3o`.
    pub fn new(words: &str) -> Result<Self, Problem> {
        let pattern: String = text::required(words, limits::DESCRIPTION_CHARS)?.chars().map(spellings).collect();
        Ok(Self(RegexBuilder::new(&pattern).case_insensitive(true).build().expect("a short pattern of escaped text")))
    }

    /// The first match, with a little of what surrounds it.
    pub fn find<'a>(&self, json: &'a str) -> Option<&'a str> {
        let found = self.0.find(json)?;
        let start = json.floor_char_boundary(found.start().saturating_sub(CONTEXT_BYTES));
        let end = json.ceil_char_boundary(found.end() + CONTEXT_BYTES);
        Some(&json[start..end])
    }
}

/// A pattern for each way that JSON can write this character.
fn spellings(letter: char) -> String {
    let mut pattern = regex::escape(letter.encode_utf8(&mut [0; 4]));
    if letter.is_ascii_alphanumeric() {
        return pattern;
    }
    if matches!(letter, '/' | '"' | '\\') {
        pattern = format!(r"\\?{pattern}");
    }
    for case in [letter.to_lowercase().to_string(), letter.to_uppercase().to_string()] {
        pattern.push('|');
        for unit in case.encode_utf16() {
            write!(pattern, r"\\u{unit:04x}").expect("a string takes any text");
        }
    }
    format!("(?:{pattern})")
}
