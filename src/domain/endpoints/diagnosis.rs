//! Why a receiver's check of a signature fails: it finds the secret and the body that were really signed.

use std::time::Duration;

use super::signature::{Scheme, Signer};
use crate::domain::json;
use crate::domain::problem::Problem;
use crate::domain::secret::Secret;
use crate::domain::time::Timestamp;
use crate::msg;

/// What the example receivers allow.
pub const MAX_AGE: Duration = Duration::from_secs(300);

/// What a receiver has in hand.
pub struct Sample {
    pub secret: Secret,
    /// Absent for the plain `X-Signature`, which has none.
    pub timestamp: Option<Timestamp>,
    /// The event's, which Standard Webhooks signs too.
    pub id: String,
    pub signature: String,
    pub body: String,
}

/// A secret that this installation signs with.
pub struct KnownSecret {
    pub secret: Secret,
    /// The endpoint's name; absent for the reader's `steel listen`.
    pub endpoint: Option<String>,
    /// Whether the receiver's secret was this endpoint's before a rotation.
    pub replaced_the_sample: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Finding {
    /// Neither the sample's secret nor a known one signed any form of its body.
    Unexplained,
    /// Spaces, quotes or a lost prefix.
    MangledSecret,
    PreviousSecret {
        endpoint: String,
        hint: String,
    },
    OtherSecret {
        endpoint: String,
        hint: String,
    },
    ListenerSecret {
        hint: String,
    },
    MangledSignature,
    ChangedBody,
    Stale(Duration),
}

pub fn parse_timestamp(text: &str) -> Result<Timestamp, Problem> {
    let seconds = text.trim().parse::<u32>().map_err(|_| Problem::new("invalid_time", msg!("not-unix-seconds")))?;
    Ok(Timestamp::from_millis(i64::from(seconds) * 1_000))
}

impl Sample {
    /// `Some(false)` if the digest is there, but not in the form that we send.
    fn is_signed(&self, secret: &Secret, body: &str) -> Option<bool> {
        let (signer, at) = (Signer::new([(secret.clone(), None)]), self.timestamp.unwrap_or_default());
        let signature_of =
            |scheme| signer.headers_of(scheme, &self.id, at, body.as_bytes()).pop().map(|(_, value)| value);
        let mut forms = [
            Some(signer.header(at, body.as_bytes())),
            signature_of(Scheme::StandardWebhooks),
            signature_of(Scheme::Plain),
        ]
        .into_iter()
        .flatten();
        let digest = |form: &String| form.trim_start_matches("v1=").trim_start_matches("v1,").to_ascii_lowercase();
        let ours =
            forms.find(|form| !form.is_empty() && self.signature.to_ascii_lowercase().contains(&digest(form)))?;
        Some(self.signature.split(if ours.starts_with("v1,") { ' ' } else { ',' }).any(|part| part.trim() == ours))
    }

    /// Empty if a receiver should accept it. `sent` is the stored body of the event that the sample names.
    pub fn diagnose(&self, known: &[KnownSecret], sent: Option<&str>, now: Timestamp) -> Vec<Finding> {
        // A form turns line ends into CRLF, and pasting adds some: neither is the receiver's doing.
        let pasted = [self.body.trim().to_owned(), self.body.trim().replace("\r\n", "\n")];
        let compact: String = json::tokens(&self.body).collect();
        let bodies = pasted
            .iter()
            .map(|body| (body.as_str(), false))
            .chain([compact.as_str()].into_iter().chain(sent).map(|body| (body, true)));

        let bare = self.secret.expose().trim().trim_matches(['"', '\'']);
        let mended =
            [bare.to_owned(), format!("whsec_{bare}")].map(|text| (Secret::new(text), Some(Finding::MangledSecret)));
        let mut secrets =
            [(self.secret.clone(), None)].into_iter().chain(mended).chain(known.iter().map(KnownSecret::finding));

        let signed = secrets.find_map(|(secret, finding)| {
            bodies
                .clone()
                .find_map(|(body, changed)| Some((self.is_signed(&secret, body)?, changed)))
                .map(|(exact, changed)| (finding, exact, changed))
        });
        let (secret, exact, changed) = signed.unwrap_or((Some(Finding::Unexplained), true, false));
        let age = self.timestamp.map_or(Duration::ZERO, |at| now.since(at).max(at.since(now)));
        [
            secret,
            (!exact).then_some(Finding::MangledSignature),
            changed.then_some(Finding::ChangedBody),
            (age > MAX_AGE).then_some(Finding::Stale(age)),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}

impl KnownSecret {
    fn finding(&self) -> (Secret, Option<Finding>) {
        let hint = self.secret.signing_hint();
        let finding = match self.endpoint.clone() {
            None => Finding::ListenerSecret { hint },
            Some(endpoint) if self.replaced_the_sample => Finding::PreviousSecret { endpoint, hint },
            Some(endpoint) => Finding::OtherSecret { endpoint, hint },
        };
        (self.secret.clone(), Some(finding))
    }
}
