//! `steel login`, `logout`, `whoami` and `profile`.

use std::io::{self, IsTerminal};
use std::time::Duration;

use clap::{Args, Subcommand};
use console::style;
use reqwest::Method;
use serde_json::{Value, json};

use super::failure::{Failure, Result};
use super::output::{self, Output, cell, inert};
use super::profiles::{Profile, Profiles, variable};
use super::remote::{DEFAULT_URL, Remote, server_url};
use crate::cli::host::init::password_from_stdin;
use crate::domain::secret::Secret;
use crate::runtime::threads::blocking;

#[derive(Args)]
#[command(
    after_help = "Examples:\n  steel login --url https://webhooks.example.com\n  steel login --profile staging --url https://staging.example.com --no-browser"
)]
pub struct Login {
    /// The server [default: STEEL_URL, or the profile's]
    #[arg(long)]
    url: Option<String>,
    /// Only print the link, which can be opened on any device
    #[arg(long)]
    no_browser: bool,
}

#[derive(Subcommand)]
pub enum ProfileCommand {
    /// List the saved profiles
    List,
    /// Save a server under a name
    #[command(
        after_help = "Example:\n  steel profile add staging --url https://staging.example.com\n  steel login --profile staging"
    )]
    Add {
        name: String,
        #[arg(long)]
        url: String,
        /// Save the token on standard input with it, instead of logging in
        #[arg(long)]
        token_stdin: bool,
    },
    /// Choose the profile that commands use
    Use { name: String },
}

impl Login {
    pub async fn run(self, flag: Option<&str>, out: &Output) -> Result<()> {
        let saved = Profiles::load()?;
        let name = saved.name(flag);
        let known = saved.profiles.get(&name).map(|profile| profile.url.clone());
        let url = self.url.or(known.clone().filter(|_| flag.is_some())).or(variable("STEEL_URL")).or(known);
        let remote = Remote::new(url.as_deref().unwrap_or(DEFAULT_URL), None)?;

        let asker = json!({ "clientName": "steel CLI", "deviceName": gethostname::gethostname().to_string_lossy() });
        let codes = output::value(&remote.send(Method::POST, &["auth", "device"], asker).await?);
        let link = cell(&codes["verificationUriComplete"]);
        out.remark(format_args!(
            "Open this link, and check that it shows the code {}:\n\n  {link}\n",
            style(cell(&codes["userCode"])).bold().for_stderr()
        ));
        // The link comes from the server, so only a web address is handed to the system.
        if !self.no_browser && io::stderr().is_terminal() && link.starts_with("http") {
            open::that_detached(&link).ok();
        }

        let mut granted = wait_for_approval(&remote, &codes).await?;
        let token =
            granted.as_object_mut().and_then(|members| members.shift_remove("token")?.as_str().map(Secret::new));
        let replaced = Profiles::change(|saved| {
            saved.current.get_or_insert_with(|| name.clone());
            Ok(saved.profiles.insert(name.clone(), Profile { url: remote.url.clone(), token }))
        })?;
        if let Some(Profile { url, token: Some(token) }) = replaced
            && revoke(&url, token).await.is_err()
        {
            out.remark(format_args!("The token that this one replaces could not be revoked at {url}."));
        }
        out.tell(
            &granted,
            format_args!("Logged in to {}, as the profile \"{}\".", cell(&granted["workspace"]["name"]), inert(&name)),
        )
    }
}

async fn wait_for_approval(remote: &Remote, codes: &Value) -> Result<Value> {
    let mut interval = Duration::from_secs(codes["interval"].as_u64().unwrap_or(5));
    loop {
        tokio::time::sleep(interval).await;
        match remote
            .send(Method::POST, &["auth", "device", "token"], json!({ "deviceCode": codes["deviceCode"] }))
            .await
        {
            Err(failure) if &*failure.code == "AUTHORIZATION_PENDING" => {}
            Err(failure) if &*failure.code == "SLOW_DOWN" => interval += Duration::from_secs(5),
            answer => return Ok(output::value(&answer?)),
        }
    }
}

/// A token that is dead already counts as revoked.
async fn revoke(url: &str, token: Secret) -> Result<()> {
    match Remote::new(url, Some(token))?.send(Method::DELETE, &["auth", "token"], json!({})).await {
        Err(failure) if failure.status != Some(401) => Err(failure),
        _ => Ok(()),
    }
}

pub async fn log_out(flag: Option<&str>, out: &Output) -> Result<()> {
    if flag.is_none() && variable("STEEL_TOKEN").is_some() {
        return Err(Failure::usage("Commands are using STEEL_TOKEN, which is not a saved login.")
            .hint("Unset it, or name a login with --profile."));
    }
    let saved = Profiles::load()?;
    let name = saved.name(flag);
    let Some(Profile { url, token: Some(token) }) = saved.profiles.get(&name).cloned() else {
        return out.tell(&json!({ "profile": name, "revoked": false }), "There is no saved login to end.");
    };
    let revoked = revoke(&url, token).await;
    Profiles::change(|saved| Ok(saved.profiles.insert(name.clone(), Profile { url: url.clone(), token: None })))?;
    revoked.map_err(|failure| {
        failure.hint("The token is gone from this machine, but still works. Revoke it in Ajustes > Integrações.")
    })?;
    out.tell(&json!({ "profile": name, "revoked": true }), format_args!("Logged out of {url}."))
}

pub async fn whoami(remote: &Remote, out: &Output) -> Result<()> {
    out.show(&remote.get(&["me"], &[]).await?, |me| {
        output::facts([
            ("User", format!("{} <{}>", cell(&me["user"]["name"]), cell(&me["user"]["email"]))),
            ("Workspace", format!("{} ({})", cell(&me["workspace"]["name"]), cell(&me["role"]))),
            ("Server", remote.url.clone()),
            ("Scopes", cell(&me["scopes"])),
            ("Expires", output::time(&me["token"]["expiresAt"])),
        ])
    })
}

impl ProfileCommand {
    pub async fn run(self, out: &Output) -> Result<()> {
        match self {
            Self::List => {}
            Self::Add { name, url, token_stdin } => {
                let token = if token_stdin {
                    Some(Secret::new(blocking(password_from_stdin).await?.expose().trim()))
                } else {
                    None
                };
                let profile = Profile { url: server_url(&url)?, token };
                Profiles::change(|saved| match saved.profiles.insert(name.clone(), profile) {
                    Some(Profile { token: Some(_), .. }) => {
                        Err(Failure::new("PROFILE_EXISTS", format!("The profile \"{name}\" is logged in."))
                            .hint("Choose another name, or run `steel logout` with that --profile first."))
                    }
                    _ => Ok(()),
                })?;
            }
            Self::Use { name } => Profiles::change(|saved| match saved.profiles.contains_key(&name) {
                true => {
                    saved.current = Some(name);
                    Ok(())
                }
                false => Err(Failure::new("PROFILE_NOT_FOUND", format!("There is no profile \"{name}\"."))
                    .hint("`steel profile list` shows them.")),
            })?,
        }
        list(&Profiles::load()?, out)
    }
}

fn list(saved: &Profiles, out: &Output) -> Result<()> {
    let current = saved.name(None);
    let describe = |(name, profile): (&String, &Profile)| json!({ "name": name, "url": profile.url, "loggedIn": profile.token.is_some(), "current": *name == current });
    let profiles = Value::from_iter(saved.profiles.iter().map(describe));
    let rows =
        output::items(&profiles).map(|profile| ["name", "url", "loggedIn", "current"].map(|name| cell(&profile[name])));
    out.tell(&profiles, output::table(["PROFILE", "SERVER", "LOGGED IN", "CURRENT"], rows))
}
