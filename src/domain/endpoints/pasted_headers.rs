//! Finds our headers in what someone pasted: a value alone, a header with its name, or all that a log printed.

use std::sync::LazyLock;

use regex::Regex;

const X_SIGNATURE: &str = "X-Signature";
const SIGNATURES: [&str; 3] = ["Steel-Signature", "webhook-signature", X_SIGNATURE];

/// One of our names, as HTTP, curl, JSON or PHP's `$_SERVER` write it, up to where its value starts.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    let name = "steel[-_]signature|x[-_]signature|webhook[-_](?:signature|timestamp|id)";
    Regex::new(&format!(r#"(?i-u)({name})\b["'\]]*\s*(?:=>|[:=,])?\s*\[?["']?"#)).expect("a valid pattern")
});
/// Where a value ends. A field of one line turns line ends into spaces, so the next header's name counts too.
static END: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"[\r\n"'\]]|\s[\w-]+:"#).expect("a valid pattern"));

pub struct Signature<'a> {
    /// Absent for a value that was pasted alone.
    pub header: Option<&'static str>,
    pub value: &'a str,
}

impl Signature<'_> {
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
pub fn signatures(text: &str) -> Vec<Signature<'_>> {
    if !text.contains(':') && !NAME.is_match(text) {
        return vec![Signature { header: None, value: text.trim() }];
    }
    let named = |header| Some(Signature { header: Some(header), value: find(text, header)? });
    SIGNATURES.into_iter().filter_map(named).collect()
}

/// The value of `Steel-Webhook-Timestamp` or `webhook-timestamp`.
pub fn timestamp(text: &str) -> Option<&str> {
    find(text, "webhook-timestamp")
}

/// The value of `Steel-Webhook-Id` or `webhook-id`.
pub fn event_id(text: &str) -> Option<&str> {
    find(text, "webhook-id")
}

fn find<'a>(text: &'a str, header: &str) -> Option<&'a str> {
    let name = NAME.captures_iter(text).find(|found| found[1].replace('_', "-").eq_ignore_ascii_case(header))?;
    let rest = &text[name.get_match().end()..];
    let end = END.find(rest).map_or(rest.len(), |found| found.start());
    Some(rest[..end].trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headers_are_found_however_a_log_printed_them() {
        for text in [
            "Host: a\r\nSteel-Signature: v1=ab,v1=cd\r\nSteel-Webhook-Timestamp: 17\r\n",
            "Host: a Steel-Signature: v1=ab,v1=cd Steel-Webhook-Timestamp: 17 Accept: */*",
            "< steel-webhook-timestamp: 17\n< steel-signature: v1=ab,v1=cd",
            "curl -H 'Steel-Signature: v1=ab,v1=cd' -H 'Steel-Webhook-Timestamp: 17'",
            r#"{"steel-signature": ["v1=ab,v1=cd"], "steel-webhook-timestamp": "17"}"#,
            "[HTTP_STEEL_SIGNATURE] => v1=ab,v1=cd\n[HTTP_STEEL_WEBHOOK_TIMESTAMP] => 17",
            "steel-signature\nv1=ab,v1=cd\nsteel-webhook-timestamp\t17",
        ] {
            let values: Vec<_> = signatures(text).iter().map(|signature| signature.value).collect();
            assert_eq!((values, timestamp(text)), (vec!["v1=ab,v1=cd"], Some("17")), "{text}");
        }
    }
}
