//! Invitations and reset links by mail. They are sent at once and never stored, since they hold a secret.

use super::guessing::{self, Guesser};
use super::links;
use super::sessions::Client;
use crate::app::{App, Error, Result};
use crate::domain::alerts::send_error::SendError;
use crate::domain::i18n::Language;
use crate::domain::identity::account::LinkPurpose;
use crate::domain::identity::throttle::Allowance;
use crate::domain::secret::Secret;
use crate::domain::time::{HOUR, MINUTE, Timestamp};
use crate::msg;
use crate::store::Tx;
use crate::store::identity::users;

const PER_MAILBOX: Allowance = Allowance { burst: 3, one_more_every: HOUR };
const PER_ASKER: Allowance = Allowance { burst: 10, one_more_every: MINUTE };

pub enum Letter<'a> {
    Invitation { workspace: &'a str },
    Reset,
}

/// `None` with no mail server; otherwise how it went.
pub async fn send(
    app: &App,
    to: &str,
    letter: Letter<'_>,
    link: &str,
    language: Language,
) -> Option<std::result::Result<(), SendError>> {
    let mailer = app.mailer.as_ref()?;
    let (subject, text) = match letter {
        Letter::Invitation { workspace } => {
            (msg!("invitation-title", workspace = workspace), msg!("letter-invitation"))
        }
        Letter::Reset => (msg!("letter-reset-subject"), msg!("letter-reset")),
    };
    let body = format!("{}\n\n{link}\n", text.text(language));
    Some(mailer.send(&to.trim().to_lowercase(), &subject.text(language), body).await)
}

/// For someone who forgot her password. Whether she has an account shows only in her mailbox.
pub async fn ask_for_reset(app: &App, email: &str, client: &Client) -> Result<Option<Secret>> {
    if !app.has_mail() {
        return Err(Error::not_found());
    }
    let email = email.trim().to_lowercase();
    let askers = [
        (Guesser::Mailbox(Secret::new(&email).hash()), PER_MAILBOX),
        (Guesser::ResetAsker(guessing::network(client.address)), PER_ASKER),
    ];
    app.logins.lock().take(&askers, Timestamp::steady()).map_err(Error::rate_limited)?;
    let write = move |tx: &mut Tx| {
        if !users::is_in_use(tx, &email)? {
            return Ok(None);
        }
        Ok(Some(links::issue(tx, LinkPurpose::Reset, &email, None, None)?))
    };
    app.store.transaction(write).await
}
