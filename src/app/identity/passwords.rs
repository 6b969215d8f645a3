//! Password hashing, with Argon2id.

use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use argon2::{Argon2, Params};
use tokio::sync::Semaphore;

use crate::app::{Result, compute};
use crate::domain::problem::At;
use crate::domain::secret::Secret;
use crate::domain::{limits, text};

/// One of OWASP's settings. A block this large goes back to the system when it is freed.
const MEMORY_KIB: u32 = 46 * 1024;
const PASSES: u32 = 1;

/// One at a time, so that a flood of logins takes one core and one block of memory.
static TURN: Semaphore = Semaphore::const_new(1);

async fn with_argon2<T: Send + 'static>(work: impl FnOnce(Argon2<'_>) -> T + Send + 'static) -> T {
    let turn = TURN.acquire().await;
    compute(move || {
        let _turn = turn; // Held until the work ends, even if the caller has left.
        let params = Params::new(MEMORY_KIB, PASSES, 1, None).expect("valid Argon2 settings");
        work(params.into())
    })
    .await
}

/// Checks a new password and hashes it.
pub async fn hash(password: Secret) -> Result<String> {
    text::length(password.expose(), limits::PASSWORD_CHARS).at("password")?;
    let hash = with_argon2(move |argon2| {
        argon2.hash_password(password.expose().as_bytes()).expect("a password within the limits").to_string()
    });
    Ok(hash.await)
}

/// With no hash it takes as long as with one, so that the time does not tell who has an account.
pub async fn verify(password: Secret, hash: Option<String>) -> bool {
    with_argon2(move |argon2| {
        let password = password.expose().as_bytes();
        match hash.and_then(|hash| PasswordHash::new(&hash).ok()) {
            Some(hash) => argon2.verify_password(password, &hash).is_ok(),
            None => {
                argon2.hash_password(password).ok();
                false
            }
        }
    })
    .await
}
