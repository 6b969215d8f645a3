//! Every setting, declared once as a flag and an environment variable.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use clap::builder::BoolishValueParser;
use clap::{ArgAction, Args};
use ipnetwork::IpNetwork;
use url::Url;

use crate::alerts::mail::Mailer;
use crate::app::App;
use crate::delivery::client::Network;
use crate::delivery::guard::{self, Guard, Proxy};
use crate::delivery::tls;
use crate::domain::address::AddressPolicy;
use crate::domain::alert::AlertPolicy;
use crate::domain::retry::RetryPolicy;
use crate::domain::secret::Secret;
use crate::domain::time::DAY;
use crate::store::folder::Folder;
use crate::store::{self, OpenError};

/// What every command that opens the database needs.
#[derive(Args, Clone)]
pub struct Storage {
    /// The folder that holds steel.db and master.key
    #[arg(long, env = "STEEL_DATA_DIR", value_name = "DIR", default_value = "./steel-data")]
    pub data_dir: PathBuf,

    /// The master key's file [default: master.key in the data folder]
    #[arg(long, env = "STEEL_MASTER_KEY_FILE", value_name = "FILE")]
    pub master_key_file: Option<PathBuf>,
}

/// What every command that prints a link needs.
#[derive(Args, Clone)]
pub struct Address {
    /// Where to listen for HTTP
    #[arg(long, env = "STEEL_LISTEN", value_name = "HOST:PORT", default_value = "127.0.0.1:8080")]
    pub listen: String,

    /// The address that people open, which may have a path [default: from STEEL_LISTEN]
    #[arg(long, env = "STEEL_PUBLIC_URL", value_name = "URL", value_parser = public_url)]
    pub public_url: Option<Url>,
}

#[derive(Args, Clone)]
pub struct Settings {
    #[command(flatten)]
    pub storage: Storage,

    #[command(flatten)]
    pub address: Address,

    /// Networks that endpoints may be in although they are not public, such as 192.168.0.0/24
    #[arg(long, env = "STEEL_ALLOW_NETWORKS", value_name = "CIDR,...", value_parser = |text: &str| list(text, network))]
    pub allow_networks: Option<List<IpNetwork>>,

    /// Allow http:// endpoints, in those networks only
    #[arg(long, env = "STEEL_ALLOW_HTTP", value_name = "BOOL", action = ArgAction::Set, value_parser = BoolishValueParser::new())]
    #[arg(num_args = 0..=1, default_value = "false", default_missing_value = "true", hide_possible_values = true)]
    pub allow_http: bool,

    /// A PEM file of certificate authorities to trust besides the system's
    #[arg(long, env = "STEEL_CA_FILE", value_name = "FILE")]
    pub ca_file: Option<PathBuf>,

    /// An http:// proxy for everything that is sent; HTTPS_PROXY and its kin are ignored
    #[arg(long, env = "STEEL_EGRESS_PROXY", value_name = "URL", hide_env_values = true)]
    pub egress_proxy: Option<String>,
    /// A file that holds STEEL_EGRESS_PROXY
    #[arg(long, env = "STEEL_EGRESS_PROXY_FILE", value_name = "FILE", conflicts_with = "egress_proxy")]
    pub egress_proxy_file: Option<PathBuf>,
    /// The addresses that deliveries come from, which the guide shows to receivers
    #[arg(long, env = "STEEL_EGRESS_IPS", value_name = "IP,...", value_parser = |text: &str| list(text, |item| network(item).map(|_| item.to_owned())))]
    pub egress_ips: Option<List<String>>,
    /// The waits between attempts; units are ms, s, m, h and d
    #[arg(long, env = "STEEL_RETRY_SCHEDULE", value_name = "WAIT,...", default_value = "1m,2m,4m,8m,16m", value_parser = schedule)]
    pub retry_schedule: List<Duration>,

    /// How long an endpoint fails before running out of attempts disables it
    #[arg(long, env = "STEEL_DISABLE_AFTER", value_name = "DURATION", default_value = "72h", value_parser = duration)]
    pub disable_after: Duration,
    /// The first wait between probes of an endpoint that is down
    #[arg(long, env = "STEEL_PROBE_INTERVAL", value_name = "DURATION", default_value = "5m", value_parser = positive_duration)]
    pub probe_interval: Duration,
    /// How long an endpoint fails before people are told
    #[arg(long, env = "STEEL_ALERT_AFTER", value_name = "DURATION", default_value = "15m", value_parser = positive_duration)]
    pub alert_after: Duration,
    /// The mail server: smtp://user:password@host:587 (STARTTLS), smtps://…, or smtp://host:25?tls=none
    #[arg(long, env = "STEEL_SMTP_URL", value_name = "URL", hide_env_values = true)]
    pub smtp_url: Option<String>,
    /// A file that holds STEEL_SMTP_URL
    #[arg(long, env = "STEEL_SMTP_URL_FILE", value_name = "FILE", conflicts_with = "smtp_url")]
    pub smtp_url_file: Option<PathBuf>,
    /// The sender of mail, such as "Steel <steel@example.com>"
    #[arg(long, env = "STEEL_MAIL_FROM", value_name = "ADDRESS")]
    pub mail_from: Option<String>,
}

/// A comma-separated value. The alias keeps clap from taking it for a repeated flag.
type List<T> = Vec<T>;

impl Storage {
    pub fn folder(&self) -> Result<Folder, OpenError> {
        Folder::prepare(&self.data_dir, self.master_key_file.as_deref())
    }

    /// The operations, for a command that sends nothing and so can run beside the server.
    pub fn app(&self) -> Result<App, OpenError> {
        let opened = store::open(&self.folder()?)?;
        Ok(App::new(opened.store, opened.keyring, Guard::new(AddressPolicy::default(), guard::system_lookup()), None))
    }
}

impl Settings {
    fn guard(&self) -> Guard {
        let policy = AddressPolicy {
            allowed_networks: self.allow_networks.clone().unwrap_or_default(),
            allow_http: self.allow_http,
        };
        Guard::new(policy, guard::system_lookup())
    }

    pub fn network(&self) -> anyhow::Result<Network> {
        let proxy = secret(self.egress_proxy.as_deref(), self.egress_proxy_file.as_deref())?;
        let proxy = proxy.map(|url| {
            Proxy::parse(url.expose()).context("STEEL_EGRESS_PROXY must look like http://user:password@host:3128")
        });
        Ok(Network {
            guard: self.guard(),
            tls: tls::client_config(self.ca_file.as_deref())?,
            proxy: proxy.transpose()?,
        })
    }

    pub fn retry_policy(&self) -> RetryPolicy {
        RetryPolicy {
            schedule: self.retry_schedule.clone(),
            disable_after: self.disable_after,
            probe_interval: self.probe_interval,
        }
    }

    pub fn alert_policy(&self) -> AlertPolicy {
        AlertPolicy { after: self.alert_after, disable_after: self.disable_after }
    }

    pub fn mailer(&self) -> anyhow::Result<Option<Mailer>> {
        let url = secret(self.smtp_url.as_deref(), self.smtp_url_file.as_deref())?;
        url.map(|url| Mailer::new(&url, self.mail_from.as_deref(), self.ca_file.as_deref())).transpose()
    }
}

/// A setting that is a secret, or the content of its `_FILE` twin. Blank means unset.
fn secret(value: Option<&str>, file: Option<&Path>) -> anyhow::Result<Option<Secret>> {
    let read =
        file.map(|path| std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))).transpose()?;
    let read = read.as_deref().map(|bytes| encoding_rs::UTF_8.decode(bytes).0);
    Ok(value.or(read.as_deref()).map(str::trim).filter(|text| !text.is_empty()).map(Secret::new))
}

fn positive_duration(text: &str) -> Result<Duration, String> {
    Some(duration(text)?).filter(|duration| !duration.is_zero()).ok_or_else(|| "it cannot be zero".to_owned())
}

fn list<T>(text: &str, item: fn(&str) -> Result<T, String>) -> Result<List<T>, String> {
    text.split(',').map(str::trim).filter(|text| !text.is_empty()).map(item).collect()
}

fn public_url(text: &str) -> Result<Url, String> {
    let is_plain =
        |url: &Url| matches!(url.scheme(), "http" | "https") && url.query().is_none() && url.fragment().is_none();
    Url::parse(text)
        .ok()
        .filter(is_plain)
        .ok_or_else(|| format!("{text} is not an address like https://webhooks.example.com"))
}

fn network(text: &str) -> Result<IpNetwork, String> {
    text.parse().map_err(|_| format!("{text} is not a network like 192.168.0.0/24"))
}

/// An empty one would silently turn retries off.
fn schedule(text: &str) -> Result<List<Duration>, String> {
    Some(list(text, duration)?)
        .filter(|waits| !waits.is_empty())
        .ok_or_else(|| "give at least one wait, like 1m".to_owned())
}

pub fn duration(text: &str) -> Result<Duration, String> {
    // In lower case, since the parser would read `1M` as a month.
    let parsed =
        humantime::parse_duration(&text.trim().to_lowercase()).ok().filter(|duration| *duration <= DAY * 36_500);
    parsed.ok_or_else(|| format!("{text} is not a duration like 500ms, 30s, 5m, 72h or 30d"))
}
