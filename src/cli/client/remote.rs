//! The server that commands talk to.

use std::error::Error;
use std::iter;
use std::path::Path;
use std::time::Duration;

use reqwest::{Client, Method, RequestBuilder, Response};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use url::{Host, Url};

use super::failure::{Failure, Result};
use super::profiles::{Profile, Profiles, variable};
use crate::domain::secret::Secret;
use crate::http::API_PREFIX;
use crate::net::tls;

pub const DEFAULT_URL: &str = "http://127.0.0.1:8080";
const CONNECT_TIME: Duration = Duration::from_secs(10);
/// Longer than the longest long poll.
const SILENCE: Duration = Duration::from_secs(90);

pub struct Remote {
    /// With no slash at the end.
    pub url: String,
    api: Url,
    token: Option<Secret>,
    pub client: Client,
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

/// A server's address as people paste it. With no scheme it is HTTPS, except on this machine.
pub fn server_url(text: &str) -> Result<String> {
    let text = text.trim();
    let guessed = || {
        Url::parse(&format!("http://{text}"))
            .ok()
            .filter(is_loopback)
            .or_else(|| Url::parse(&format!("https://{text}")).ok())
    };
    let url = if text.contains("://") { Url::parse(text).ok() } else { guessed() };
    let is_plain = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url.query().is_none()
            && url.fragment().is_none()
            && url.username().is_empty()
    };
    let url = url
        .filter(is_plain)
        .ok_or_else(|| Failure::usage(format!("{text} is not an address like https://webhooks.example.com.")))?;
    Ok(url.as_str().trim_end_matches('/').trim_end_matches(API_PREFIX).to_owned())
}

/// Reading the system's roots takes longer than all else that a command does, so plain HTTP skips it.
pub fn tls_for(url: &Url) -> Result<rustls::ClientConfig> {
    Ok(match url.scheme() {
        "https" => tls::client_config(variable("STEEL_CA_FILE").as_deref().map(Path::new))?,
        _ => tls::trusting(rustls::RootCertStore::empty())?,
    })
}

impl Remote {
    /// `--profile` wins; then the environment; then the saved login, whose token goes only to its own server.
    pub fn chosen(flag: Option<&str>) -> Result<Self> {
        let from_environment = |name| variable(name).filter(|_| flag.is_none());
        let url = from_environment("STEEL_URL").as_deref().map(server_url).transpose()?;
        let token = from_environment("STEEL_TOKEN").map(Secret::new);
        if token.is_some() {
            return Self::new(url.as_deref().unwrap_or(DEFAULT_URL), token);
        }
        let saved = Profiles::load()?;
        let name = saved.name(flag);
        match saved.profiles.get(&name).filter(|profile| url.as_ref().is_none_or(|url| *url == profile.url)) {
            Some(Profile { url, token: Some(token) }) => Self::new(url, Some(token.clone())),
            _ => Err(Failure::not_logged_in(format!(
                "The profile \"{name}\" has no login{}.",
                url.map_or(String::new(), |url| format!(" to {url}"))
            ))),
        }
    }

    pub fn new(url: &str, token: Option<Secret>) -> Result<Self> {
        Self::with_patience(url, token, SILENCE)
    }

    /// The same server, given up on after this much silence.
    pub fn impatient(&self, silence: Duration) -> Result<Self> {
        Self::with_patience(&self.url, self.token.clone(), silence)
    }

    fn with_patience(url: &str, token: Option<Secret>, silence: Duration) -> Result<Self> {
        let url = server_url(url)?;
        let api = Url::parse(&format!("{url}{}", API_PREFIX)).map_err(anyhow::Error::from)?;
        let client = Client::builder()
            .tls_backend_preconfigured(tls_for(&api)?)
            .user_agent(concat!("steel/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIME)
            .read_timeout(silence);
        let client = if is_loopback(&api) { client.no_proxy() } else { client };
        Ok(Self { url, api, token, client: client.build().map_err(anyhow::Error::from)? })
    }

    /// Each part of `path` is one segment, whatever it holds.
    pub fn request(&self, method: Method, path: &[&str], query: &[(&str, Option<&str>)]) -> RequestBuilder {
        let mut url = self.api.clone();
        url.path_segments_mut().expect("an HTTP URL has a path").extend(path);
        for (name, value) in query.iter().filter_map(|(name, value)| Some((name, (*value)?))) {
            url.query_pairs_mut().append_pair(name, value);
        }
        let request =
            self.client.request(method, url).header("Accept-Language", "en").header("Content-Type", "application/json");
        self.token.iter().fold(request, |request, token| request.bearer_auth(token.expose()))
    }

    pub async fn get(&self, path: &[&str], query: &[(&str, Option<&str>)]) -> Result<Box<RawValue>> {
        self.data(self.request(Method::GET, path, query)).await
    }

    pub async fn send(&self, method: Method, path: &[&str], body: Value) -> Result<Box<RawValue>> {
        self.data(self.request(method, path, &[]).body(body.to_string())).await
    }

    pub async fn data(&self, request: RequestBuilder) -> Result<Box<RawValue>> {
        #[derive(Deserialize)]
        struct Envelope {
            data: Box<RawValue>,
        }
        let response = self.open(request).await?;
        let status = response.status().as_u16();
        let text = if status == 204 {
            r#"{"data":{}}"#.into()
        } else {
            response.bytes().await.map_err(|error| self.unreachable(&error))?
        };
        serde_json::from_slice(&text).map(|Envelope { data }| data).map_err(|_| Failure::refused(status, &Value::Null))
    }

    /// A successful response, with its body still to be read.
    pub async fn open(&self, request: RequestBuilder) -> Result<Response> {
        let response = request.send().await.map_err(|error| self.unreachable(&error))?;
        match response.status() {
            status if status.is_success() => Ok(response),
            status => {
                let envelope = response.bytes().await.ok().and_then(|text| serde_json::from_slice(&text).ok());
                Err(Failure::refused(status.as_u16(), &envelope.unwrap_or_default()))
            }
        }
    }

    pub fn unreachable(&self, error: &reqwest::Error) -> Failure {
        let root = iter::successors(Some(error as &dyn Error), |error| (*error).source()).last().unwrap_or(error);
        // With no connection nothing was sent; with a broken one, the server may have acted.
        let (code, what) = if error.is_connect() || error.is_builder() {
            ("UNREACHABLE", "Cannot reach")
        } else {
            ("CONNECTION_LOST", "Lost the connection to")
        };
        Failure::new(code, format!("{what} {}: {root}.", self.url))
            .hint("Check that the server is running, and that this is its URL.")
    }
}
