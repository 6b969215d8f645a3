//! The `Steel-Signature` header, and the other schemes that can go beside it.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use hmac::{Hmac, KeyInit, Mac};
use itertools::Itertools;
use sha2::Sha256;

use crate::domain::named_enum;
use crate::domain::secret::Secret;
use crate::domain::time::Timestamp;

named_enum! {
    pub enum Scheme {
        StandardWebhooks = "standard-webhooks",
        Plain = "x-signature",
        Timestamped = "x-signature-timestamped",
    }
}

struct Key {
    /// Keyed with the whole secret as text.
    text: Hmac<Sha256>,
    /// Keyed with the bytes that it spells in base 64, if it does.
    decoded: Option<Hmac<Sha256>>,
    until: Option<Timestamp>,
}

/// An endpoint's secrets, newest first, each with the end of its overlap if it was replaced.
pub struct Signer {
    keys: Vec<Key>,
}

/// The key that Standard Webhooks takes a secret for.
pub fn standard_key(secret: &Secret) -> Option<Vec<u8>> {
    let text = secret.expose();
    BASE64_STANDARD_NO_PAD.decode(text.strip_prefix("whsec_").unwrap_or(text).trim_end_matches('=')).ok()
}

fn digest(key: &Hmac<Sha256>, prefix: &str, body: &[u8]) -> [u8; 32] {
    key.clone().chain_update(prefix).chain_update(body).finalize().into_bytes().into()
}

impl Signer {
    pub fn new(secrets: impl IntoIterator<Item = (Secret, Option<Timestamp>)>) -> Self {
        let mac = |key: &[u8]| Hmac::new_from_slice(key).expect("HMAC takes a key of any length");
        let key = |(secret, until): (Secret, _)| Key {
            text: mac(secret.expose().as_bytes()),
            decoded: standard_key(&secret).as_deref().map(mac),
            until,
        };
        Self { keys: secrets.into_iter().map(key).collect() }
    }

    fn valid_at(&self, now: Timestamp) -> impl DoubleEndedIterator<Item = &Key> {
        self.keys.iter().filter(move |key| key.until.is_none_or(|until| now < until))
    }

    /// One `v1=<hex>` for each secret that is valid at `now`, over `"<Unix seconds>.<body>"`.
    pub fn header(&self, now: Timestamp, body: &[u8]) -> String {
        let prefix = format!("{}.", now.unix_seconds());
        let mut header = String::with_capacity(68 * self.keys.len());
        for key in self.valid_at(now) {
            header.push_str(if header.is_empty() { "v1=" } else { ",v1=" });
            header.push_str(const_hex::Buffer::<32>::new().format(&digest(&key.text, &prefix, body)));
        }
        header
    }

    /// A scheme's headers, with the signature last.
    pub fn headers_of(&self, scheme: Scheme, event: &str, now: Timestamp, body: &[u8]) -> Vec<(&'static str, String)> {
        let seconds = now.unix_seconds();
        match scheme {
            Scheme::StandardWebhooks => {
                let prefix = format!("{event}.{seconds}.");
                let sign = |key| format!("v1,{}", BASE64_STANDARD.encode(digest(key, &prefix, body)));
                let signatures = self.valid_at(now).filter_map(|key| key.decoded.as_ref()).map(sign).join(" ");
                vec![
                    ("webhook-id", event.to_owned()),
                    ("webhook-timestamp", seconds.to_string()),
                    ("webhook-signature", signatures),
                ]
            }
            // The header has room for one signature. The oldest secret makes it, so that the receiver's works
            // until the overlap ends.
            Scheme::Plain => match self.valid_at(now).next_back() {
                Some(key) => vec![("x-signature", const_hex::encode(digest(&key.text, "", body)))],
                None => Vec::new(),
            },
            Scheme::Timestamped => vec![("x-signature", format!("t={seconds},{}", self.header(now, body)))],
        }
    }
}
