//! The `Steel-Signature` header.

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::secret::Secret;
use super::time::Timestamp;

/// An endpoint's secrets, newest first, each with the end of its overlap if it was replaced.
pub struct Signer {
    keys: Vec<(Hmac<Sha256>, Option<Timestamp>)>,
}

impl Signer {
    pub fn new(secrets: impl IntoIterator<Item = (Secret, Option<Timestamp>)>) -> Self {
        let key =
            |secret: Secret| Hmac::new_from_slice(secret.expose().as_bytes()).expect("HMAC takes a key of any length");
        Self { keys: secrets.into_iter().map(|(secret, until)| (key(secret), until)).collect() }
    }

    /// One `v1=<hex>` for each secret that is valid at `now`, over `"<Unix seconds>.<body>"`.
    pub fn header(&self, now: Timestamp, body: &[u8]) -> String {
        let prefix = format!("{}.", now.unix_seconds());
        let mut header = String::with_capacity(68 * self.keys.len());
        for (key, _) in self.keys.iter().filter(|(_, until)| until.is_none_or(|until| now < until)) {
            let digest = key.clone().chain_update(&prefix).chain_update(body).finalize().into_bytes();
            header.push_str(if header.is_empty() { "v1=" } else { ",v1=" });
            header.push_str(const_hex::Buffer::<32>::new().format(&digest.into()));
        }
        header
    }
}
