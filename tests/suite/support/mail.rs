//! Debian's aiosmtpd, on loopback.

use std::process::Command;

use super::certificates::Certificate;
use super::program::{Program, project_file};
use super::{Value, certificates, eventually};

pub struct MailServer(Program);

#[derive(Clone, Copy, Debug)]
pub enum Security {
    StartTls,
    /// From the first byte.
    Tls,
    Plain,
}

pub const FROM: (&str, &str) = ("STEEL_MAIL_FROM", "Steel <steel@example.com>");

pub fn url(port: u16) -> String {
    format!("smtp://steel:p%40ss%20word@localhost:{port}")
}

impl MailServer {
    /// One that demands STARTTLS, with a certificate that the server trusts.
    pub async fn start(port: u16) -> Self {
        Self::start_with(port, Security::StartTls, Certificate::Valid).await
    }

    pub async fn start_with(port: u16, security: Security, certificate: Certificate) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mode = match security {
            Security::StartTls => "starttls",
            Security::Tls => "tls",
            Security::Plain => "plain",
        };
        let mut command = Command::new("/usr/bin/python3");
        command
            .args([project_file("tests/tools/smtp_server.py"), port.to_string()])
            .args(certificates::write_pair_of(folder.path(), certificate))
            .arg(mode);
        let program = Program::start(&mut command);
        program.listens_on(port).await;
        Self(program)
    }

    /// Waits until there are this many, and returns them all.
    pub async fn mails(&self, count: usize) -> Vec<Value> {
        eventually(async || Some(self.0.lines()).filter(|mails| mails.len() >= count)).await
    }
}
