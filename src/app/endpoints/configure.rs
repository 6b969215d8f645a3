//! Applies an endpoint's URL, description and options, and stores what goes with them.

use super::authentication::{self, Authentication};
use crate::app::Result;
use crate::domain::endpoints::chat::ChatService;
use crate::domain::endpoints::credentials::{self, Credentials};
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::endpoints::options::{EndpointFields, Options};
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
    if let Some(description) = &fields.description {
        endpoint.description = text::optional(description.as_deref(), limits::DESCRIPTION_CHARS).at("description")?;
    }
    endpoint.options.change(fields)?;
    let sealed = change_url_and_credentials(tx, keyring, &before, endpoint, fields)?;
    check_secret_fits(tx, keyring, endpoint)?;
    if endpoint.options.template != before.options.template {
        keep_template(tx, endpoint)?;
    }

    let mut changed = Vec::new();
    if sealed.has_new_url {
        endpoint.start_afresh(now);
        changed.push("url".to_owned());
    }
    if endpoint.description != before.description {
        changed.push("description".to_owned());
    }
    if sealed.has_new_credentials {
        changed.push("credentials".to_owned());
    }
    changed.extend(changed_options(&before.options, &endpoint.options));
    Ok(changed)
}

/// What changed of the parts that are stored encrypted.
struct SealedChanges {
    has_new_url: bool,
    has_new_credentials: bool,
}

/// They go together, since the secret part of the URL is stored with the credentials.
fn change_url_and_credentials(
    tx: &mut Tx,
    keyring: &Keyring,
    before: &Endpoint,
    endpoint: &mut Endpoint,
    fields: &EndpointFields,
) -> Result<SealedChanges> {
    // Absent if they cannot be decrypted. Then they can only be given anew.
    let stored = secrets::credentials(tx, keyring, before)?;
    let mut credentials = stored.clone().unwrap_or_default();
    let old_url = credentials.whole_url(before).map(str::to_owned);
    let typed_url = fields.url.as_deref().map_or(before.url.as_str(), str::trim);
    let has_new_url = typed_url != before.url && Some(typed_url) != old_url.as_deref();

    let is_any_given = has_new_url || fields.url_is_secret.is_some() || authentication::is_any_given(fields);
    if stored.is_none() && is_any_given {
        authentication::check_all_are_given(&before.options, fields)?;
    }
    if stored.is_some() || is_any_given {
        let url = url_secrets::resolve(typed_url, &before.url, old_url.as_deref()).at("url")?;
        let has_moved = !credentials::same_origin(&url, &before.url);
        let options = &mut endpoint.options;
        Authentication { options, credentials: &mut credentials, url: &url, has_moved }.change(fields)?;
        endpoint.options.url_is_secret = is_url_secret(before, &endpoint.options, fields, &url, has_new_url)?;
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

    let without_url = |credentials| Credentials { url: None, ..credentials };
    let has_new_credentials = stored.is_some_and(|stored| without_url(stored) != without_url(credentials));
    Ok(SealedChanges { has_new_url, has_new_credentials })
}

/// Each version gets an id, so that the log can render again what an earlier attempt sent.
fn keep_template(tx: &mut Tx, endpoint: &mut Endpoint) -> Result<()> {
    endpoint.template = None;
    if let Some(source) = &endpoint.options.template {
        let (id, _) = tx.new_id();
        templates::insert(tx, id, endpoint.id, source)?;
        endpoint.template = Some(id);
    }
    Ok(())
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

/// By their names in the API.
fn changed_options(before: &Options, after: &Options) -> Vec<String> {
    let before = serde_json::json!(before);
    let after = serde_json::json!(after);
    let all = after.as_object().into_iter().flatten();
    all.filter(|(name, value)| before[name] != **value).map(|(name, _)| name.clone()).collect()
}
