//! Mail, against real servers that demand a login: after STARTTLS, and with TLS from the start.

use crate::support::certificates::Certificate;
use crate::support::mail::{self, MailServer, Security};
use crate::support::person::{Person, find};
use crate::support::process::EMAIL;
use crate::support::program::free_port;
use crate::support::{Server, Value, json, text};

const LOGIN: &str = "steel:p%40ss%20word@";
const ENCRYPTED: [(Security, &str); 2] = [(Security::StartTls, "smtp"), (Security::Tls, "smtps")];

/// What came of pressing Enviar teste on the alerts' page.
struct Trial {
    /// What the page says of the owner's message.
    said: String,
    mails: Vec<Value>,
}

impl Trial {
    /// `url` has `PORT` in place of the mail server's.
    async fn of(url: &str, security: Security, certificate: Certificate) -> Self {
        let port = free_port();
        let mailbox = MailServer::start_with(port, security, certificate).await;
        let server = Server::with(&[("STEEL_SMTP_URL", &url.replace("PORT", &port.to_string())), mail::FROM]);
        let owner = Person::owner(&server.origin).await;
        owner.post("/ajustes/alertas/teste", &[]).await;
        let page = owner.get("/ajustes/alertas").await.text;
        let shown = format!("{page}{}", server.process.log());
        assert!(!shown.contains("p%40ss") && !shown.contains("p@ss"), "the password is never shown");
        let said = find(&format!(r"(?s){EMAIL}:\s*(.*?)\s*</small>"), &page);
        eprintln!("{url} at {security:?}: {said:?}");
        Self { said, mails: mailbox.mails(0).await }
    }

    #[track_caller]
    fn assert_sent(&self) {
        assert_eq!((&*self.said, self.mails.len()), ("enviado", 1));
        assert_eq!(self.mails[0]["rcpt"], json!([EMAIL]));
        assert!(text(&self.mails[0]["subject"]).contains("Teste de alerta de “Acme Ltda”"));
    }

    #[track_caller]
    fn assert_refused(&self, reason: &str) {
        assert!(self.said.starts_with("não foi enviado") && self.said.to_lowercase().contains(reason), "{}", self.said);
        assert!(self.mails.is_empty());
    }
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn mail_arrives_with_the_right_password_by_name_and_by_address() {
    for (security, scheme) in ENCRYPTED {
        for host in ["localhost", "127.0.0.1"] {
            Trial::of(&format!("{scheme}://{LOGIN}{host}:PORT"), security, Certificate::Valid).await.assert_sent();
        }
    }
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn a_wrong_or_missing_password_sends_nothing_and_says_why() {
    for (security, scheme) in ENCRYPTED {
        for (login, reason) in [("steel:p%40ss%20wrong@", "credentials invalid"), ("", "authentication required")] {
            let url = format!("{scheme}://{login}localhost:PORT");
            Trial::of(&url, security, Certificate::Valid).await.assert_refused(reason);
        }
    }
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn a_certificate_that_cannot_be_trusted_sends_nothing_and_says_why() {
    for (security, scheme) in ENCRYPTED {
        for certificate in [Certificate::FromUnknownAuthority, Certificate::Expired, Certificate::ForAnotherName] {
            let url = format!("{scheme}://{LOGIN}localhost:PORT");
            Trial::of(&url, security, certificate).await.assert_refused("certifica");
        }
    }
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn nothing_goes_unencrypted_unless_the_url_asks_for_it() {
    let url = format!("smtp://{LOGIN}localhost:PORT");
    Trial::of(&url, Security::Plain, Certificate::Valid).await.assert_refused("starttls");
    Trial::of(&format!("{url}?tls=none"), Security::Plain, Certificate::Valid).await.assert_sent();
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn the_wrong_kind_of_encryption_for_a_port_sends_nothing() {
    let url = format!("smtps://{LOGIN}localhost:PORT");
    Trial::of(&url, Security::StartTls, Certificate::Valid).await.assert_refused("");
    let url = format!("smtp://{LOGIN}localhost:PORT?tls=none");
    Trial::of(&url, Security::StartTls, Certificate::Valid).await.assert_refused("");
}
