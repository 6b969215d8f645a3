//! Checks passwords, and throttles whoever guesses.

use std::net::{IpAddr, Ipv6Addr};
use std::time::Duration;

use super::passwords;
use crate::app::{App, Code, Error, Result};
use crate::domain::id::UserId;
use crate::domain::identity::access::User;
use crate::domain::identity::throttle::Allowance;
use crate::domain::problem::Problem;
use crate::domain::secret::{Secret, SecretHash};
use crate::domain::time::{MINUTE, Timestamp};
use crate::msg;
use crate::store::Db;
use crate::store::identity::users;

/// The browser that is asking.
#[derive(Clone)]
pub struct Client {
    pub address: IpAddr,
    pub user_agent: String,
    /// The device cookie of its last login.
    pub device: Option<Secret>,
}

const PER_ACCOUNT: Allowance = Allowance { burst: 8, one_more_every: MINUTE };
const PER_ADDRESS: Allowance = Allowance { burst: 40, one_more_every: Duration::from_secs(10) };

/// Whose wrong passwords are counted together. None of these is an account alone, and a browser
/// that has logged in before counts apart, so nobody's guesses can lock the owner out.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::app) enum Guesser {
    Address(IpAddr),
    AddressAtAccount(IpAddr, SecretHash),
    KnownDevice(SecretHash),
    /// These two count requests for a reset link.
    Mailbox(SecretHash),
    ResetAsker(IpAddr),
    /// Wrong codes of a second factor.
    Codes(UserId),
}

/// Proof that someone gave an account's password.
pub(super) struct Proof {
    email: String,
    password_hash: String,
}

impl Proof {
    /// The password may have been changed while it was being checked.
    pub fn still_valid(&self, db: &Db) -> Result<User> {
        match users::by_email(db, &self.email)? {
            Some((user, hash)) if hash == self.password_hash => Ok(user),
            _ => Err(wrong_login()),
        }
    }
}

pub(super) fn wrong_login() -> Error {
    Error::new(Code::Unauthorized, msg!("wrong-login"))
}

/// Marks a browser that has logged in. It cannot be forged, since the password's hash has a random salt and never
/// leaves the server. The nonce gives each browser an allowance of its own.
pub(super) fn device_cookie(password_hash: &str, nonce: &str) -> Secret {
    let digest = Secret::new(format!("{nonce} {password_hash}")).hash();
    Secret::new(format!("{nonce}.{}", const_hex::encode(digest)))
}

fn is_known_device(password_hash: &str, cookie: &Secret) -> bool {
    let Some((nonce, _)) = cookie.expose().split_once('.') else { return false };
    // Hashes are compared, so that the time it takes says nothing of the right cookie.
    device_cookie(password_hash, nonce).hash() == cookie.hash()
}

/// What counts as one address. In IPv6 that is a /64, since one customer has all of it.
pub(super) fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

pub(super) async fn check_password(app: &App, email: &str, password: Secret, client: &Client) -> Result<Option<Proof>> {
    let email = email.trim().to_lowercase();
    let lookup = email.clone();
    let password_hash = app.store.read(move |db| users::by_email(db, &lookup)).await?.map(|(_, hash)| hash);
    let guessers = match (&client.device, &password_hash) {
        (Some(cookie), Some(hash)) if is_known_device(hash, cookie) => {
            vec![(Guesser::KnownDevice(cookie.hash()), PER_ACCOUNT)]
        }
        _ => {
            let address = network(client.address);
            let account = Secret::new(&email).hash();
            vec![(Guesser::AddressAtAccount(address, account), PER_ACCOUNT), (Guesser::Address(address), PER_ADDRESS)]
        }
    };
    app.logins.lock().take(&guessers, Timestamp::steady()).map_err(Error::rate_limited)?;
    if !passwords::verify(password, password_hash.clone()).await {
        return Ok(None);
    }
    app.logins.lock().give_back(&guessers);
    Ok(password_hash.map(|password_hash| Proof { email, password_hash }))
}

/// For someone who is known already, and gives her password in the form's `field`.
pub(super) async fn confirm_password(
    app: &App,
    email: &str,
    password: Secret,
    client: &Client,
    field: &str,
) -> Result<Proof> {
    let wrong = || Problem::new("wrong_password", msg!("wrong-password")).at(field);
    Ok(check_password(app, email, password, client).await?.ok_or_else(wrong)?)
}
