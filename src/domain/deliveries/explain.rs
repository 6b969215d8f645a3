//! Each way that a delivery fails, in words and with its remedy.

use super::attempt::{Attempt, Failure, NetworkCause};
use super::delivery::{Delivery, Progress, SkipReason};
use crate::domain::i18n::Message;
use crate::msg;

pub struct Explanation {
    /// A few words, with no full stop.
    pub cause: Message,
    pub remedy: Message,
}

/// `None` for a delivery that arrived, or that has not been tried yet.
pub fn delivery(delivery: &Delivery) -> Option<Explanation> {
    let (cause, remedy) = match delivery.progress {
        Progress::Pending | Progress::Succeeded { .. } => return None,
        Progress::Retrying { .. } | Progress::Failed if delivery.filter_error.is_none() => {
            return attempt(delivery.last_attempt.as_ref()?);
        }
        Progress::Retrying { .. } | Progress::Failed => return delivery.failure().as_ref().map(failure),
        Progress::Filtered => (msg!("why-filtered"), msg!("fix-filtered")),
        Progress::Skipped(SkipReason::EndpointDisabled) => (msg!("why-disabled"), msg!("fix-disabled")),
        Progress::Discarded => (msg!("why-discarded"), msg!("fix-discarded")),
        Progress::Skipped(SkipReason::EndpointDeleted) => (msg!("why-deleted"), msg!("fix-deleted")),
    };
    Some(Explanation { cause, remedy })
}

/// `None` for one that succeeded.
pub fn attempt(attempt: &Attempt) -> Option<Explanation> {
    let mut explanation = failure(attempt.failure.as_ref()?);
    if let Some(location) = &attempt.location {
        explanation.remedy = msg!("fix-redirect-to", location = location.as_str());
    }
    Some(explanation)
}

pub fn failure(failure: &Failure) -> Explanation {
    let (cause, remedy) = match failure {
        Failure::Http(status) => http(*status),
        Failure::Timeout => (msg!("why-timeout"), msg!("fix-timeout")),
        Failure::Network(cause, _) => network(*cause),
        Failure::UrlNotAllowed(refusal) => (msg!("why-blocked"), refusal.hint().unwrap_or(refusal.message())),
        Failure::Template(fault) => (msg!("why-template"), msg!("fix-template", fault = fault.message())),
        Failure::Filter(fault) => (msg!("why-filter"), msg!("fix-filter", fault = fault.message())),
        Failure::SecretUnreadable => (msg!("why-secret"), msg!("secret-unreadable")),
    };
    Explanation { cause, remedy }
}

fn http(status: u16) -> (Message, Message) {
    let (cause, remedy) = match status {
        300..=399 => (msg!("why-redirect"), msg!("fix-redirect")),
        401 | 403 => (msg!("why-unauthorized"), msg!("fix-unauthorized")),
        404 | 405 | 410 => (msg!("why-no-route"), msg!("fix-no-route")),
        413 => (msg!("why-too-large"), msg!("fix-too-large")),
        429 => (msg!("why-too-many"), msg!("fix-too-many")),
        502..=504 => (msg!("why-unavailable"), msg!("fix-unavailable")),
        500.. => (msg!("why-crashed"), msg!("fix-crashed")),
        _ => (msg!("why-rejected"), msg!("fix-rejected")),
    };
    (cause.with("status", status), remedy)
}

pub fn network(cause: NetworkCause) -> (Message, Message) {
    match cause {
        NetworkCause::Dns => (msg!("why-dns"), msg!("fix-dns")),
        NetworkCause::Refused => (msg!("why-refused"), msg!("fix-refused")),
        NetworkCause::Unreachable => (msg!("why-unreachable"), msg!("fix-unreachable")),
        NetworkCause::Closed => (msg!("why-closed"), msg!("fix-closed")),
        NetworkCause::CertificateExpired => (msg!("why-expired"), msg!("fix-expired")),
        NetworkCause::CertificateUntrusted => (msg!("why-untrusted"), msg!("fix-untrusted")),
        NetworkCause::CertificateName => (msg!("why-misnamed"), msg!("fix-misnamed")),
        NetworkCause::CertificateInvalid => (msg!("why-bad-certificate"), msg!("fix-bad-certificate")),
        NetworkCause::Tls => (msg!("why-tls"), msg!("fix-tls")),
        NetworkCause::Proxy => (msg!("why-proxy"), msg!("fix-proxy")),
        NetworkCause::OAuth2 => (msg!("why-oauth2"), msg!("fix-oauth2")),
        NetworkCause::Other => (msg!("why-network"), msg!("fix-network")),
    }
}
