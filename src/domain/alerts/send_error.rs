//! Why a mail or a chat message did not go out.

use serde::{Deserialize, Serialize};

use crate::domain::deliveries::attempt::{Failure, NetworkCause};
use crate::domain::deliveries::explain;
use crate::domain::i18n::Message;
use crate::msg;

/// It is stored as JSON, so that each reader gets it in her own language.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum SendError {
    NoMailServer,
    BadAddress,
    NoAnswer,
    Network(NetworkCause),
    /// The mail server lacks something that is needed, such as STARTTLS.
    Unsupported,
    NotSmtp,
    /// With the mail server's own words.
    Refused {
        code: u16,
        words: String,
    },
    Chat(Failure),
    /// Earlier versions stored the library's own words.
    Worded(String),
}

impl SendError {
    pub fn of_stored(text: &str) -> Self {
        if let Some(failure) = Failure::parse(text) {
            return Self::Chat(failure);
        }
        serde_json::from_str(text).unwrap_or_else(|_| Self::Worded(text.to_owned()))
    }

    /// It has no full stop.
    pub fn message(&self) -> Message {
        match self {
            Self::NoMailServer => msg!("mail-not-set-up"),
            Self::BadAddress => msg!("mail-bad-address"),
            Self::NoAnswer => msg!("mail-no-answer"),
            Self::Network(NetworkCause::Other) => msg!("mail-not-found"),
            Self::Network(cause) => msg!("mail-no-connection", cause = explain::network(*cause).0),
            Self::Unsupported => msg!("mail-unsupported"),
            Self::NotSmtp => msg!("mail-not-smtp"),
            Self::Refused { code: 530 | 534 | 535, words } => msg!("mail-login-refused", words = words.as_str()),
            Self::Refused { code, words } => msg!("mail-refused", code = *code, words = words.as_str()),
            Self::Chat(failure) => explain::failure(failure).cause,
            Self::Worded(words) => msg!("recorded-earlier", words = words.as_str()),
        }
    }
}
