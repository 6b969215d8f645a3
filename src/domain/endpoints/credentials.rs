//! What proves to a receiver that it is us. It is stored encrypted, as one JSON value, and never shown again.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use url::Url;

use super::endpoint::Endpoint;
use super::options::{ClientCertificate, OAuth2Client};
use super::url_secrets;
use crate::domain::problem::{At, Problem};
use crate::domain::secret::{MASK, Secret};
use crate::domain::{limits, text};
use crate::msg;

/// Ours to set, or the connection's.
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
    Url::parse(one).ok().zip(Url::parse(other).ok()).is_some_and(|(one, other)| one.origin() == other.origin())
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
    let (name, value) =
        (text::required(name, limits::NAME_CHARS)?, text::required(value.expose(), limits::CREDENTIAL_CHARS)?);
    let lower = name.to_ascii_lowercase();
    let message = if !name.bytes().all(|b| b.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&b)) {
        msg!("header-name-invalid")
    } else if RESERVED_HEADERS.contains(&lower.as_str())
        || RESERVED_PREFIXES.iter().any(|prefix| lower.starts_with(prefix))
    {
        msg!("header-reserved")
    } else if !value.bytes().all(|b| b == b' ' || b.is_ascii_graphic()) {
        msg!("header-value-invalid")
    } else if is_repeat {
        msg!("duplicate-field")
    } else {
        return Ok((name.to_owned(), Secret::new(value)));
    };
    Err(Problem::new("invalid_header", message.with("name", name)))
}

/// Lines of `Name: value`, as people type headers.
pub fn split_header_lines<'a>(lines: impl IntoIterator<Item = &'a str>) -> Result<IndexMap<String, Secret>, Problem> {
    let split = |line: &str| line.split_once(':').map(|(name, value)| (name.to_owned(), Secret::new(value)));
    let mut headers = IndexMap::new();
    for line in lines.into_iter().filter(|line| !line.trim().is_empty()) {
        let (name, value) = split(line).ok_or_else(|| Problem::new("invalid_header", msg!("header-line-invalid")))?;
        if headers.insert(name.clone(), value).is_some() {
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
        let of_url = self.url.iter().flat_map(|url| url_secrets::parts(url.expose(), url_is_secret));
        let of_token_url = self.token_url.iter().flat_map(|url| url_secrets::parts(url.expose(), false));
        let mask = of_url.chain(of_token_url).fold(Mask::default(), |mask, part| mask.with(&part));
        let values = self.headers.values().chain(&self.client_secret).map(Secret::expose);
        // `Bearer abc` may come back as `abc`.
        let last_words = values.clone().filter_map(|value| value.rsplit_once(' ').map(|(_, word)| word));
        values.chain(last_words).fold(mask, Mask::with)
    }

    /// Keeps what the endpoint must not show of `url`, and gives it the rest.
    pub fn hide_url(&mut self, endpoint: &mut Endpoint, url: &str) {
        endpoint.url = url_secrets::shown(url, endpoint.options.url_is_secret);
        self.url = url_secrets::is_masked(&endpoint.url).then(|| Secret::new(url));
    }

    /// Likewise for the token URL.
    pub fn hide_token_url(&mut self, client: &mut OAuth2Client, url: &str) {
        client.token_url = url_secrets::shown(url, false);
        self.token_url = url_secrets::is_masked(&client.token_url).then(|| Secret::new(url));
    }

    /// `None` if part of it is lost.
    pub fn whole_url<'a>(&'a self, endpoint: &'a Endpoint) -> Option<&'a str> {
        let shown = Some(endpoint.url.as_str()).filter(|url| !url_secrets::is_masked(url));
        self.url.as_ref().map(Secret::expose).or(shown)
    }

    pub fn whole_token_url<'a>(&'a self, client: &'a OAuth2Client) -> &'a str {
        self.token_url.as_ref().map_or(&client.token_url, Secret::expose)
    }
}

impl Mask {
    pub fn with(mut self, secret: &str) -> Self {
        if secret.len() >= SHORTEST_MASKED {
            let escaped = serde_json::Value::from(secret).to_string().trim_matches('"').to_owned();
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

    pub fn apply(&self, reply: String) -> String {
        let was_cut = reply.len() + 4 > limits::KEPT_REPLY_BYTES;
        let mut reply = self.0.iter().fold(reply, |reply, secret| reply.replace(secret, MASK));
        let starts =
            self.0.iter().flat_map(|secret| (SHORTEST_MASKED..secret.len()).filter_map(|length| secret.get(..length)));
        if was_cut && let Some(cut) = starts.filter(|start| reply.ends_with(start)).map(str::len).max() {
            reply.replace_range(reply.len() - cut.., MASK);
        }
        reply
    }
}
