//! `steel init`

use std::io::{self, Read};

use anyhow::Context;
use clap::Args;
use serde_json::json;

use crate::app::identity::account::NewAccount;
use crate::app::installation::setup::{self, Setup};
use crate::cli::print;
use crate::domain::secret::Secret;
use crate::server::settings::Storage;

#[derive(Args)]
#[command(after_help = "Example:\n  steel init --email dona@example.com --password-stdin < password.txt")]
pub struct Init {
    /// The owner's e-mail address, which she logs in with
    #[arg(long)]
    email: String,

    /// Read the owner's password from standard input
    #[arg(long, required = true)]
    password_stdin: bool,

    /// The workspace's name
    #[arg(long, value_name = "NAME", default_value = "Minha empresa")]
    workspace: String,

    #[command(flatten)]
    storage: Storage,
}

impl Init {
    pub async fn run(self) -> anyhow::Result<()> {
        let owner =
            NewAccount { email: self.email, name: String::new(), password: password_from_stdin()?, time_zone: None };
        self.storage.folder().create()?;
        let installed = setup::init(&self.storage.app()?, Setup { owner, workspace: self.workspace }).await?;
        let credentials = json!({
            "workspaceId": installed.workspace.id,
            "userId": installed.owner.id,
            "token": installed.token,
            "publishKey": installed.publish_key,
        });
        Ok(print::line(format_args!("{credentials:#}"))?)
    }
}

/// Line ends and a byte order mark come from the file or the shell, and are no part of a password.
pub fn password_from_stdin() -> anyhow::Result<Secret> {
    let mut bytes = Vec::new();
    io::stdin().take(4_096).read_to_end(&mut bytes).context("cannot read the password")?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    anyhow::ensure!(!malformed, "the password is not UTF-8 text");
    let password = text.trim_matches(['\r', '\n']);
    anyhow::ensure!(!password.contains(char::is_control), "the password must be one line of text");
    Ok(Secret::new(password))
}
