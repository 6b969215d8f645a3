//! What creates or changes an endpoint, and how each of its options is checked and applied.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::app::given;
use crate::domain::endpoints::chat::ChatService;
use crate::domain::endpoints::credentials::{self, ClientCertificate, Credentials};
use crate::domain::endpoints::options::OAuth2Client;
use crate::domain::endpoints::options::Options;
use crate::domain::endpoints::signature::Scheme;
use crate::domain::endpoints::template::{Filter, Template};
use crate::domain::endpoints::url_secrets;
use crate::domain::problem::{At, Problem};
use crate::domain::secret::Secret;
use crate::domain::{limits, text};
use crate::msg;
use crate::net::tls;

type Result<T> = std::result::Result<T, Problem>;

/// What is absent stays as it is; `null` takes an option away.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct EndpointFields {
    #[serde(deserialize_with = "given")]
    pub url: Option<String>,
    /// For a key in the URL's path: only its origin and its end are shown. Clearing this needs `url` again.
    #[serde(deserialize_with = "given")]
    pub url_is_secret: Option<Option<bool>>,
    #[serde(deserialize_with = "given")]
    pub events: Option<Vec<String>>,
    #[serde(deserialize_with = "given")]
    pub description: Option<Option<String>>,
    #[serde(deserialize_with = "given")]
    pub active: Option<bool>,
    /// Only on creation: a secret that the receiver already has.
    pub secret: Option<Secret>,
    /// On a change that leaves it active: also recover what failed or was not sent.
    pub send_missed: Option<bool>,
    #[serde(deserialize_with = "given")]
    pub auto_recover: Option<Option<bool>>,
    #[serde(deserialize_with = "given")]
    pub retry_schedule: Option<Option<Vec<i64>>>,
    #[serde(deserialize_with = "given")]
    pub timeout_seconds: Option<Option<i64>>,
    #[serde(deserialize_with = "given")]
    pub retry_client_errors: Option<Option<bool>>,
    #[serde(deserialize_with = "given")]
    pub rate_limit: Option<Option<serde_json::Number>>,
    #[serde(deserialize_with = "given")]
    pub max_concurrency: Option<Option<i64>>,
    #[serde(deserialize_with = "given")]
    pub ordered: Option<Option<bool>>,
    #[serde(deserialize_with = "given")]
    pub signature: Option<Option<String>>,
    #[serde(deserialize_with = "given")]
    pub headers: Option<Option<IndexMap<String, Secret>>>,
    #[serde(deserialize_with = "given")]
    pub oauth2: Option<Option<OAuth2Fields>>,
    #[serde(deserialize_with = "given")]
    pub client_certificate: Option<Option<ClientCertificate>>,
    #[serde(deserialize_with = "given")]
    pub filter: Option<Option<String>>,
    #[serde(deserialize_with = "given")]
    pub template: Option<Option<String>>,
    #[serde(deserialize_with = "given")]
    pub preset: Option<Option<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct OAuth2Fields {
    pub token_url: String,
    pub client_id: String,
    /// Absent keeps the stored one.
    pub client_secret: Option<Secret>,
    pub scope: Option<String>,
}

/// Sets `slot` to the checked value, if one was given, and to the default for `null`.
fn set<T, U>(slot: &mut Option<U>, field: &Option<Option<T>>, check: impl FnOnce(&T) -> Result<U>) -> Result<()> {
    field.as_ref().map_or(Ok(()), |value| value.as_ref().map(check).transpose().map(|value| *slot = value))
}

/// Blank text is as good as `null`. An editor's byte order mark and line ends are no part of it.
fn non_blank(field: &Option<Option<String>>) -> Option<Option<String>> {
    let tidy = |text: &str| text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n");
    field.as_ref().map(|text| text.as_deref().map(tidy).filter(|text| !text.is_empty()))
}

fn whole(number: i64, range: std::ops::RangeInclusive<i64>) -> Result<u32> {
    text::in_range(Some(number), range).map(|number| number as u32)
}

impl EndpointFields {
    pub(super) fn apply_pacing(&self, options: &mut Options) -> Result<()> {
        let plain = Options::default();
        let switch =
            |field: Option<Option<bool>>, now: bool, default: bool| field.map_or(now, |value| value.unwrap_or(default));
        options.auto_recover = switch(self.auto_recover, options.auto_recover, plain.auto_recover);
        options.retry_client_errors =
            switch(self.retry_client_errors, options.retry_client_errors, plain.retry_client_errors);
        options.ordered = switch(self.ordered, options.ordered, plain.ordered);
        set(&mut options.timeout_seconds, &self.timeout_seconds, |seconds| whole(*seconds, limits::TIMEOUT_SECONDS))
            .at("timeoutSeconds")?;
        set(&mut options.max_concurrency, &self.max_concurrency, |most| whole(*most, limits::CONCURRENCY))
            .at("maxConcurrency")?;
        set(&mut options.retry_schedule, &self.retry_schedule, |waits| schedule(waits)).at("retrySchedule")?;
        set(&mut options.rate_limit, &self.rate_limit, rate).at("rateLimit")
    }

    pub(super) fn apply_body(&self, options: &mut Options) -> Result<()> {
        let preset_before = options.preset;
        set(&mut options.signature, &non_blank(&self.signature), |name| Scheme::parse(name)).at("signature")?;
        set(&mut options.preset, &non_blank(&self.preset), |name| ChatService::parse(name)).at("preset")?;
        set(&mut options.filter, &non_blank(&self.filter), |source| Filter::compile(source).map(|_| source.clone()))
            .at("filter")?;
        set(&mut options.template, &non_blank(&self.template), |source| {
            Template::check(source).map(|_| source.clone())
        })
        .at("template")?;
        // A preset's template follows the preset until someone edits it.
        if options.template.is_none() || options.template == preset_before.map(ChatService::preset) {
            options.template = options.preset.map(ChatService::preset);
        }
        Ok(())
    }

    /// Stored credentials never follow a URL to another origin, where whoever moved it could read them.
    pub(super) fn apply_credentials(
        &self,
        options: &mut Options,
        credentials: &mut Credentials,
        (url, has_moved): (&str, bool),
    ) -> Result<()> {
        let must_repeat = |field| Err(Problem::new("credentials_required", msg!("credentials-do-not-move")).at(field));
        match &self.headers {
            Some(headers) => {
                credentials.headers = credentials::parse_headers(headers.clone().unwrap_or_default()).at("headers")?
            }
            None if has_moved && !credentials.headers.is_empty() => return must_repeat("headers"),
            None => {}
        }
        // The certificate is also presented to the token URL.
        let known = [url, options.oauth2.as_ref().map_or(url, |client| &client.token_url)];
        let is_new =
            |given: &OAuth2Fields| !known.iter().any(|known| credentials::same_origin(known, given.token_url.trim()));
        let has_new_origin = has_moved || self.oauth2.iter().flatten().any(is_new);
        if self.client_certificate.is_none() && has_new_origin && credentials.certificate.is_some() {
            return must_repeat("clientCertificate");
        }
        let usable = |given: &ClientCertificate| {
            tls::certified_key(&given.certificate_pem, given.key_pem.expose()).map(|_| given.clone())
        };
        set(&mut credentials.certificate, &self.client_certificate, usable).at("clientCertificate")?;
        match &self.oauth2 {
            Some(Some(given)) => given.apply(options, credentials, has_moved).at("oauth2")?,
            Some(None) => (options.oauth2, credentials.client_secret, credentials.token_url) = (None, None, None),
            None if has_moved && options.oauth2.is_some() => return must_repeat("oauth2"),
            None => {}
        }
        if options.oauth2.is_some() && credentials.headers.keys().any(|name| name.eq_ignore_ascii_case("authorization"))
        {
            return Err(Problem::new("invalid_header", msg!("header-clashes-with-oauth2")).at("headers"));
        }
        options.header_names = credentials.headers.keys().cloned().collect();
        options.has_client_certificate = credentials.certificate.is_some();
        Ok(())
    }
}

impl OAuth2Fields {
    fn apply(&self, options: &mut Options, credentials: &mut Credentials, has_moved: bool) -> Result<()> {
        let old = options.oauth2.as_ref();
        let shown = old.map_or("", |old| &old.token_url);
        let stored = old.map_or("", |old| credentials.whole_token_url(old));
        let stored = Some(stored).filter(|url| !url_secrets::is_masked(url));
        let mut client = OAuth2Client {
            token_url: url_secrets::resolve(&self.token_url, shown, stored).at("tokenUrl")?,
            client_id: text::required(&self.client_id, limits::URL_CHARS).at("clientId")?.to_owned(),
            scope: text::optional(self.scope.as_deref(), limits::URL_CHARS).at("scope")?,
        };
        let stays = options
            .oauth2
            .as_ref()
            .map(|old| !has_moved && credentials::same_origin(&old.token_url, &client.token_url));
        let secret = match (&self.client_secret, stays) {
            (Some(secret), _) => text::required(secret.expose(), limits::CREDENTIAL_CHARS).map(Secret::new),
            (None, Some(false)) => Err(Problem::new("credentials_required", msg!("credentials-do-not-move"))),
            (None, _) => credentials.client_secret.clone().ok_or_else(text::missing),
        };
        let token_url = client.token_url.clone();
        credentials.hide_token_url(&mut client, &token_url);
        (options.oauth2, credentials.client_secret) = (Some(client), Some(secret.at("clientSecret")?));
        Ok(())
    }
}

fn schedule(waits: &[i64]) -> Result<Vec<u32>> {
    text::at_most_items(waits.len(), limits::RETRY_WAITS)?;
    waits.iter().enumerate().map(|(index, wait)| whole(*wait, limits::RETRY_WAIT_SECONDS).at(index)).collect()
}

fn rate(rate: &serde_json::Number) -> Result<serde_json::Number> {
    let is_in_range = rate.as_f64().is_some_and(|rate| limits::REQUESTS_PER_SECOND.contains(&rate));
    is_in_range.then(|| rate.clone()).ok_or_else(|| Problem::new("out_of_range", msg!("rate-out-of-range")))
}
