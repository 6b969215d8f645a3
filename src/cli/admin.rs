//! `steel admin`. These work on the database itself, whether or not the server is running.

use std::io::{self, Write};

use clap::{Args, Subcommand};
use serde_json::json;

use super::init::password_from_stdin;
use crate::app::tokens::{self, NewToken};
use crate::app::{resets, setup};
use crate::domain::token::TokenKind;
use crate::server::settings::{Address, Storage};
use crate::site::Site;

#[derive(Args)]
pub struct Admin {
    #[command(subcommand)]
    command: Command,
}

#[derive(Args)]
struct Installation {
    #[command(flatten)]
    storage: Storage,
    #[command(flatten)]
    address: Address,
}

#[derive(Subcommand)]
enum Command {
    /// Print a new link for creating the first owner; earlier ones stop working
    SetupLink(Installation),
    /// Print a link with which a person chooses a new password
    ResetPassword {
        #[arg(long)]
        email: String,
        /// Set the password to standard input instead
        #[arg(long)]
        password_stdin: bool,
        #[command(flatten)]
        installation: Installation,
    },
    /// Print a new token or key, as JSON
    Token {
        /// Whose it is
        #[arg(long)]
        email: String,
        /// A slug or id, if she has more than one
        #[arg(long)]
        workspace: Option<String>,
        /// read or write for a personal token; publish or feed for a key, which never expires
        #[arg(long, default_value = "write", value_parser = |name: &str| TokenKind::from_name(name).ok_or("use read, write, publish or feed"))]
        kind: TokenKind,
        /// How long a personal token lasts [default: 90]
        #[arg(long)]
        days: Option<i64>,
        /// The types that a feed key reads, such as order.paid,crm.*
        #[arg(long, default_value = "", hide_default_value = true)]
        types: String,
        /// What the list of tokens calls it
        #[arg(long, default_value = "steel admin")]
        name: String,
        #[command(flatten)]
        installation: Installation,
    },
}

impl Installation {
    /// A mistyped folder must not quietly become a second, empty installation.
    fn open(&self) -> anyhow::Result<(crate::app::App, Site)> {
        let folder = &self.storage.data_dir;
        anyhow::ensure!(
            folder.join("steel.db").exists(),
            "there is no database in {}; set STEEL_DATA_DIR to the server's",
            folder.display()
        );
        Ok((self.storage.app()?, Site::new(self.address.public_url.clone(), &self.address.listen)))
    }
}

impl Admin {
    pub async fn run(self) -> anyhow::Result<()> {
        let output = match self.command {
            Command::SetupLink(installation) => {
                let (app, site) = installation.open()?;
                site.setup_link(&setup::link(&app).await?)
            }
            Command::ResetPassword { email, password_stdin: true, installation } => {
                resets::set_as_operator(&installation.open()?.0, email, password_from_stdin()?).await?;
                "The password is changed, and the account's sessions and personal tokens have ended.".to_owned()
            }
            Command::ResetPassword { email, installation, .. } => {
                let (app, site) = installation.open()?;
                site.reset_link(None, &resets::create_as_operator(&app, email).await?)
            }
            Command::Token { email, workspace, kind, days, types, name, installation } => {
                let (token, secret) = tokens::create_as_operator(
                    &installation.open()?.0,
                    email,
                    workspace,
                    NewToken { name, kind, days, types },
                )
                .await?;
                format!(
                    "{:#}",
                    json!({ "token": secret, "tokenId": token.id, "workspaceId": token.workspace, "expiresAt": token.expires_at })
                )
            }
        };
        Ok(writeln!(io::stdout(), "{output}")?)
    }
}
