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
    /// The end of its overlap, if it has itself been replaced.
    pub until: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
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
    /// An endpoint's replaced secret signed it, which cannot be revealed any more.
    OverlappingSecret {
        endpoint: String,
        hint: String,
        until: Timestamp,
    },
    ListenerSecret {
        hint: String,
    },
    MangledSignature,
    ChangedBody,
    /// Spaces or line ends were added at its start or end.
    PaddedBody,
    /// It lost the line end that it was signed with.
    TrimmedBody,
    Stale(Duration),
}

pub fn parse_timestamp(text: &str) -> Result<Timestamp, Problem> {
    let seconds = text.trim().parse::<u32>().map_err(|_| Problem::new("invalid_time", msg!("not-unix-seconds")))?;
    Ok(Timestamp::from_millis(i64::from(seconds) * 1_000))
}

/// How the sample's signature header holds a right digest.
#[derive(PartialEq)]
enum Fit {
    Exact,
    /// The digest is there, but not in the form that we send.
    Mangled,
}

impl Sample {
    /// Empty if a receiver should accept it. `sent` is the stored body of the event that the sample names.
    pub fn diagnose(&self, known: &[KnownSecret], sent: Option<&str>, now: Timestamp) -> Vec<Finding> {
        let mut findings = self.explain_signature(known, sent);
        if let Some(at) = self.timestamp {
            let age = now.since(at).max(at.since(now));
            if age > MAX_AGE {
                findings.push(Finding::Stale(age));
            }
        }
        findings
    }

    /// Tries each likely secret on each likely body, until one pair gives the sample's signature.
    fn explain_signature(&self, known: &[KnownSecret], sent: Option<&str>) -> Vec<Finding> {
        let bodies = self.likely_bodies(sent);
        for (secret, about_secret) in self.likely_secrets(known) {
            for (body, about_body) in &bodies {
                let Some(fit) = self.fit(&secret, body) else { continue };
                let about_signature = (fit == Fit::Mangled).then_some(Finding::MangledSignature);
                return [about_secret, about_signature, about_body.clone()].into_iter().flatten().collect();
            }
        }
        vec![Finding::Unexplained]
    }

    /// Each with what it would mean if that is the one that signed.
    fn likely_secrets(&self, known: &[KnownSecret]) -> Vec<(Secret, Option<Finding>)> {
        let bare = self.secret.expose().trim().trim_matches(['"', '\'']);
        let mut secrets = vec![
            (self.secret.clone(), None),
            (Secret::new(bare), Some(Finding::MangledSecret)),
            (Secret::new(format!("whsec_{bare}")), Some(Finding::MangledSecret)),
        ];
        secrets.extend(known.iter().map(|known| (known.secret.clone(), Some(known.finding()))));
        secrets
    }

    /// Each with what it would mean if that is the one that was signed.
    fn likely_bodies(&self, sent: Option<&str>) -> Vec<(String, Option<Finding>)> {
        // A form turns every line end into CRLF, which is not the receiver's doing.
        let with_line_feeds = |text: &str| text.replace("\r\n", "\n");
        let pasted = with_line_feeds(&self.body);
        let mut bodies = vec![
            (self.body.clone(), None),
            (pasted.clone(), None),
            (self.body.trim().to_owned(), Some(Finding::PaddedBody)),
            (pasted.trim().to_owned(), Some(Finding::PaddedBody)),
            (format!("{pasted}\n"), Some(Finding::TrimmedBody)),
            (json::tokens(&self.body).collect(), Some(Finding::ChangedBody)),
        ];
        if let Some(sent) = sent {
            let has_changed = with_line_feeds(sent) != pasted;
            bodies.push((sent.to_owned(), has_changed.then_some(Finding::ChangedBody)));
        }
        bodies
    }

    /// `None` if the sample's signature is not of `body` by `secret`, in any scheme.
    fn fit(&self, secret: &Secret, body: &str) -> Option<Fit> {
        let signer = Signer::new([(secret.clone(), None)]);
        let at = self.timestamp.unwrap_or_default();
        let mut signatures = vec![signer.header(at, body.as_bytes())];
        for scheme in [Scheme::StandardWebhooks, Scheme::Plain] {
            if let Some((_, signature)) = signer.headers_of(scheme, &self.id, at, body.as_bytes()).pop() {
                signatures.push(signature);
            }
        }

        let given = self.signature.to_ascii_lowercase();
        let ours = signatures.into_iter().find(|signature| {
            let digest = signature.trim_start_matches("v1=").trim_start_matches("v1,");
            !signature.is_empty() && given.contains(&digest.to_ascii_lowercase())
        })?;
        let separator = if ours.starts_with("v1,") { ' ' } else { ',' };
        let is_exact = self.signature.split(separator).any(|part| part.trim() == ours);
        Some(if is_exact { Fit::Exact } else { Fit::Mangled })
    }
}

impl KnownSecret {
    fn finding(&self) -> Finding {
        let hint = self.secret.signing_hint();
        match self.endpoint.clone() {
            None => Finding::ListenerSecret { hint },
            Some(endpoint) if let Some(until) = self.until => Finding::OverlappingSecret { endpoint, hint, until },
            Some(endpoint) if self.replaced_the_sample => Finding::PreviousSecret { endpoint, hint },
            Some(endpoint) => Finding::OtherSecret { endpoint, hint },
        }
    }
}
