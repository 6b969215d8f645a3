//! Mail, over SMTP.

use std::error::Error;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail};
use lettre::message::Mailbox;
use lettre::message::header::ContentType;
use lettre::transport::smtp;
use lettre::transport::smtp::client::{Certificate, Tls, TlsParameters};
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};
use url::Url;

use crate::domain::alerts::send_error::SendError;
use crate::domain::secret::Secret;
use crate::domain::text;
use crate::net::{cause, tls};

const TIMEOUT: Duration = Duration::from_secs(20);
const BAD_URL: &str = "STEEL_SMTP_URL must look like smtp://user:password@host:587 or smtps://…, \
    with any @ : / # ? in the password percent-encoded";

#[derive(Clone)]
pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
}

impl Mailer {
    pub fn new(url: &Secret, from: Option<&str>, ca_file: Option<&Path>) -> anyhow::Result<Self> {
        let transport = transport(url, ca_file)?;
        let from = from.context("set STEEL_MAIL_FROM too, such as \"Steel <steel@example.com>\"")?;
        let from =
            from.trim().parse().context("STEEL_MAIL_FROM is not an address like \"Steel <steel@example.com>\"")?;
        Ok(Self { transport, from })
    }

    /// Plain text, so that nothing in it is markup.
    pub async fn send(&self, to: &str, subject: &str, body: String) -> Result<(), SendError> {
        let id = format!("<{}@{}>", Secret::random("").expose(), self.from.email.domain());
        let message = Message::builder()
            .from(self.from.clone())
            .to(to.parse().map_err(|_| SendError::BadAddress)?)
            .message_id(Some(id))
            .subject(text::one_line(subject))
            .header(ContentType::TEXT_PLAIN)
            .body(body)
            .map_err(|_| SendError::BadAddress)?;
        let sending = tokio::time::timeout(TIMEOUT, self.transport.send(message));
        match sending.await {
            Ok(Ok(_)) => Ok(()),
            Ok(Err(error)) => {
                // The operator gets the library's words, which say more than its kinds.
                tracing::warn!("a mail could not be sent: {}", text::excerpt(&error.to_string()));
                Err(send_error(&error))
            }
            Err(_) => Err(SendError::NoAnswer),
        }
    }
}

fn send_error(error: &smtp::Error) -> SendError {
    if let Some(code) = error.status() {
        let words = error.source().map(ToString::to_string).unwrap_or_default();
        SendError::Refused { code: code.into(), words: text::excerpt(&words) }
    } else if error.is_timeout() {
        SendError::NoAnswer
    } else if error.is_client() {
        SendError::Unsupported
    } else if error.is_response() {
        SendError::NotSmtp
    } else {
        SendError::Network(cause::of_connection(error))
    }
}

/// No error repeats the URL, which holds a password.
fn transport(url: &Secret, ca_file: Option<&Path>) -> anyhow::Result<AsyncSmtpTransport<Tokio1Executor>> {
    let mut url = Url::parse(url.expose().trim()).ok().context(BAD_URL)?;
    // A path is most likely the rest of a password with a slash in it.
    if url.path().len() > 1 {
        bail!(BAD_URL);
    }
    let host = url.host_str().context(BAD_URL)?.trim_matches(['[', ']']);
    let mut parameters = TlsParameters::builder(host.to_owned());
    if let Some(ca_file) = ca_file {
        for root in tls::read_certificates(ca_file)? {
            parameters = parameters.add_root_certificate(Certificate::from_der(root.to_vec())?);
        }
    }
    let tls = match (url.scheme(), url.query()) {
        ("smtps", _) => Tls::Wrapper(parameters.build_rustls()?),
        ("smtp", None | Some("tls=required")) => Tls::Required(parameters.build_rustls()?),
        ("smtp", Some("tls=none")) => Tls::None,
        _ => bail!(BAD_URL),
    };
    // The library takes its default port from the query, and knows no `tls=none`.
    let query = if matches!(tls, Tls::Required(_)) { Some("tls=required") } else { None };
    url.set_query(query);
    let builder = AsyncSmtpTransport::<Tokio1Executor>::from_url(url.as_str()).ok().context(BAD_URL)?;
    Ok(builder.tls(tls).build())
}
