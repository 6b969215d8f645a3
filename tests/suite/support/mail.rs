//! Debian's aiosmtpd, on loopback.

use std::process::Command;

use super::program::{Program, project_file};
use super::{Value, certificates, eventually};

pub struct MailServer(Program);

pub const FROM: (&str, &str) = ("STEEL_MAIL_FROM", "Steel <steel@example.com>");

pub fn url(port: u16) -> String {
    format!("smtp://steel:p%40ss%20word@localhost:{port}")
}

impl MailServer {
    pub async fn start(port: u16) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new("/usr/bin/python3");
        command
            .args([project_file("tests/tools/smtp_server.py"), port.to_string()])
            .args(certificates::write_pair(folder.path()));
        let program = Program::start(&mut command);
        program.listens_on(port).await;
        Self(program)
    }

    /// Waits until there are this many, and returns them all.
    pub async fn mails(&self, count: usize) -> Vec<Value> {
        eventually(async || Some(self.0.lines()).filter(|mails| mails.len() >= count)).await
    }
}
