//! The master key, which encrypts every stored secret with AES-256-GCM.
//!
//! Its file has one `<version>:<64 hex digits>` line per key. The highest version encrypts; the
//! others stay so that older backups open.

use std::collections::BTreeMap;

use aes_gcm::Aes256Gcm;
use aes_gcm::aead::{Aead, KeyInit, Payload};
use hmac::{Hmac, Mac};
use sha2::Sha256;

use crate::domain::id::{Id, SecretId};
use crate::domain::secret::Secret;

const NONCE_BYTES: usize = 12;
const FILE_HEADER: &str =
    "# Steel Webhooks master key. Keep a copy away from this machine: no secret opens without it.";

pub struct Keyring {
    keys: BTreeMap<u32, [u8; 32]>,
}

/// A secret as it is stored: the nonce, then the ciphertext with its tag.
pub struct Sealed {
    pub id: SecretId,
    pub key_version: u32,
    pub bytes: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
pub enum KeyFileError {
    #[error("line {0} is not of the form <version>:<64 hex digits>")]
    BadLine(usize),
    #[error("it holds no key")]
    Empty,
}

impl Keyring {
    pub fn generate() -> Self {
        Self { keys: BTreeMap::from([(1, rand::random())]) }
    }

    /// The version that encrypts.
    pub fn version(&self) -> u32 {
        self.keys.keys().copied().max().unwrap_or(0)
    }

    pub fn has(&self, version: u32) -> bool {
        self.keys.contains_key(&version)
    }

    pub fn with_new_key(&self) -> Self {
        let mut keys = self.keys.clone();
        keys.insert(self.version() + 1, rand::random());
        Self { keys }
    }

    pub fn parse(file: &str) -> Result<Self, KeyFileError> {
        let parse_line = |line: &str| {
            let (version, key) = line.split_once(':')?;
            Some((version.trim().parse().ok()?, const_hex::decode_to_array(key.trim()).ok()?))
        };
        let mut keys = BTreeMap::new();
        for (index, line) in file.lines().enumerate() {
            let line = line.trim();
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let (version, key) = parse_line(line).ok_or(KeyFileError::BadLine(index + 1))?;
            keys.insert(version, key);
        }
        if keys.is_empty() { Err(KeyFileError::Empty) } else { Ok(Self { keys }) }
    }

    pub fn to_file(&self) -> String {
        let lines = self.keys.iter().map(|(version, key)| format!("{version}:{}\n", const_hex::encode(key)));
        format!("{FILE_HEADER}\n{}", lines.collect::<String>())
    }

    /// Binds the ciphertext to its row, so that it opens nowhere else.
    pub fn seal(&self, id: SecretId, secret: &Secret) -> Sealed {
        let (&key_version, key) = self.keys.last_key_value().expect("a keyring has a key");
        let nonce: [u8; NONCE_BYTES] = rand::random();
        let payload = Payload { msg: secret.expose().as_bytes(), aad: &id.key().to_be_bytes() };
        let ciphertext =
            Aes256Gcm::new(key.into()).encrypt(&nonce.into(), payload).expect("secrets are far below GCM's size limit");
        Sealed { id, key_version, bytes: [&nonce[..], &ciphertext].concat() }
    }

    /// Differs for different texts, and without the key tells nothing of them.
    pub fn mark(&self, text: &str) -> String {
        let key = self.keys.values().next_back().expect("a keyring has a key");
        let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
        const_hex::encode(mac.chain_update(text).finalize().into_bytes())
    }

    pub fn open(&self, sealed: &Sealed) -> Option<Secret> {
        let key = self.keys.get(&sealed.key_version)?;
        let (nonce, ciphertext) = sealed.bytes.split_first_chunk::<NONCE_BYTES>()?;
        let payload = Payload { msg: ciphertext, aad: &sealed.id.key().to_be_bytes() };
        let plain = Aes256Gcm::new(key.into()).decrypt(nonce.into(), payload).ok()?;
        String::from_utf8(plain).ok().map(Secret::new)
    }
}
