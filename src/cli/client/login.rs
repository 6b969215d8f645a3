//! `steel login`, `logout`, `whoami` and `profile`.

use std::io::{self, IsTerminal};
use std::time::Duration;

use clap::{Args, Subcommand};
use console::style;
use serde::Serialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::answer::Answer;
use super::failure::{Failure, Result};
use super::output::{self, Output, cell, inert};
use super::profiles::{Profile, Profiles, variable};
use super::remote::{DEFAULT_URL, Remote, server_url};
use crate::api::handlers::account::{DeviceCodes, DevicePoll, DeviceToken, Me};
use crate::app::Code;
use crate::app::identity::devices::NewRequest;
use crate::cli::host::init::password_from_stdin;
use crate::domain::json;
use crate::domain::secret::Secret;
use crate::runtime::threads::blocking;

#[derive(Args)]
#[command(after_help = "Examples:
  steel login --url https://webhooks.example.com
  steel login --profile staging --url https://staging.example.com --no-browser")]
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
    #[command(after_help = "Example:
  steel profile add staging --url https://staging.example.com
  steel login --profile staging")]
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
    pub async fn run(self, profile_flag: Option<&str>, out: &Output) -> Result<()> {
        let saved = Profiles::load()?;
        let name = saved.name(profile_flag);
        let saved_url = saved.profiles.get(&name).map(|profile| profile.url.clone());
        // A profile that is named with --profile wins over the environment.
        let usual_url = match profile_flag {
            Some(_) => saved_url.or(variable("STEEL_URL")),
            None => variable("STEEL_URL").or(saved_url),
        };
        let remote = Remote::new(self.url.or(usual_url).as_deref().unwrap_or(DEFAULT_URL), None)?;

        let codes = ask_for_codes(&remote).await?;
        let link = cell(&codes.verification_uri_complete);
        out.remark(format_args!(
            "Open this link, and check that it shows the code {}:\n\n  {link}\n",
            style(cell(&codes.user_code)).bold().for_stderr()
        ));
        // The link comes from the server, so only a web address is handed to the system.
        if !self.no_browser && io::stderr().is_terminal() && link.starts_with("http") {
            open::that_detached(&link).ok();
        }

        let answer = wait_for_approval(&remote, codes).await?;
        let DeviceToken { token, workspace, .. } = answer.read()?;
        save(&name, Profile { url: remote.url, token: Some(token.clone()) }, out).await?;

        // The token is saved, and never printed.
        let mut shown: json::Object = answer.read_as()?;
        shown.retain(|_, value| value != token.expose());
        out.tell(&shown, format_args!("Logged in to {}, as the profile \"{}\".", cell(&workspace.name), inert(&name)))
    }
}

async fn ask_for_codes(remote: &Remote) -> Result<DeviceCodes> {
    let asker = NewRequest {
        client_name: Some("steel CLI".to_owned()),
        device_name: Some(gethostname::gethostname().to_string_lossy().into_owned()),
    };
    remote.post(&["auth", "device"], &asker).await?.read()
}

async fn wait_for_approval(remote: &Remote, codes: DeviceCodes) -> Result<Answer<DeviceToken>> {
    let poll = DevicePoll { device_code: codes.device_code };
    let mut interval = Duration::from_secs(codes.interval);
    loop {
        tokio::time::sleep(interval).await;
        match remote.post(&["auth", "device", "token"], &poll).await {
            Err(failure) if failure.api_code() == Some(Code::AuthorizationPending) => {}
            Err(failure) if failure.api_code() == Some(Code::SlowDown) => interval += Duration::from_secs(5),
            answer => return answer,
        }
    }
}

/// Saves a login, and revokes the one that it replaces.
async fn save(name: &str, profile: Profile, out: &Output) -> Result<()> {
    let replaced = Profiles::change(|saved| {
        saved.current.get_or_insert_with(|| name.to_owned());
        Ok(saved.profiles.insert(name.to_owned(), profile))
    })?;
    if let Some(Profile { url, token: Some(token) }) = replaced
        && revoke(&url, token).await.is_err()
    {
        out.remark(format_args!("The token that this one replaces could not be revoked at {url}."));
    }
    Ok(())
}

/// A token that is dead already counts as revoked.
async fn revoke(url: &str, token: Secret) -> Result<()> {
    let remote = Remote::new(url, Some(token))?;
    match remote.delete::<IgnoredAny>(&["auth", "token"]).await {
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
    let answer = remote.get::<Me>(&["me"]).await?;
    out.show(&answer, |me| {
        output::facts([
            ("User", format!("{} <{}>", cell(&me.user.name), cell(&me.user.email))),
            ("Workspace", format!("{} ({})", cell(&me.workspace.name), cell(&me.role))),
            ("Server", remote.url.clone()),
            ("Scopes", cell(&me.scopes)),
            ("Expires", output::time(me.token.expires_at)),
        ])
    })
}

impl ProfileCommand {
    pub async fn run(self, out: &Output) -> Result<()> {
        match self {
            Self::List => {}
            Self::Add { name, url, token_stdin } => add_profile(name, &url, token_stdin).await?,
            Self::Use { name } => use_profile(name)?,
        }
        list_profiles(out)
    }
}

async fn add_profile(name: String, url: &str, reads_token: bool) -> Result<()> {
    let mut token = None;
    if reads_token {
        let typed = blocking(password_from_stdin).await?;
        token = Some(Secret::new(typed.expose().trim()));
    }
    let profile = Profile { url: server_url(url)?, token };
    Profiles::change(|saved| {
        if saved.profiles.get(&name).is_some_and(|known| known.token.is_some()) {
            return Err(Failure::new("PROFILE_EXISTS", format!("The profile \"{name}\" is logged in."))
                .hint("Choose another name, or run `steel logout` with that --profile first."));
        }
        saved.profiles.insert(name, profile);
        Ok(())
    })
}

fn use_profile(name: String) -> Result<()> {
    Profiles::change(|saved| {
        if !saved.profiles.contains_key(&name) {
            return Err(Failure::new("PROFILE_NOT_FOUND", format!("There is no profile \"{name}\"."))
                .hint("`steel profile list` shows them."));
        }
        saved.current = Some(name);
        Ok(())
    })
}

/// What is shown of a profile: never its token.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ProfileView {
    name: String,
    url: String,
    logged_in: bool,
    current: bool,
}

fn list_profiles(out: &Output) -> Result<()> {
    let saved = Profiles::load()?;
    let current_name = saved.name(None);
    let mut views = Vec::new();
    for (name, Profile { url, token }) in saved.profiles {
        let current = name == current_name;
        views.push(ProfileView { name, url, logged_in: token.is_some(), current });
    }
    let rows = views.iter().map(|view| [cell(&view.name), cell(&view.url), cell(&view.logged_in), cell(&view.current)]);
    out.tell(&views, output::table(["PROFILE", "SERVER", "LOGGED IN", "CURRENT"], rows))
}
