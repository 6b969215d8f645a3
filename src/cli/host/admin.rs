//! `steel admin`. These work on the database itself, whether or not the server is running.

use anyhow::ensure;
use clap::{Args, Subcommand};
use serde_json::json;

use super::init::password_from_stdin;
use crate::app::identity::tokens::{self, NewToken};
use crate::app::identity::{resets, second_factor};
use crate::app::installation::{master_key, setup};
use crate::app::{self, App};
use crate::cli::print;
use crate::domain::identity::token::TokenKind;
use crate::domain::installation::site::Site;
use crate::server::settings::{Address, Storage};
use crate::store::files::folder::Folder;
use crate::store::files::inspect::Inspection;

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
    /// Take away the second factor of someone who has lost hers
    ResetSecondFactor {
        #[arg(long)]
        email: String,
        #[command(flatten)]
        installation: Installation,
    },
    /// End the hold on sending that a restore leaves
    Resume(Installation),
    /// Encrypt every secret with a new master key; the server must be stopped
    RotateMasterKey(Installation),
    /// After losing the master key: keep all but the secrets; the server must be stopped
    ResetMasterKey {
        /// Confirm that no copy of the key is left
        #[arg(long, required = true)]
        yes: bool,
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
        #[arg(long, default_value = "write", value_parser = token_kind)]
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

fn token_kind(name: &str) -> Result<TokenKind, &'static str> {
    TokenKind::from_name(name).ok_or("use read, write, publish or feed")
}

impl Installation {
    /// A mistyped folder must not quietly become a second, empty installation.
    fn folder(&self) -> anyhow::Result<Folder> {
        let folder = self.storage.folder();
        Inspection::of_folder(&folder)?;
        Ok(folder)
    }

    fn app(&self) -> anyhow::Result<App> {
        self.folder()?;
        self.storage.app()
    }

    fn site(&self) -> Site {
        self.address.site(&self.address.listen)
    }
}

impl Admin {
    pub async fn run(self) -> anyhow::Result<()> {
        let output = match self.command {
            Command::SetupLink(installation) => {
                let app = installation.app()?;
                let site = installation.site();
                site.setup_link(&setup::link(&app).await?)
            }
            Command::ResetPassword { email, password_stdin: true, installation } => {
                resets::set_as_operator(&installation.app()?, email, password_from_stdin()?).await?;
                "The password is changed, and the account's sessions and personal tokens have ended.".to_owned()
            }
            Command::ResetPassword { email, installation, .. } => {
                let app = installation.app()?;
                let site = installation.site();
                site.reset_link(None, &resets::create_as_operator(&app, email).await?)
            }
            Command::ResetSecondFactor { email, installation } => {
                second_factor::remove_as_operator(&installation.app()?, email).await?;
                "Her password alone now logs her in.".to_owned()
            }
            Command::Resume(installation) => {
                let was_held = app::installation::resume_as_operator(&installation.app()?).await?;
                let outcome = if was_held { "Sending goes on." } else { "Sending was not on hold." };
                outcome.to_owned()
            }
            Command::RotateMasterKey(installation) => {
                let folder = installation.folder()?;
                let version = master_key::rotate(&folder).await?;
                format!(
                    "Key {version} now encrypts everything. \
                     Save a new copy of {}: the old one no longer opens this database.",
                    folder.key_file().display()
                )
            }
            Command::ResetMasterKey { installation, .. } => {
                let new_start = master_key::start_over(&installation.folder()?).await?;
                format!(
                    "There is a new key. Endpoints that got a new secret and were switched off: {}.\n\
                     Give each receiver its secret, enter any credentials and hidden URLs again, \
                     and switch it on with Ativar e enviar.\n\
                     Second factors are gone too. If the old key turns up, {} is the database as it was.",
                    new_start.endpoints,
                    new_start.copy.display()
                )
            }
            Command::Token { email, workspace, kind, days, types, name, installation } => {
                ensure!(types.is_empty() || kind == TokenKind::Feed, "--types limits only a key of --kind feed");
                ensure!(days.is_none() || kind.is_personal(), "a key never expires, so it takes no --days");
                let new = NewToken { name, kind, days, types };
                let (token, secret) = tokens::create_as_operator(&installation.app()?, email, workspace, new).await?;
                let created = json!({
                    "token": secret,
                    "tokenId": token.id,
                    "workspaceId": token.workspace,
                    "expiresAt": token.expires_at,
                });
                format!("{created:#}")
            }
        };
        Ok(print::line(output)?)
    }
}
