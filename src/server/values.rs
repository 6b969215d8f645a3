//! Reads the values of settings, as people type them.

use std::path::Path;
use std::time::Duration;

use anyhow::Context;
use bytesize::ByteSize;
use ipnetwork::IpNetwork;
use url::Url;

use crate::domain::duration;
use crate::domain::secret::Secret;
use crate::runtime::text_file;

/// A setting that is a secret, or the content of its `_FILE` twin. Blank means unset.
pub fn secret(value: Option<&str>, file: Option<&Path>) -> anyhow::Result<Option<Secret>> {
    let from_file = match file {
        Some(path) => Some(text_file::read(path).with_context(|| format!("cannot read {}", path.display()))?),
        None => None,
    };
    let text = value.or(from_file.as_deref()).unwrap_or_default().trim();
    Ok(if text.is_empty() { None } else { Some(Secret::new(text)) })
}

pub fn positive_duration(text: &str) -> Result<Duration, String> {
    let duration = duration::parse(text)?;
    if duration.is_zero() {
        return Err("it cannot be zero".to_owned());
    }
    Ok(duration)
}

fn list<T>(text: &str, item: fn(&str) -> Result<T, String>) -> Result<Vec<T>, String> {
    text.split(',').map(str::trim).filter(|text| !text.is_empty()).map(item).collect()
}

pub fn public_url(text: &str) -> Result<Url, String> {
    let is_plain =
        |url: &Url| matches!(url.scheme(), "http" | "https") && url.query().is_none() && url.fragment().is_none();
    match Url::parse(text) {
        Ok(url) if is_plain(&url) => Ok(url),
        _ => Err(format!("{text} is not an address like https://webhooks.example.com")),
    }
}

fn network(text: &str) -> Result<IpNetwork, String> {
    text.parse().map_err(|_| format!("{text} is not a network like 192.168.0.0/24"))
}

pub fn networks(text: &str) -> Result<Vec<IpNetwork>, String> {
    list(text, network)
}

/// Addresses or networks, kept as they were written, since they are only shown.
pub fn addresses(text: &str) -> Result<Vec<String>, String> {
    list(text, |item| {
        network(item)?;
        Ok(item.to_owned())
    })
}

pub fn schedule(text: &str) -> Result<Vec<Duration>, String> {
    let waits = list(text, duration::parse)?;
    // An empty one would silently turn retries off.
    if waits.is_empty() {
        return Err("give at least one wait, like 1m".to_owned());
    }
    Ok(waits)
}

pub fn size(text: &str) -> Result<ByteSize, String> {
    text.trim().parse().map_err(|_| format!("{text} is not a size like 500MB or 2GB"))
}

/// Also as it is pasted from a browser.
pub fn domain(text: &str) -> Result<String, String> {
    let name = text.trim().trim_start_matches("https://").trim_end_matches(['/', '.']);
    match url::Host::parse(name) {
        Ok(url::Host::Domain(name)) if name.bytes().all(|b| b.is_ascii_alphanumeric() || b"-.".contains(&b)) => {
            Ok(name)
        }
        _ => Err(format!("{text} is not a name like webhooks.example.com")),
    }
}
