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
    Codes(UserId),
}

/// That someone gave the password which had this hash.
pub(super) struct Proof {
    email: String,
    password_hash: String,
}

impl Proof {
    /// The password may have been changed while it was being checked.
    pub fn still_valid(&self, db: &Db) -> Result<User> {
        users::by_email(db, &self.email)?
            .filter(|(_, hash)| *hash == self.password_hash)
            .map(|(user, _)| user)
            .ok_or_else(wrong_login)
    }
}

pub(super) fn wrong_login() -> Error {
    Error::new(Code::Unauthorized, msg!("wrong-login"))
}

/// The hash has a random salt and never leaves the server, so this cannot be guessed. The nonce
/// gives each browser an allowance of its own.
pub(super) fn device_cookie(password_hash: &str, nonce: &str) -> Secret {
    Secret::new(format!("{nonce}.{}", const_hex::encode(Secret::new(format!("{nonce} {password_hash}")).hash())))
}

fn is_known_device(password_hash: &str, cookie: &Secret) -> bool {
    cookie
        .expose()
        .split_once('.')
        .is_some_and(|(nonce, _)| device_cookie(password_hash, nonce).hash() == cookie.hash())
}

/// One customer of IPv6 has a whole /64.
pub(super) fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

pub(super) async fn check_password(app: &App, email: &str, password: Secret, client: &Client) -> Result<Option<Proof>> {
    let (email, address) = (email.trim().to_lowercase(), network(client.address));
    let (account, lookup) = (Secret::new(&email).hash(), email.clone());
    let password_hash = app.store.read(move |db| users::by_email(db, &lookup)).await?.map(|(_, hash)| hash);
    let known = client
        .device
        .as_ref()
        .filter(|cookie| password_hash.as_ref().is_some_and(|hash| is_known_device(hash, cookie)));
    let guessers = match known {
        Some(cookie) => vec![(Guesser::KnownDevice(cookie.hash()), PER_ACCOUNT)],
        None => {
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
