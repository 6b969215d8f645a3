//! Questions about valid JSON text that are answered without parsing it, so that key order and
//! every digit of a number stay as the publisher wrote them.

use std::iter;

use serde_json::value::RawValue;

use super::problem::Problem;
use super::{limits, text};
use crate::msg;

/// What the API's description calls raw text that must be an object.
pub type Object = serde_json::Map<String, serde_json::Value>;

/// A field of a request as its JSON text. Unlike a `RawValue`, it is not checked a second time.
#[derive(Clone, Copy, serde::Deserialize)]
pub struct Verbatim<'a>(pub &'a str);

impl serde::Serialize for Verbatim<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json: &RawValue = serde_json::from_str(self.0).map_err(serde::ser::Error::custom)?;
        json.serialize(serializer)
    }
}

/// The strings, numbers, words and punctuation of valid JSON, without the space between them.
pub fn tokens(json: &str) -> impl Iterator<Item = &str> {
    let mut rest = json;
    iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let length = match rest.bytes().next()? {
            b'{' | b'}' | b'[' | b']' | b':' | b',' => 1,
            b'"' => string_length(rest.as_bytes()),
            _ => rest.find([',', '}', ']', ' ', '\n', '\r', '\t']).unwrap_or(rest.len()),
        };
        let (token, tail) = rest.split_at(length);
        rest = tail;
        Some(token)
    })
}

fn string_length(text: &[u8]) -> usize {
    let mut at = 1;
    while let Some(found) = text.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        if text[at + found] == b'"' {
            return at + found + 1;
        }
        at += found + 2;
    }
    text.len()
}

/// Fills `output` with the text, its JSON escapes resolved. A backslash that begins none stays.
pub fn unescape(text: &str, output: &mut String) {
    output.clear();
    let mut rest = text;
    while let Some(backslash) = memchr::memchr(b'\\', rest.as_bytes()) {
        output.push_str(&rest[..backslash]);
        let (letter, length) = escape(&rest[backslash..]).unwrap_or(('\\', 1));
        output.push(letter);
        rest = &rest[backslash + length..];
    }
    output.push_str(rest);
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
fn escape(text: &str) -> Option<(char, usize)> {
    let letter = match text.as_bytes().get(1)? {
        b'u' => return unicode_escape(text),
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        itself @ (b'"' | b'/' | b'\\') => char::from(*itself),
        _ => return None,
    };
    Some((letter, 2))
}

/// A character such as an emoji takes two of these escapes.
fn unicode_escape(text: &str) -> Option<(char, usize)> {
    const LENGTH: usize = r"\u00e3".len();
    let unit_at = |start: usize| {
        let digits = text.get(start..start + LENGTH)?.strip_prefix(r"\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let units = [0, LENGTH].into_iter().map_while(unit_at);
    let letter = char::decode_utf16(units).next()?.ok()?;
    Some((letter, letter.len_utf16() * LENGTH))
}

/// Whether two texts differ in nothing but spacing.
pub fn same(one: &str, other: &str) -> bool {
    one == other || tokens(one).eq(tokens(other))
}

/// Refuses anything but an object that is nested within the limit.
pub fn check_object(json: &str) -> Result<(), Problem> {
    if !json.starts_with('{') {
        return Err(Problem::new("invalid_type", msg!("expected-object")));
    }
    // Most events have too few brackets to be too deep, and counting is much faster than walking.
    if memchr::memchr2_iter(b'{', b'[', json.as_bytes()).nth(limits::NESTING_LEVELS).is_none() {
        return Ok(());
    }
    let mut depth = 0;
    for token in tokens(json) {
        match token {
            "{" | "[" => depth += 1,
            "}" | "]" => depth -= 1,
            _ => {}
        }
        if depth > limits::NESTING_LEVELS {
            return Err(Problem::new("too_deep", msg!("too-deep", max = limits::NESTING_LEVELS)));
        }
    }
    Ok(())
}

pub fn syntax_problem(error: &serde_json::Error) -> Problem {
    let message = msg!("invalid-json", line = error.line(), column = error.column());
    Problem::new("invalid_json", message)
}

/// Text as a JSON value that is written out exactly as it is.
pub fn raw(json: String) -> Result<Box<RawValue>, Problem> {
    RawValue::from_string(json).map_err(|error| syntax_problem(&error))
}

/// The start of a text on one line, with `\u00e3` written as `ã`. The text may have been cut off anywhere.
pub fn excerpt(json: &str, max_chars: usize) -> String {
    let mut line = String::new();
    for token in tokens(json) {
        match serde_json::from_str::<String>(token) {
            Ok(unescaped) => line.push_str(&serde_json::Value::String(unescaped).to_string()),
            Err(_) => line.push_str(token),
        }
    }
    text::shortened(&line, max_chars)
}

/// Indented for reading, and cut off after about `max_bytes`. Returns whether it is whole.
pub fn pretty(json: &str, max_bytes: usize) -> (String, bool) {
    let mut text = String::new();
    let mut depth = 0;
    let mut previous = "";
    for token in tokens(json) {
        let opened = matches!(previous, "{" | "[");
        let closes = matches!(token, "}" | "]");
        depth = (depth + usize::from(opened)).saturating_sub(usize::from(closes));
        // An empty object or list, which opens and closes at once, stays on one line.
        if opened != closes || previous == "," {
            text.push('\n');
            text.extend(iter::repeat_n("  ", depth));
        } else if previous == ":" {
            text.push(' ');
        }
        text.push_str(token);
        if text.len() > max_bytes {
            text.truncate(text.floor_char_boundary(max_bytes));
            return (text, false);
        }
        previous = token;
    }
    (text, true)
}
