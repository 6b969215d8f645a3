//! Mail, over SMTP.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail};
use lettre::message::Mailbox;
use lettre::message::header::ContentType;
use lettre::transport::smtp::client::{Certificate, Tls, TlsParameters};
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};
use url::Url;

use crate::domain::secret::Secret;
use crate::domain::text;
use crate::net::tls;

const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
}

impl Mailer {
    /// No error repeats the URL, which holds a password.
    pub fn new(url: &Secret, from: Option<&str>, ca_file: Option<&Path>) -> anyhow::Result<Self> {
        let shape = "STEEL_SMTP_URL must look like smtp://user:password@host:587 or smtps://…, with any @ : / # ? in the password percent-encoded";
        let mut url = Url::parse(url.expose().trim()).ok().filter(|url| url.path().len() <= 1).context(shape)?;
        let mut parameters = TlsParameters::builder(url.host_str().context(shape)?.trim_matches(['[', ']']).to_owned());
        for root in ca_file.map(tls::read_certificates).transpose()?.unwrap_or_default() {
            parameters = parameters.add_root_certificate(Certificate::from_der(root.to_vec())?);
        }
        let tls = match (url.scheme(), url.query()) {
            ("smtps", _) => Tls::Wrapper(parameters.build_rustls()?),
            ("smtp", None | Some("tls=required")) => Tls::Required(parameters.build_rustls()?),
            ("smtp", Some("tls=none")) => Tls::None,
            _ => bail!(shape),
        };
        // The library takes its default port from this, and knows no `tls=none`.
        url.set_query(matches!(tls, Tls::Required(_)).then_some("tls=required"));
        let transport =
            AsyncSmtpTransport::<Tokio1Executor>::from_url(url.as_str()).ok().context(shape)?.tls(tls).build();
        let from = from.context("set STEEL_MAIL_FROM too, such as \"Steel <steel@example.com>\"")?;
        Ok(Self {
            transport,
            from: from
                .trim()
                .parse()
                .context("STEEL_MAIL_FROM is not an address like \"Steel <steel@example.com>\"")?,
        })
    }

    /// Plain text, so that nothing in it is markup. The error is for an admin to read.
    pub async fn send(&self, to: &str, subject: &str, body: String) -> Result<(), String> {
        let send = async {
            let message = Message::builder().from(self.from.clone()).to(to.parse()?).message_id(Some(format!(
                "<{}@{}>",
                Secret::random("").expose(),
                self.from.email.domain()
            )));
            let message = message.subject(text::one_line(subject)).header(ContentType::TEXT_PLAIN).body(body)?;
            tokio::time::timeout(PATIENCE, self.transport.send(message))
                .await
                .context("the mail server did not answer")??;
            anyhow::Ok(())
        };
        send.await.map_err(|error| text::excerpt(&error.to_string()))
    }
}
