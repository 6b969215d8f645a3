//! What proves to a receiver that it is us. It is stored encrypted, as one JSON value, and never shown again.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use url::Url;

use super::endpoint::Endpoint;
use super::options::{ClientCertificate, OAuth2Client};
use super::url_secrets;
use crate::domain::i18n::Message;
use crate::domain::problem::{At, Problem};
use crate::domain::secret::{MASK, Secret};
use crate::domain::{limits, text};
use crate::msg;

/// Headers that we set ourselves, or that belong to the connection.
const RESERVED_HEADERS: [&str; 16] = [
    "connection",
    "content-encoding",
    "content-length",
    "content-type",
    "expect",
    "host",
    "keep-alive",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
    "user-agent",
    "webhook-id",
    "webhook-signature",
    "webhook-timestamp",
    "x-signature",
];
const RESERVED_PREFIXES: [&str; 2] = ["steel-", "proxy-"];
/// Anything shorter would be found in replies by chance.
const SHORTEST_MASKED: usize = 4;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Credentials {
    pub headers: IndexMap<String, Secret>,
    pub client_secret: Option<Secret>,
    pub certificate: Option<ClientCertificate>,
    /// These two are the whole URLs, where the endpoint shows them masked.
    pub url: Option<Secret>,
    pub token_url: Option<Secret>,
}

pub fn same_origin(one: &str, other: &str) -> bool {
    match (Url::parse(one), Url::parse(other)) {
        (Ok(one), Ok(other)) => one.origin() == other.origin(),
        _ => false,
    }
}

pub fn parse_headers(given: IndexMap<String, Secret>) -> Result<IndexMap<String, Secret>, Problem> {
    text::at_most_items(given.len(), limits::HEADERS)?;
    let mut headers = IndexMap::<String, Secret>::new();
    for (name, value) in given {
        let is_repeat = headers.keys().any(|known| known.eq_ignore_ascii_case(name.trim()));
        let (name, value) = parse_header(&name, &value, is_repeat).at(text::excerpt(name.trim()).as_str())?;
        headers.insert(name, value);
    }
    Ok(headers)
}

fn parse_header(name: &str, value: &Secret, is_repeat: bool) -> Result<(String, Secret), Problem> {
    let name = text::required(name, limits::NAME_CHARS)?;
    let value = text::required(value.expose(), limits::CREDENTIAL_CHARS)?;
    let refuse = |message: Message| Err(Problem::new("invalid_header", message.with("name", name)));
    if !name.bytes().all(|b| b.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&b)) {
        return refuse(msg!("header-name-invalid"));
    }
    if is_reserved(name) {
        return refuse(msg!("header-reserved"));
    }
    if !value.bytes().all(|b| b == b' ' || b.is_ascii_graphic()) {
        return refuse(msg!("header-value-invalid"));
    }
    if is_repeat {
        return refuse(msg!("duplicate-field"));
    }
    Ok((name.to_owned(), Secret::new(value)))
}

fn is_reserved(header: &str) -> bool {
    let header = header.to_ascii_lowercase();
    RESERVED_HEADERS.contains(&header.as_str()) || RESERVED_PREFIXES.iter().any(|prefix| header.starts_with(prefix))
}

/// Lines of `Name: value`, as people type headers.
pub fn split_header_lines<'a>(lines: impl IntoIterator<Item = &'a str>) -> Result<IndexMap<String, Secret>, Problem> {
    let mut headers = IndexMap::new();
    for line in lines.into_iter().filter(|line| !line.trim().is_empty()) {
        let Some((name, value)) = line.split_once(':') else {
            return Err(Problem::new("invalid_header", msg!("header-line-invalid")));
        };
        if headers.insert(name.to_owned(), Secret::new(value)).is_some() {
            return Err(Problem::new("invalid_header", msg!("duplicate-field")).at(text::excerpt(name.trim()).as_str()));
        }
    }
    Ok(headers)
}

/// Takes credentials out of a reply that repeats them.
#[derive(Clone, Default)]
pub struct Mask(Vec<String>);

impl Credentials {
    pub fn mask(&self, url_is_secret: bool) -> Mask {
        let mut secrets = Vec::new();
        if let Some(url) = &self.url {
            secrets.extend(url_secrets::parts(url.expose(), url_is_secret));
        }
        if let Some(url) = &self.token_url {
            secrets.extend(url_secrets::parts(url.expose(), false));
        }
        let values: Vec<_> = self.headers.values().chain(&self.client_secret).map(Secret::expose).collect();
        secrets.extend(values.iter().map(|value| (*value).to_owned()));
        for value in values {
            // `Bearer abc` may come back as `abc`.
            if let Some((_, last_word)) = value.rsplit_once(' ') {
                secrets.push(last_word.to_owned());
            }
        }
        secrets.iter().fold(Mask::default(), |mask, secret| mask.with(secret))
    }

    /// Gives the endpoint the masked form of `url`. If that hides anything, the whole URL is kept here.
    pub fn hide_url(&mut self, endpoint: &mut Endpoint, url: &str) {
        endpoint.url = url_secrets::shown(url, endpoint.options.url_is_secret);
        self.url = url_secrets::is_masked(&endpoint.url).then(|| Secret::new(url));
    }

    /// Likewise for the token URL.
    pub fn hide_token_url(&mut self, client: &mut OAuth2Client, url: &str) {
        client.token_url = url_secrets::shown(url, false);
        self.token_url = url_secrets::is_masked(&client.token_url).then(|| Secret::new(url));
    }

    /// `None` if the endpoint's URL is masked and the whole one is lost, as after a reset of the master key.
    pub fn whole_url<'a>(&'a self, endpoint: &'a Endpoint) -> Option<&'a str> {
        match &self.url {
            Some(url) => Some(url.expose()),
            None if url_secrets::is_masked(&endpoint.url) => None,
            None => Some(&endpoint.url),
        }
    }

    pub fn whole_token_url<'a>(&'a self, client: &'a OAuth2Client) -> &'a str {
        self.token_url.as_ref().map_or(&client.token_url, Secret::expose)
    }
}

impl Mask {
    /// Adds a secret, also as JSON would spell it.
    pub fn with(mut self, secret: &str) -> Self {
        if secret.len() >= SHORTEST_MASKED {
            let quoted = serde_json::Value::from(secret).to_string();
            let escaped = quoted[1..quoted.len() - 1].to_owned();
            self.0.extend([secret.to_owned(), escaped.replace('/', "\\/"), escaped]);
            // Longest first: replacing a short one inside a long one would leave the rest of that in sight.
            self.0.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
            self.0.dedup();
        }
        self
    }

    /// Longest first.
    pub fn secrets(&self) -> &[String] {
        &self.0
    }

    pub fn apply(&self, mut reply: String) -> String {
        // A reply is cut between characters, so up to three bytes before the limit.
        let was_cut = reply.len() + 4 > limits::KEPT_REPLY_BYTES;
        for secret in &self.0 {
            reply = reply.replace(secret, MASK);
        }
        if was_cut && let Some(length) = self.cut_secret_at_end(&reply) {
            reply.replace_range(reply.len() - length.., MASK);
        }
        reply
    }

    /// The length of the longest start of a secret that `reply` ends in.
    fn cut_secret_at_end(&self, reply: &str) -> Option<usize> {
        let starts =
            self.0.iter().flat_map(|secret| (SHORTEST_MASKED..secret.len()).filter_map(|length| secret.get(..length)));
        starts.filter(|start| reply.ends_with(start)).map(str::len).max()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_header(value: &str) -> Mask {
        let headers = IndexMap::from([("Authorization".to_owned(), Secret::new(value))]);
        Credentials { headers, ..Credentials::default() }.mask(false)
    }

    fn with_url(url: &str, is_secret: bool) -> Mask {
        Credentials { url: Some(Secret::new(url)), ..Credentials::default() }.mask(is_secret)
    }

    #[test]
    fn a_header_is_masked_in_a_reply_with_or_without_its_scheme() {
        let reply = with_header("Bearer abc123").apply("got Bearer abc123; abc123 is unknown".into());
        assert_eq!(reply, "got •••; ••• is unknown");
    }

    #[test]
    fn a_secret_is_masked_as_json_spells_it() {
        let mask = with_header(r#"ab/cd"ef"#);
        assert_eq!(mask.apply(r#"["ab/cd\"ef","ab\/cd\"ef"]"#.into()), r#"["•••","•••"]"#);
    }

    #[test]
    fn a_secret_that_ends_in_a_quote_is_masked_whole_in_json() {
        let mask = with_header(r#"Token key="abc123""#);
        assert_eq!(mask.apply(r#"{"got":"Token key=\"abc123\""}"#.into()), r#"{"got":"•••"}"#);
    }

    #[test]
    fn a_secret_that_holds_another_is_masked_whole() {
        let mask = Mask::default().with("abcd").with("abcd-and-more");
        assert_eq!(mask.apply("abcd-and-more abcd".into()), "••• •••");
    }

    #[test]
    fn a_value_too_short_to_be_a_secret_is_left_in_replies() {
        assert_eq!(with_header("1").apply("order 1".into()), "order 1");
    }

    #[test]
    fn a_secret_that_the_end_of_the_kept_reply_cuts_is_masked() {
        let mask = with_header("abcdefghij");
        let filler = ".".repeat(limits::KEPT_REPLY_BYTES - 6);
        assert_eq!(mask.apply(format!("{filler}abcdef")), format!("{filler}•••"));
        assert_eq!(mask.apply("whole: abcdef".into()), "whole: abcdef");
    }

    #[test]
    fn a_key_in_the_query_is_masked_escaped_or_not() {
        let mask = with_url("https://example.com/hook?apikey=s3cr3t%2Bvalue", false);
        assert_eq!(mask.apply("s3cr3t%2Bvalue or s3cr3t+value".into()), "••• or •••");
    }

    #[test]
    fn a_short_value_of_the_query_is_masked_only_beside_its_name() {
        let mask = with_url("https://example.com/hook?format=json", false);
        assert_eq!(mask.apply("bad json at /hook?format=json".into()), "bad json at /hook?•••");
    }

    #[test]
    fn the_path_is_masked_only_if_the_url_is_secret() {
        let url = "https://example.com/hooks/0123456789abcdef";
        let reply = "no /hooks/0123456789abcdef, no 0123456789abcdef";
        assert_eq!(with_url(url, true).apply(reply.into()), "no /•••, no •••");
        assert_eq!(with_url(url, false).apply(reply.into()), reply);
    }

    #[test]
    fn headers_that_are_ours_malformed_or_repeated_are_refused() {
        let parse = |lines: &str| split_header_lines(lines.lines()).and_then(parse_headers);
        assert_eq!(parse(" X-Key : a:b ").unwrap()["X-Key"].expose(), "a:b");
        for lines in ["HOST: a", "Steel-Signature: a", "X Key: a", "X-Key: ação", "X-Key", "X-Key: a\nx-key: b"] {
            assert_eq!(parse(lines).unwrap_err().code, "invalid_header", "{lines}");
        }
    }
}
