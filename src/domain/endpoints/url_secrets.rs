//! The parts of a URL that may be a key: the values in its query or, if it is marked as secret, all but its origin.

use std::sync::LazyLock;

use itertools::Itertools;
use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};
use url::{Position, Url};

use crate::domain::problem::Problem;
use crate::domain::secret::{MASK, Secret};
use crate::domain::text;
use crate::msg;

/// A shorter segment of a path is not taken for a key.
const SHORTEST_SEGMENT: usize = 16;

/// What may be stored in clear, and shown to anyone: `https://erp.example.com/hook?apikey=•••`.
pub fn shown(url: &str, is_secret: bool) -> String {
    if is_secret {
        return Secret::new(url).url_hint();
    }
    if let Some((start, fragment)) = url.split_once('#') {
        return format!("{}#{}", mask_query(start), mask_value(fragment));
    }
    mask_query(url)
}

/// `erp.example.com/hooks/orders`, as a name for what is at a URL that is [`shown`].
///
/// A name travels by mail and chat, so a part of the path that looks like a key is cut to its last four characters,
/// even if nobody has marked the URL as secret.
pub fn host_and_path(shown: &str) -> Option<String> {
    const PATH_CHARS: usize = 60;

    let url = Url::parse(shown).ok()?;
    let host = &url[Position::BeforeHost..Position::AfterPort];
    // Parsing escapes the ellipsis of a hint, and any accent.
    let path = percent_decode_str(url.path().trim_end_matches('/')).decode_utf8_lossy();
    let path = path.split('/').map(shown_segment).join("/");
    Some(format!("{host}{}", text::shortened(&path, PATH_CHARS)))
}

fn shown_segment(segment: &str) -> String {
    if looks_like_a_key(segment) { Secret::new(segment).hint("") } else { segment.to_owned() }
}

/// Long, and not just words in lower case.
fn looks_like_a_key(segment: &str) -> bool {
    segment.len() >= SHORTEST_SEGMENT && segment.bytes().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase())
}

fn mask_query(url: &str) -> String {
    match url.split_once('?') {
        Some((start, query)) => format!("{start}?{}", query.split('&').map(mask_pair).join("&")),
        None => url.to_owned(),
    }
}

/// A word with no name may be the key itself.
fn mask_pair(pair: &str) -> String {
    match pair.split_once('=') {
        // Base 64 ends in `=`, so what comes before that is no name.
        Some((name, value)) if !value.trim_matches('=').is_empty() => format!("{name}={MASK}"),
        _ => mask_value(pair).to_owned(),
    }
}

fn mask_value(value: &str) -> &str {
    if value.is_empty() { value } else { MASK }
}

pub fn is_masked(url: &str) -> bool {
    url.contains(MASK) || is_hint(url)
}

/// Whether it is all that is shown of a URL that is marked as secret.
pub fn is_hint(url: &str) -> bool {
    url.contains("/…")
}

/// For a text that may repeat a URL whose keys are not known any more.
pub fn mask_queries_in(text: &str) -> String {
    static QUERY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"\?[\w.%\[\]-]+=[^\s"<>]+"#).expect("a valid pattern"));
    QUERY.replace_all(text, |query: &Captures| shown(&query[0], false)).into_owned()
}

/// The URL that someone means by `typed`. A program may send back the masked URL that it was `shown`,
/// which stands for the `stored` one. That is absent if it is lost.
pub fn resolve(typed: &str, shown: &str, stored: Option<&str>) -> Result<String, Problem> {
    let typed = typed.trim();
    if typed == shown || Some(typed) == stored {
        return stored.map(str::to_owned).ok_or_else(lost);
    }
    check_is_whole(typed)?;
    Ok(typed.to_owned())
}

/// Refuses a mask that was copied from a page, also with the escapes that an address bar adds to it.
pub fn check_is_whole(typed: &str) -> Result<(), Problem> {
    let unescaped =
        url::form_urlencoded::parse(typed.as_bytes()).map(|(name, value)| format!("{name}={value}")).join("&");
    if is_masked(&unescaped) {
        return Err(Problem::new("masked_url", msg!("url-is-masked")));
    }
    Ok(())
}

pub fn lost() -> Problem {
    Problem::new("required", msg!("url-is-lost"))
}

/// What a reply might repeat of a URL's secret parts.
pub fn parts(url: &str, is_secret: bool) -> Vec<String> {
    /// A shorter value alone, such as `json`, would be found in replies by chance.
    const SHORTEST_VALUE: usize = 8;

    let mut parts = Vec::new();
    if is_secret && let Some(after_origin) = url.splitn(4, '/').nth(3) {
        parts.push(after_origin.to_owned());
        let segments = after_origin.split(['/', '?', '&', '=']);
        parts.extend(segments.filter(|segment| segment.len() >= SHORTEST_SEGMENT).map(str::to_owned));
    }

    // It is sent with some characters escaped, and a reply may have either spelling.
    let as_sent = Url::parse(url).ok();
    let as_typed = url.split('#').next().and_then(|url| url.split_once('?')).map(|(_, query)| query);
    let queries = as_typed.into_iter().chain(as_sent.as_ref().and_then(Url::query));
    for pair in queries.flat_map(|query| query.split('&')) {
        let value = pair.split_once('=').map_or(pair, |(_, value)| value);
        if value.len() < SHORTEST_VALUE {
            parts.push(pair.to_owned());
        } else {
            let decoded = url::form_urlencoded::parse(pair.as_bytes()).map(|(_, decoded)| decoded.into_owned());
            parts.extend(decoded);
            parts.push(value.to_owned());
        }
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    const WHOLE: &str = "https://example.com/hook?apikey=s3cr3t-value";
    const MASKED: &str = "https://example.com/hook?apikey=•••";

    #[test]
    fn the_values_in_a_query_are_masked_and_its_names_stay() {
        assert_eq!(shown(WHOLE, false), MASKED);
        assert_eq!(shown("https://example.com/?a=1&b=2", false), "https://example.com/?a=•••&b=•••");
    }

    #[test]
    fn a_url_with_no_query_is_shown_whole() {
        assert_eq!(shown("https://example.com/a/b", false), "https://example.com/a/b");
        assert!(!is_masked("https://example.com/a/b"));
    }

    #[test]
    fn a_key_with_no_name_is_masked_too() {
        assert_eq!(shown("https://example.com/?s3cr3t", false), "https://example.com/?•••");
        assert_eq!(shown("https://example.com/?czNjcjN0cw==", false), "https://example.com/?•••");
        assert_eq!(shown("https://example.com/?a=1#s3cr3t", false), "https://example.com/?a=•••#•••");
    }

    #[test]
    fn a_secret_url_shows_only_its_origin_and_last_four_characters() {
        let hint = shown("https://example.com:8443/services/T000/abcdwxyz", true);
        assert_eq!(hint, "https://example.com:8443/…wxyz");
        assert!(is_masked(&hint));
    }

    #[test]
    fn saving_the_masked_url_unchanged_keeps_the_stored_one() {
        assert_eq!(resolve(&format!(" {MASKED}\n"), MASKED, Some(WHOLE)).unwrap(), WHOLE);
    }

    #[test]
    fn an_edited_masked_url_is_refused() {
        let edited = MASKED.replace("hook", "other");
        assert_eq!(resolve(&edited, MASKED, Some(WHOLE)).unwrap_err().code, "masked_url");
    }

    #[test]
    fn a_lost_url_has_to_be_typed_again() {
        assert_eq!(resolve(MASKED, MASKED, None).unwrap_err().code, "required");
        assert_eq!(resolve(WHOLE, MASKED, None).unwrap(), WHOLE);
    }

    #[test]
    fn a_query_in_a_text_is_masked_without_knowing_its_keys() {
        let masked = mask_queries_in(r#"Why? No route for "/hook?apikey=abc&v=2" here"#);
        assert_eq!(masked, r#"Why? No route for "/hook?apikey=•••&v=•••" here"#);
    }
}
