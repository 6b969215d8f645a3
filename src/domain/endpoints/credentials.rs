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
