//! Changes the credentials by which an endpoint's receiver knows us: headers, OAuth2 and a client certificate.
//!
//! Stored ones never follow a URL to another origin, where whoever moved it could read them.

use itertools::Itertools;

use crate::domain::endpoints::credentials::{self, Credentials};
use crate::domain::endpoints::options::{EndpointFields, OAuth2Client, OAuth2Fields, Options};
use crate::domain::endpoints::url_secrets;
use crate::domain::problem::{At, Problem};
use crate::domain::secret::Secret;
use crate::domain::{limits, text};
use crate::msg;
use crate::net::tls;

type Result<T> = std::result::Result<T, Problem>;

pub struct Authentication<'a> {
    /// They hold what may be shown of the credentials.
    pub options: &'a mut Options,
    pub credentials: &'a mut Credentials,
    /// The endpoint's whole URL from now on.
    pub url: &'a str,
    /// Whether that has another origin than before.
    pub has_moved: bool,
}

impl Authentication<'_> {
    pub fn change(mut self, fields: &EndpointFields) -> Result<()> {
        self.change_headers(fields).at("headers")?;
        self.change_certificate(fields).at("clientCertificate")?;
        self.change_oauth2(fields).at("oauth2")?;

        let headers = &self.credentials.headers;
        let sets_authorization = headers.keys().any(|name| name.eq_ignore_ascii_case("authorization"));
        if sets_authorization && self.options.oauth2.is_some() {
            return Err(Problem::new("invalid_header", msg!("header-clashes-with-oauth2")).at("headers"));
        }
        self.options.header_names = headers.keys().cloned().collect();
        self.options.has_client_certificate = self.credentials.certificate.is_some();
        Ok(())
    }

    fn change_headers(&mut self, fields: &EndpointFields) -> Result<()> {
        let mut headers = self.credentials.headers.clone();
        headers.retain(|name, _| !fields.changes_header(name));
        if self.has_moved && !headers.is_empty() {
            let names = headers.keys().join(", ");
            return Err(Problem { message: msg!("headers-do-not-move", names = names), ..must_be_given_again() });
        }
        if let Some(Some(given)) = &fields.headers {
            headers = given.clone();
        }
        for (name, value) in &fields.header_changes {
            if let Some(value) = value {
                headers.insert(name.clone(), value.clone());
            }
        }
        self.credentials.headers = credentials::parse_headers(headers)?;
        Ok(())
    }

    fn change_certificate(&mut self, fields: &EndpointFields) -> Result<()> {
        // The certificate is also presented to the token URL.
        let has_new_origin = self.has_moved || self.has_new_token_origin(fields);
        match &fields.client_certificate {
            Some(Some(given)) => {
                tls::certified_key(&given.certificate_pem, given.key_pem.expose())?;
                self.credentials.certificate = Some(given.clone());
            }
            Some(None) => self.credentials.certificate = None,
            None if has_new_origin && self.credentials.certificate.is_some() => return Err(must_be_given_again()),
            None => {}
        }
        Ok(())
    }

    fn has_new_token_origin(&self, fields: &EndpointFields) -> bool {
        let Some(Some(given)) = &fields.oauth2 else { return false };
        let is_same = |known: &str| credentials::same_origin(known, given.token_url.trim());
        !is_same(self.url) && !self.options.oauth2.as_ref().is_some_and(|old| is_same(&old.token_url))
    }

    fn change_oauth2(&mut self, fields: &EndpointFields) -> Result<()> {
        match &fields.oauth2 {
            Some(Some(given)) => self.set_oauth2(given)?,
            Some(None) => {
                self.options.oauth2 = None;
                self.credentials.client_secret = None;
                self.credentials.token_url = None;
            }
            None if self.has_moved && self.options.oauth2.is_some() => return Err(must_be_given_again()),
            None => {}
        }
        Ok(())
    }

    fn set_oauth2(&mut self, given: &OAuth2Fields) -> Result<()> {
        let token_url = self.whole_token_url(&given.token_url).at("tokenUrl")?;
        let mut client = OAuth2Client {
            token_url: String::new(),
            client_id: text::required(&given.client_id, limits::URL_CHARS).at("clientId")?.to_owned(),
            scope: text::optional(given.scope.as_deref(), limits::URL_CHARS).at("scope")?,
        };
        let secret = self.client_secret(given, &token_url).at("clientSecret")?;
        self.credentials.hide_token_url(&mut client, &token_url);
        self.credentials.client_secret = Some(secret);
        self.options.oauth2 = Some(client);
        Ok(())
    }

    fn whole_token_url(&self, typed: &str) -> Result<String> {
        let old = self.options.oauth2.as_ref();
        let shown = old.map_or("", |old| &old.token_url);
        let stored = old.map_or("", |old| self.credentials.whole_token_url(old));
        let is_lost = url_secrets::is_masked(stored);
        url_secrets::resolve(typed, shown, if is_lost { None } else { Some(stored) })
    }

    /// The one that was given, or else the stored one.
    fn client_secret(&self, given: &OAuth2Fields, token_url: &str) -> Result<Secret> {
        if let Some(secret) = &given.client_secret {
            return text::required(secret.expose(), limits::CREDENTIAL_CHARS).map(Secret::new);
        }
        if let Some(old) = &self.options.oauth2
            && (self.has_moved || !credentials::same_origin(&old.token_url, token_url))
        {
            return Err(must_be_given_again());
        }
        self.credentials.client_secret.clone().ok_or_else(text::missing)
    }
}

fn must_be_given_again() -> Problem {
    Problem::new("credentials_required", msg!("credentials-do-not-move"))
}

pub fn is_any_given(fields: &EndpointFields) -> bool {
    let changes_headers = fields.headers.is_some() || !fields.header_changes.is_empty();
    changes_headers || fields.oauth2.is_some() || fields.client_certificate.is_some()
}

/// For when the stored ones cannot be decrypted. Saving some in their place would quietly send without the others.
pub fn check_all_are_given(options: &Options, fields: &EndpointFields) -> Result<()> {
    if !options.header_names.iter().all(|name| fields.changes_header(name)) {
        return Err(text::missing().at("headers"));
    }
    if options.oauth2.is_some() && fields.oauth2.is_none() {
        return Err(text::missing().at("oauth2"));
    }
    if options.has_client_certificate && fields.client_certificate.is_none() {
        return Err(text::missing().at("clientCertificate"));
    }
    Ok(())
}
