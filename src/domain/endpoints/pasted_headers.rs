//! Finds our headers in what someone pasted: a value alone, a header with its name, or all that a log printed.
//!
//! Every language prints headers in its own way, so a value is known by its shape and not by what surrounds it.

use std::sync::LazyLock;

use regex::Regex;

use crate::domain::json;

const X_SIGNATURE: &str = "X-Signature";
const SIGNATURES: [&str; 3] = ["Steel-Signature", "webhook-signature", X_SIGNATURE];

/// Room for what stands between a name and its value, such as PHP's `"]=> string(67) "` or a table's padding.
const MOST_BYTES_BEFORE_VALUE: usize = 64;

static NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:steel[-_]signature|x[-_]signature|webhook[-_](?:signature|timestamp|id))\b"));
/// Wider than what we send, so that a signature that was cut or changed is still checked, and the fault named.
static SIGNATURE: LazyLock<Regex> = LazyLock::new(|| {
    let part = r"(?:\bt=\d+|\bv\d[=,][a-z\d+/]+=*|(?:sha\d+=)?[a-z\d+/]{40,}=*)";
    pattern(&format!(r"{part}(?:[, ]+{part})*"))
});
static TIMESTAMP: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b\d{9,}\b"));
static EVENT_ID: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bevt_\w+"));

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?i-u){source}")).expect("a valid pattern")
}

pub struct Signature {
    /// Absent for a value that was pasted alone.
    pub header: Option<&'static str>,
    pub value: String,
}

impl Signature {
    /// One scheme carries its timestamp inside the signature.
    pub fn timestamp(&self) -> Option<&str> {
        self.value.split(',').find_map(|part| part.trim().strip_prefix("t="))
    }

    /// Whether it is known to be of the scheme that signs the body alone.
    pub fn is_plain(&self) -> bool {
        self.header == Some(X_SIGNATURE) && !self.value.contains("v1=")
    }
}

/// Empty if the text is other headers only.
pub fn signatures(pasted: &str) -> Vec<Signature> {
    let text = unescaped(pasted);
    let named = |header| Some(Signature { header: Some(header), value: after_name(&text, header, &SIGNATURE)? });
    let found: Vec<_> = SIGNATURES.into_iter().filter_map(named).collect();
    if !found.is_empty() {
        return found;
    }
    let mut shaped = SIGNATURE.find_iter(&text).map(|found| found.as_str());
    let has_headers = text.contains(':') || NAME.is_match(&text);
    // Another header may hold something as long as a digest, such as a token.
    let alone = if has_headers { shaped.find(|value| value.contains("v1=")) } else { shaped.next().or(Some(&text)) };
    Vec::from_iter(alone.map(|value| Signature { header: None, value: value.trim().to_owned() }))
}

/// The value of `Steel-Webhook-Timestamp` or `webhook-timestamp`.
pub fn timestamp(pasted: &str) -> Option<String> {
    named_or_alone(pasted, "webhook-timestamp", &TIMESTAMP)
}

/// The value of `Steel-Webhook-Id` or `webhook-id`.
pub fn event_id(pasted: &str) -> Option<String> {
    named_or_alone(pasted, "webhook-id", &EVENT_ID)
}

fn named_or_alone(pasted: &str, header: &str, shape: &Regex) -> Option<String> {
    let text = unescaped(pasted);
    if NAME.is_match(&text) {
        return after_name(&text, header, shape);
    }
    shape.find(&text).map(|value| value.as_str().to_owned())
}

/// The first thing of that shape that comes soon after the header's name, and before the next of our names.
fn after_name(text: &str, header: &str, shape: &Regex) -> Option<String> {
    let followers = NAME.split(text).skip(1);
    let mut names = NAME.find_iter(text).zip(followers);
    names.find_map(|(name, follower)| {
        if !name.as_str().replace('_', "-").eq_ignore_ascii_case(header) {
            return None;
        }
        let value = shape.find(follower).filter(|value| value.start() <= MOST_BYTES_BEFORE_VALUE)?;
        Some(value.as_str().to_owned())
    })
}

/// Twice, since a log in JSON may hold headers that were JSON already.
fn unescaped(pasted: &str) -> String {
    let (mut once, mut twice) = (String::new(), String::new());
    json::unescape(pasted, &mut once);
    json::unescape(&once, &mut twice);
    twice
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headers_are_found_however_a_log_printed_them() {
        for layout in [
            "Host: a\r\nSteel-Signature: SIGNED\r\nSteel-Webhook-Timestamp: WHEN\r\n",
            "Host: a Steel-Signature: SIGNED Steel-Webhook-Timestamp: WHEN Accept: */*",
            "< steel-webhook-timestamp: WHEN\n< steel-signature: SIGNED",
            "curl -H 'Steel-Signature: SIGNED' -H 'Steel-Webhook-Timestamp: WHEN'",
            r#"{"steel-signature": ["SIGNED"], "steel-webhook-timestamp": "WHEN"}"#,
            r#"{"steel-signature":"v1\u003dab,v1\u003dcd","steel-webhook-timestamp":"WHEN"}"#,
            "[HTTP_STEEL_SIGNATURE] => SIGNED\n[HTTP_STEEL_WEBHOOK_TIMESTAMP] => WHEN",
            "steel-signature\nSIGNED\nsteel-webhook-timestamp\tWHEN",
            "map[Steel-Signature:[SIGNED] Steel-Webhook-Timestamp:[WHEN]]",
        ] {
            let text = layout.replace("SIGNED", "v1=ab,v1=cd").replace("WHEN", "1760788800");
            let values: Vec<_> = signatures(&text).into_iter().map(|signature| signature.value).collect();
            assert_eq!(values, ["v1=ab,v1=cd"], "{text}");
            assert_eq!(timestamp(&text).as_deref(), Some("1760788800"), "{text}");
        }
    }
}
