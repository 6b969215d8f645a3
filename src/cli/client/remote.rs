//! The server that commands talk to.

use std::error::Error;
use std::path::Path;
use std::time::Duration;

use reqwest::{Client, Method, RequestBuilder, Response, StatusCode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use url::{Host, Url};

use super::answer::Answer;
use super::failure::{CONNECTION_LOST, Failure, Result, UNREACHABLE};
use super::profiles::{Profile, Profiles, variable};
use crate::api::reply::Success;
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
    client: Client,
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

/// A server's address as people paste it.
pub fn server_url(text: &str) -> Result<String> {
    let text = text.trim();
    let Some(url) = with_scheme(text).filter(is_plain) else {
        return Err(Failure::usage(format!("{text} is not an address like https://webhooks.example.com.")));
    };
    Ok(url.as_str().trim_end_matches('/').trim_end_matches(API_PREFIX).to_owned())
}

/// An address with no scheme is HTTPS, except on this machine.
fn with_scheme(text: &str) -> Option<Url> {
    if text.contains("://") {
        return Url::parse(text).ok();
    }
    match Url::parse(&format!("http://{text}")) {
        Ok(url) if is_loopback(&url) => Some(url),
        _ => Url::parse(&format!("https://{text}")).ok(),
    }
}

fn is_plain(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
        && url.query().is_none()
        && url.fragment().is_none()
        && url.username().is_empty()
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
        if let Some(Profile { url: saved_url, token: Some(token) }) = saved.profiles.get(&name)
            && url.as_ref().is_none_or(|url| url == saved_url)
        {
            return Self::new(saved_url, Some(token.clone()));
        }
        Err(Failure::not_logged_in(match url {
            Some(url) => format!("The profile \"{name}\" has no login to {url}."),
            None => format!("The profile \"{name}\" has no login."),
        }))
    }

    pub fn new(url: &str, token: Option<Secret>) -> Result<Self> {
        Self::with_patience(url, token, SILENCE)
    }

    /// The same server, given up on after this much silence.
    pub fn giving_up_after(&self, silence: Duration) -> Result<Self> {
        Self::with_patience(&self.url, self.token.clone(), silence)
    }

    fn with_patience(url: &str, token: Option<Secret>, silence: Duration) -> Result<Self> {
        let url = server_url(url)?;
        let api = Url::parse(&format!("{url}{API_PREFIX}")).map_err(anyhow::Error::from)?;
        let mut client = Client::builder()
            .tls_backend_preconfigured(tls_for(&api)?)
            .user_agent(concat!("steel/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIME)
            .read_timeout(silence);
        if is_loopback(&api) {
            client = client.no_proxy();
        }
        Ok(Self { url, api, token, client: client.build().map_err(anyhow::Error::from)? })
    }

    /// Each part of `path` is one segment, whatever it holds.
    pub fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        self.request_with_query(method, path, &())
    }

    pub fn request_with_query(&self, method: Method, path: &[&str], query: &impl Serialize) -> RequestBuilder {
        let mut url = self.api.clone();
        url.path_segments_mut().expect("an HTTP URL has a path").extend(path);
        let query = serde_html_form::to_string(query).expect("a query is names and text");
        if !query.is_empty() {
            url.set_query(Some(&query));
        }
        let request =
            self.client.request(method, url).header("Accept-Language", "en").header("Content-Type", "application/json");
        match &self.token {
            Some(token) => request.bearer_auth(token.expose()),
            None => request,
        }
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &[&str]) -> Result<Answer<T>> {
        self.answer(self.request(Method::GET, path)).await
    }

    pub async fn delete<T: DeserializeOwned>(&self, path: &[&str]) -> Result<Answer<T>> {
        self.answer(self.request(Method::DELETE, path)).await
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &[&str], body: &impl Serialize) -> Result<Answer<T>> {
        self.send(Method::POST, path, body).await
    }

    pub async fn send<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &[&str],
        body: &impl Serialize,
    ) -> Result<Answer<T>> {
        let body = serde_json::to_string(body).map_err(anyhow::Error::from)?;
        self.answer(self.request(method, path).body(body)).await
    }

    /// Sends the request, and takes the `data` out of the answer's envelope.
    pub async fn answer<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<Answer<T>> {
        let response = self.open(request).await?;
        let status = response.status();
        if status == StatusCode::NO_CONTENT {
            return Ok(Answer::new(RawValue::NULL.to_owned()));
        }
        let body = response.bytes().await.map_err(|error| self.unreachable(&error))?;
        match serde_json::from_slice(&body) {
            Ok(Success { data, .. }) => Ok(Answer::new(data)),
            Err(_) => Err(Failure::unexpected(status.as_u16())),
        }
    }

    /// A successful response, with its body still to be read.
    pub async fn open(&self, request: RequestBuilder) -> Result<Response> {
        let response = request.send().await.map_err(|error| self.unreachable(&error))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let body = response.bytes().await.unwrap_or_default();
        Err(Failure::refused(status.as_u16(), &body))
    }

    pub fn unreachable(&self, error: &reqwest::Error) -> Failure {
        let mut cause: &dyn Error = error;
        while let Some(deeper) = cause.source() {
            cause = deeper;
        }
        let failure = if error.is_connect() || error.is_builder() {
            Failure::new(UNREACHABLE, format!("Cannot reach {}: {cause}.", self.url))
        } else {
            Failure::new(CONNECTION_LOST, format!("Lost the connection to {}: {cause}.", self.url))
        };
        failure.hint("Check that the server is running, and that this is its URL.")
    }
}
