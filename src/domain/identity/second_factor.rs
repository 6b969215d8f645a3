//! Time-based one-time codes (RFC 6238), and the recovery codes that stand in for a lost phone.

use totp_rs::{Builder, Totp};

use crate::domain::secret::{Secret, SecretHash};
use crate::domain::time::Timestamp;

const RECOVERY_CODES: usize = 10;

/// Its text is its `otpauth://` URL, which is both what the QR code holds and what is stored.
#[derive(Clone)]
pub struct Authenticator(Totp);

impl Authenticator {
    pub fn generate(email: &str) -> Self {
        let builder = Builder::new().with_secret(rand::random::<[u8; 20]>().to_vec()).with_issuer(Some("Steel"));
        Self(builder.with_account_name(email.replace(':', "")).build().expect("a long secret and a name with no colon"))
    }

    pub fn parse(url: &Secret) -> Option<Self> {
        Totp::from_url(url.expose()).ok().filter(|totp| totp.step() == 30 && totp.to_url().is_ok()).map(Self)
    }

    pub fn url(&self) -> Secret {
        Secret::new(self.0.to_url().expect("it was built or parsed with an account's name"))
    }

    /// For typing into an app that has no camera.
    pub fn key(&self) -> String {
        self.0.secret().to_base32()
    }

    /// The step that the code belongs to, if that is the present one or next to it.
    pub fn check(&self, code: &str, now: Timestamp) -> Option<i64> {
        self.0.check(&tidy(code), now.unix_seconds().unsigned_abs()).map(|step| step as i64)
    }
}

fn tidy(code: &str) -> String {
    code.replace(|c: char| !c.is_ascii_alphanumeric(), "").to_ascii_lowercase()
}

/// Like `3f9a-01bc-77de-5a10`.
pub fn recovery_codes() -> Vec<String> {
    (0..RECOVERY_CODES).map(|_| rand::random::<[u16; 4]>().map(|part| format!("{part:04x}")).join("-")).collect()
}

pub fn recovery_hash(code: &str) -> SecretHash {
    Secret::new(tidy(code)).hash()
}
