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
    let read = file
        .map(|path| text_file::read(path).with_context(|| format!("cannot read {}", path.display())))
        .transpose()?;
    Ok(value.or(read.as_deref()).map(str::trim).filter(|text| !text.is_empty()).map(Secret::new))
}

pub fn positive_duration(text: &str) -> Result<Duration, String> {
    Some(duration::parse(text)?).filter(|duration| !duration.is_zero()).ok_or_else(|| "it cannot be zero".to_owned())
}

pub fn list<T>(text: &str, item: fn(&str) -> Result<T, String>) -> Result<Vec<T>, String> {
    text.split(',').map(str::trim).filter(|text| !text.is_empty()).map(item).collect()
}

pub fn public_url(text: &str) -> Result<Url, String> {
    let is_plain =
        |url: &Url| matches!(url.scheme(), "http" | "https") && url.query().is_none() && url.fragment().is_none();
    Url::parse(text)
        .ok()
        .filter(is_plain)
        .ok_or_else(|| format!("{text} is not an address like https://webhooks.example.com"))
}

pub fn network(text: &str) -> Result<IpNetwork, String> {
    text.parse().map_err(|_| format!("{text} is not a network like 192.168.0.0/24"))
}

/// An empty one would silently turn retries off.
pub fn schedule(text: &str) -> Result<Vec<Duration>, String> {
    Some(list(text, duration::parse)?)
        .filter(|waits| !waits.is_empty())
        .ok_or_else(|| "give at least one wait, like 1m".to_owned())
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
