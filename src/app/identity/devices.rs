//! `steel login`: a program asks for a token, and a person approves it in her browser (RFC 8628).
//! Requests last minutes, so they are kept in memory; a restart only means asking again.

use std::collections::HashMap;
use std::net::IpAddr;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::guessing;
use super::tokens::{self, NewToken};
use crate::app::{App, Code, Error, Result};
use crate::domain::id::{SessionId, UserId};
use crate::domain::identity::access::{Grant, Personal};
use crate::domain::identity::throttle::{Allowance, Throttle};
use crate::domain::identity::token::TokenKind;
use crate::domain::problem::{At, Problem};
use crate::domain::secret::{Secret, SecretHash};
use crate::domain::time::Timestamp;
use crate::domain::{limits, text};
use crate::msg;
use crate::store::Tx;
use crate::store::identity::audit::Author;
use crate::store::identity::{members, sessions};

pub const LIFETIME: Duration = Duration::from_secs(600);
pub const INTERVAL: Duration = Duration::from_secs(2);
/// Without vowels, so that a code spells no word and has nothing that looks like a digit.
const LETTERS: &[u8] = b"BCDFGHJKLMNPQRSTVWXZ";
const CODE_LETTERS: usize = 8;
const MOST_WAITING: usize = 5_000;
const TRIES: Allowance = Allowance { burst: 20, one_more_every: Duration::from_secs(10) };

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewRequest {
    pub client_name: Option<String>,
    pub device_name: Option<String>,
}

#[derive(Clone)]
pub struct Request {
    /// Like `BCDF-GHJK`.
    pub user_code: String,
    /// What the program calls itself and its machine, which nobody has checked.
    pub name: String,
    pub address: IpAddr,
    expires_at: Timestamp,
    polled_at: Option<Timestamp>,
    state: State,
}

#[derive(Clone)]
enum State {
    Waiting,
    Denied,
    Approved(Grant<Personal>, SessionId, TokenKind),
}

#[derive(Default)]
pub(in crate::app) struct Requests {
    by_device_code: HashMap<SecretHash, Request>,
    askers: Throttle<IpAddr>,
    guessers: Throttle<UserId>,
}

impl Requests {
    /// The request that shows the `typed` code. Wrong codes are throttled.
    fn waiting(&mut self, grant: &Grant<Personal>, typed: &str) -> Result<&mut Request> {
        let guesser = [(grant.member()?.user.id, TRIES)];
        let now = Timestamp::steady();
        self.guessers.take(&guesser, now).map_err(Error::rate_limited)?;
        let letters = |code: &str| code.replace(|c: char| !c.is_alphanumeric(), "").to_uppercase();
        let typed = letters(typed);
        let is_meant = |request: &&mut Request| {
            matches!(request.state, State::Waiting) && request.expires_at > now && letters(&request.user_code) == typed
        };
        let unknown = || Problem::new("unknown_code", msg!("device-code-unknown")).at("code");
        let request = self.by_device_code.values_mut().find(is_meant).ok_or_else(unknown)?;
        self.guessers.give_back(&guesser);
        Ok(request)
    }
}

/// Returns the program's secret code, and the one that it shows.
pub fn ask(app: &App, new: &NewRequest, address: IpAddr) -> Result<(Secret, String)> {
    let client = text::optional(new.client_name.as_deref(), limits::NAME_CHARS).at("clientName")?;
    let device = text::optional(new.device_name.as_deref(), limits::NAME_CHARS).at("deviceName")?;
    let mut name = client.unwrap_or_else(|| "API".to_owned());
    if let Some(device) = device {
        name = format!("{name} · {device}");
    }

    let mut requests = app.devices.lock();
    let now = Timestamp::steady();
    requests.askers.take(&[(guessing::network(address), TRIES)], now).map_err(Error::rate_limited)?;
    requests.by_device_code.retain(|_, request| request.expires_at > now);
    if requests.by_device_code.len() >= MOST_WAITING {
        return Err(Error::rate_limited(TRIES.one_more_every));
    }
    let user_code = random_user_code();
    let request = Request {
        user_code: user_code.clone(),
        name: name.chars().take(limits::NAME_CHARS).collect(),
        address,
        expires_at: now + LIFETIME,
        polled_at: None,
        state: State::Waiting,
    };
    let device_code = Secret::random("");
    requests.by_device_code.insert(device_code.hash(), request);
    Ok((device_code, user_code))
}

fn random_user_code() -> String {
    let random_letter = |_| char::from(LETTERS[rand::random_range(0..LETTERS.len())]);
    let mut code: String = (0..CODE_LETTERS).map(random_letter).collect();
    code.insert(CODE_LETTERS / 2, '-');
    code
}

pub fn find(app: &App, grant: &Grant<Personal>, user_code: &str) -> Result<Request> {
    app.devices.lock().waiting(grant, user_code).cloned()
}

/// Approves it for a personal token of this kind, or with none denies it.
pub fn decide(
    app: &App,
    grant: Grant<Personal>,
    session: SessionId,
    user_code: &str,
    kind: Option<TokenKind>,
) -> Result<()> {
    let state = match kind {
        Some(kind) if kind.is_personal() => State::Approved(grant.clone(), session, kind),
        _ => State::Denied,
    };
    app.devices.lock().waiting(&grant, user_code)?.state = state;
    Ok(())
}

/// The token is made only now, so that an approval which nobody collects leaves none behind.
pub async fn collect(app: &App, device_code: &Secret) -> Result<Secret> {
    let (grant, session, new) = take_approval(app, &device_code.hash())?;
    let write = move |tx: &mut Tx| {
        let member = members::find(tx, grant.workspace(), grant.member()?.user.id)?.ok_or_else(denied)?;
        // An approval lasts only as long as its session, so that a change of password cancels it.
        if !sessions::of_user(tx, member.user.id)?.iter().any(|open| open.id == session) {
            return Err(denied());
        }
        let (_, secret) = tokens::mint(tx, Author::from(&grant), member.user.id, &new)?;
        Ok(secret)
    };
    app.store.transaction(write).await
}

fn denied() -> Error {
    Error::new(Code::AccessDenied, msg!("device-denied"))
}

fn take_approval(app: &App, hash: &SecretHash) -> Result<(Grant<Personal>, SessionId, NewToken)> {
    let mut requests = app.devices.lock();
    let now = Timestamp::steady();
    let request = requests.by_device_code.get_mut(hash).filter(|request| request.expires_at > now);
    let request = request.ok_or_else(|| Error::new(Code::ExpiredToken, msg!("device-code-expired")))?;
    // Half the interval, since a network delays some polls more than others.
    let is_early = request.polled_at.is_some_and(|last| now.since(last) < INTERVAL / 2);
    request.polled_at = Some(now);
    match request.state.clone() {
        State::Waiting if is_early => {
            Err(Error { retry_after: Some(INTERVAL), ..Error::new(Code::SlowDown, msg!("device-slow-down")) })
        }
        State::Waiting => Err(Error::new(Code::AuthorizationPending, msg!("device-pending"))),
        State::Denied => Err(denied()),
        State::Approved(grant, session, kind) => {
            let new = NewToken::named(&request.name, kind);
            requests.by_device_code.remove(hash);
            Ok((grant, session, new))
        }
    }
}
