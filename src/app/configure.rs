//! Applies an endpoint's URL, description and options, and stores what goes with them.

use super::Result;
use super::endpoint_fields::EndpointFields;
use crate::domain::chat::ChatService;
use crate::domain::credentials::{self, Credentials};
use crate::domain::endpoint::Endpoint;
use crate::domain::keyring::Keyring;
use crate::domain::options::Options;
use crate::domain::problem::{At, Problem};
use crate::domain::secret::Secret;
use crate::domain::signature::{self, Scheme};
use crate::domain::time::Timestamp;
use crate::domain::{limits, text};
use crate::msg;
use crate::store::{Tx, secrets, templates};

/// Returns the names of what changed. The caller saves the endpoint.
pub fn configure(
    tx: &mut Tx,
    keyring: &Keyring,
    endpoint: &mut Endpoint,
    fields: &EndpointFields,
    now: Timestamp,
) -> Result<Vec<String>> {
    let before = endpoint.clone();
    // Unreadable ones can only be given anew.
    let stored = secrets::credentials(tx, keyring, endpoint)?;
    let mut credentials = stored.clone().unwrap_or_default();
    let old_url = credentials.url.as_ref().map_or(before.url.as_str(), Secret::expose).to_owned();
    let url = fields.url.as_deref().map(str::trim).filter(|url| *url != before.url).unwrap_or(&old_url).to_owned();

    if let Some(description) = &fields.description {
        endpoint.description = text::optional(description.as_deref(), limits::DESCRIPTION_CHARS).at("description")?;
    }
    fields.apply_pacing(&mut endpoint.options)?;
    fields.apply_body(&mut endpoint.options)?;
    let touches_credentials =
        url != old_url || fields.headers.is_some() || fields.oauth2.is_some() || fields.client_certificate.is_some();
    if stored.is_none() && touches_credentials {
        check_all_are_given(&endpoint.options, fields)?;
    }
    if stored.is_some() || touches_credentials {
        fields.apply_credentials(
            &mut endpoint.options,
            &mut credentials,
            (&url, !credentials::same_origin(&url, &old_url)),
        )?;
        place_url(endpoint, &mut credentials, &url, url == old_url)?;
        secrets::set_credentials(tx, keyring, endpoint, &credentials)?;
    }
    check_secret_fits(tx, keyring, endpoint)?;

    if endpoint.options.template != before.options.template {
        endpoint.template = endpoint.options.template.as_ref().map(|_| tx.new_id().0);
        endpoint
            .template
            .zip(endpoint.options.template.as_deref())
            .map_or(Ok(()), |(id, source)| templates::insert(tx, id, endpoint.id, source))?;
    }
    if url != old_url {
        endpoint.start_afresh(now);
    }
    let secrets_changed =
        stored.is_some_and(|stored| Credentials { url: None, ..stored } != Credentials { url: None, ..credentials });
    let basics = [
        ("url", url != old_url),
        ("description", endpoint.description != before.description),
        ("credentials", secrets_changed),
    ];
    let basics = basics.into_iter().filter(|(_, changed)| *changed).map(|(name, _)| name.to_owned());
    Ok(basics.chain(changed_options(&before.options, &endpoint.options)).collect())
}

/// Saving some in place of unreadable ones would quietly send without the others.
fn check_all_are_given(options: &Options, fields: &EndpointFields) -> Result<()> {
    let left_out = [
        ("headers", !options.header_names.is_empty() && fields.headers.is_none()),
        ("oauth2", options.oauth2.is_some() && fields.oauth2.is_none()),
        ("clientCertificate", options.has_client_certificate && fields.client_certificate.is_none()),
    ];
    left_out
        .into_iter()
        .find(|(_, is_left_out)| *is_left_out)
        .map_or(Ok(()), |(field, _)| Err(text::missing().at(field).into()))
}

/// A chat's URL goes with the credentials, and stays there until it is replaced.
fn place_url(endpoint: &mut Endpoint, credentials: &mut Credentials, url: &str, is_unchanged: bool) -> Result<()> {
    let was_secret = is_unchanged && endpoint.options.url_is_secret;
    if was_secret && credentials.url.is_none() {
        return Err(text::missing().at("url").into());
    }
    endpoint.options.url_is_secret = was_secret || endpoint.options.preset.or(ChatService::of_url(url)).is_some();
    credentials.url = endpoint.options.url_is_secret.then(|| Secret::new(url));
    endpoint.url = credentials.url.as_ref().map_or_else(|| url.to_owned(), Secret::url_hint);
    Ok(())
}

fn check_secret_fits(tx: &Tx, keyring: &Keyring, endpoint: &Endpoint) -> Result<()> {
    let secret = secrets::signing(tx, endpoint.id)?.first().and_then(|(sealed, _)| keyring.open(sealed));
    if endpoint.options.signature == Some(Scheme::StandardWebhooks)
        && secret.is_some_and(|secret| signature::standard_key(&secret).is_none())
    {
        return Err(Problem::new("invalid_secret", msg!("secret-not-base64")).at("signature").into());
    }
    Ok(())
}

fn changed_options(before: &Options, after: &Options) -> Vec<String> {
    let (before, after) = (serde_json::json!(before), serde_json::json!(after));
    after
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, value)| before[name] != **value)
        .map(|(name, _)| name.clone())
        .collect()
}
