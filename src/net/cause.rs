//! Finds the root cause in the chain of errors that a failed request returns.

use std::error::Error;
use std::{io, iter};

use rustls::CertificateError;

use super::guard::Unusable;
use crate::domain::deliveries::attempt::{Failure, NetworkCause};

/// The outermost error quotes the URL, which may hold a credential, so it is never the one reported.
pub fn failure(error: reqwest::Error, is_proxied: bool) -> Failure {
    let error = error.without_url();
    let root = root_of(&error);
    let cause = match root.downcast_ref() {
        Some(Unusable::Refused(refusal)) => return Failure::UrlNotAllowed(*refusal),
        Some(Unusable::Unresolved(_)) => NetworkCause::Dns,
        None if is_proxied && error.is_connect() && !root.is::<rustls::Error>() => NetworkCause::Proxy,
        None => network_cause(root),
    };
    Failure::Network(cause, root.to_string())
}

/// For a connection that some other library made.
pub fn of_connection(error: &(dyn Error + 'static)) -> NetworkCause {
    network_cause(root_of(error))
}

fn root_of<'e>(error: &'e (dyn Error + 'static)) -> &'e (dyn Error + 'static) {
    iter::successors(Some(error), |error| inner(*error)).last().unwrap_or(error)
}

/// `io::Error::source` skips the error that it wraps, which is where TLS errors are.
fn inner<'e>(error: &'e (dyn Error + 'static)) -> Option<&'e (dyn Error + 'static)> {
    match error.downcast_ref::<io::Error>() {
        // Its kind says more than whatever it wraps.
        Some(wrapper) if wrapper.kind() == io::ErrorKind::UnexpectedEof => None,
        Some(wrapper) => Some(wrapper.get_ref()?),
        None => error.source(),
    }
}

fn network_cause(root: &(dyn Error + 'static)) -> NetworkCause {
    use io::ErrorKind::*;

    if let Some(error) = root.downcast_ref::<rustls::Error>() {
        let rustls::Error::InvalidCertificate(error) = error else { return NetworkCause::Tls };
        return match error {
            CertificateError::Expired | CertificateError::ExpiredContext { .. } => NetworkCause::CertificateExpired,
            CertificateError::UnknownIssuer => NetworkCause::CertificateUntrusted,
            CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. } => {
                NetworkCause::CertificateName
            }
            _ => NetworkCause::CertificateInvalid,
        };
    }
    if let Some(error) = root.downcast_ref::<hyper::Error>()
        && (error.is_incomplete_message() || error.is_canceled() || error.is_closed())
    {
        return NetworkCause::Closed;
    }
    match root.downcast_ref::<io::Error>().map(io::Error::kind) {
        Some(ConnectionRefused) => NetworkCause::Refused,
        Some(HostUnreachable | NetworkUnreachable | AddrNotAvailable | TimedOut) => NetworkCause::Unreachable,
        Some(ConnectionReset | ConnectionAborted | BrokenPipe | UnexpectedEof) => NetworkCause::Closed,
        _ => NetworkCause::Other,
    }
}
