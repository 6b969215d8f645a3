//! Applies an endpoint's URL, description and options, and stores what goes with them.

use super::authentication::EndpointFields;
use crate::app::Result;
use crate::domain::endpoints::chat::ChatService;
use crate::domain::endpoints::credentials::{self, Credentials};
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::endpoints::options::Options;
use crate::domain::endpoints::signature::{self, Scheme};
use crate::domain::endpoints::url_secrets;
use crate::domain::installation::keyring::Keyring;
use crate::domain::problem::{At, Problem};
use crate::domain::time::Timestamp;
use crate::domain::{limits, text};
use crate::msg;
use crate::store::Tx;
use crate::store::endpoints::{destinations, templates};
use crate::store::installation::secrets;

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
    let old_url = credentials.whole_url(&before).map(str::to_owned);

    if let Some(description) = &fields.description {
        endpoint.description = text::optional(description.as_deref(), limits::DESCRIPTION_CHARS).at("description")?;
    }
    fields.apply_pacing(&mut endpoint.options)?;
    fields.apply_body(&mut endpoint.options)?;
    let is_new_url = |typed: &str| typed.trim() != before.url && Some(typed.trim()) != old_url.as_deref();
    let has_new_url = fields.url.as_deref().is_some_and(is_new_url);
    let touches_credentials = has_new_url
        || fields.url_is_secret.is_some()
        || fields.headers.is_some()
        || fields.oauth2.is_some()
        || fields.client_certificate.is_some();
    if stored.is_none() && touches_credentials {
        check_all_are_given(&endpoint.options, fields)?;
    }
    if stored.is_some() || touches_credentials {
        let typed = fields.url.as_deref().unwrap_or(&before.url);
        let url = url_secrets::resolve(typed, &before.url, old_url.as_deref()).at("url")?;
        let has_moved = !credentials::same_origin(&url, &before.url);
        fields.apply_credentials(&mut endpoint.options, &mut credentials, (&url, has_moved))?;
        endpoint.options.url_is_secret = is_url_secret(&before, &endpoint.options, fields, &url, has_new_url)?;
        credentials.hide_url(endpoint, &url);
        secrets::set_credentials(tx, keyring, endpoint, &credentials)?;
        if endpoint.options.url_is_secret && !before.options.url_is_secret {
            destinations::hide_all(tx, keyring, endpoint)?;
        }
        if has_new_url || endpoint.url != before.url {
            destinations::add(tx, keyring, endpoint, &url)?;
        }
    }
    if fields.active == Some(true) && credentials.whole_url(endpoint).is_none() {
        return Err(url_secrets::lost().at("url").into());
    }
    check_secret_fits(tx, keyring, endpoint)?;

    if endpoint.options.template != before.options.template {
        endpoint.template = endpoint.options.template.as_ref().map(|_| tx.new_id().0);
        endpoint
            .template
            .zip(endpoint.options.template.as_deref())
            .map_or(Ok(()), |(id, source)| templates::insert(tx, id, endpoint.id, source))?;
    }
    if has_new_url {
        endpoint.start_afresh(now);
    }
    let secrets_changed =
        stored.is_some_and(|stored| Credentials { url: None, ..stored } != Credentials { url: None, ..credentials });
    let basics = [
        ("url", has_new_url),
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

/// A chat's URL always is, since it is all that it takes to post there.
fn is_url_secret(
    before: &Endpoint,
    options: &Options,
    fields: &EndpointFields,
    url: &str,
    is_new_url: bool,
) -> Result<bool> {
    let is_chat = |options: &Options, url: &str| options.preset.or(ChatService::of_url(url)).is_some();
    if is_chat(options, url) {
        return Ok(true);
    }
    let was_secret = before.options.url_is_secret;
    let Some(asked) = fields.url_is_secret else {
        let has_left_a_chat = is_new_url && is_chat(&before.options, &before.url);
        return Ok(was_secret && !has_left_a_chat);
    };
    // Or clearing it would be a way to read it.
    let is_typed = fields.url.as_deref().is_some_and(|typed| typed.trim() == url);
    if was_secret && asked != Some(true) && !is_typed {
        return Err(Problem::new("required", msg!("url-needed-to-show")).at("url").into());
    }
    Ok(asked == Some(true))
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
