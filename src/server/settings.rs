//! Every setting, declared once as a flag and an environment variable.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use bytesize::ByteSize;
use clap::builder::BoolishValueParser;
use clap::{ArgAction, Args};
use ipnetwork::IpNetwork;
use url::Url;

use super::values::{addresses, domain, networks, positive_duration, public_url, schedule, secret, size};
use crate::alerts::mail::Mailer;
use crate::app::App;
use crate::domain::alerts::alert::AlertPolicy;
use crate::domain::deliveries::retry::RetryPolicy;
use crate::domain::duration;
use crate::domain::endpoints::address::AddressPolicy;
use crate::domain::installation::site::Site;
use crate::domain::time::MINUTE;
use crate::net::client::Network;
use crate::net::guard::{self, Guard};
use crate::net::resolver::Proxy;
use crate::net::tls;
use crate::store;
use crate::store::files::folder::Folder;
use crate::upkeep::Upkeep;
use crate::upkeep::backups::Plan;

/// What every command that opens the database needs.
#[derive(Args, Clone)]
pub struct Storage {
    /// The folder that holds steel.db and master.key
    #[arg(long, env = "STEEL_DATA_DIR", value_name = "DIR", default_value = "./steel-data")]
    pub data_dir: PathBuf,

    /// The master key's file [default: master.key in the data folder]
    #[arg(long, env = "STEEL_MASTER_KEY_FILE", value_name = "FILE")]
    pub master_key_file: Option<PathBuf>,

    /// With less free space than this, publishing is refused; people are warned at three times as much
    #[arg(long, env = "STEEL_MIN_FREE_DISK", value_name = "SIZE", default_value = "256MB", value_parser = size)]
    pub min_free_disk: ByteSize,
}

/// Where the certificate comes from, and where it is served.
#[derive(Args, Clone)]
pub struct Https {
    /// Where to listen for HTTPS, with STEEL_DOMAIN or certificate files
    #[arg(long, env = "STEEL_HTTPS_LISTEN", value_name = "[HOST]:PORT", default_value = ":443")]
    pub https_listen: String,

    /// Where to redirect to HTTPS from, and to answer ACME's challenges
    #[arg(long, env = "STEEL_HTTP_LISTEN", value_name = "[HOST]:PORT", default_value = ":80")]
    pub http_listen: String,

    /// The authority that certificates are ordered from
    #[arg(
        long,
        env = "STEEL_ACME_DIRECTORY",
        value_name = "URL",
        default_value = "https://acme-v02.api.letsencrypt.org/directory"
    )]
    pub acme_directory: Url,

    /// A PEM certificate chain to serve, in place of ACME
    #[arg(long, env = "STEEL_TLS_CERT_FILE", value_name = "FILE", requires = "tls_key_file")]
    tls_cert_file: Option<PathBuf>,

    /// Its PEM key
    #[arg(long, env = "STEEL_TLS_KEY_FILE", value_name = "FILE", requires = "tls_cert_file")]
    tls_key_file: Option<PathBuf>,
}

/// What every command that prints a link needs.
#[derive(Args, Clone)]
pub struct Address {
    /// Where to listen for HTTP
    #[arg(long, env = "STEEL_LISTEN", value_name = "HOST:PORT", default_value = "127.0.0.1:8080")]
    pub listen: String,

    /// The address that people open, which may have a path [default: from STEEL_DOMAIN or STEEL_LISTEN]
    #[arg(long, env = "STEEL_PUBLIC_URL", value_name = "URL", value_parser = public_url)]
    pub public_url: Option<Url>,

    /// Serve HTTPS under this name, with a certificate that renews itself
    #[arg(long, env = "STEEL_DOMAIN", value_name = "NAME", value_parser = domain)]
    pub domain: Option<String>,
}

#[derive(Args, Clone)]
pub struct Settings {
    #[command(flatten)]
    pub storage: Storage,

    #[command(flatten)]
    pub address: Address,

    #[command(flatten)]
    pub https: Https,

    /// The reverse proxies whose X-Forwarded-For is believed
    #[arg(long, env = "STEEL_TRUSTED_PROXIES", value_name = "CIDR,...", value_parser = networks)]
    pub trusted_proxies: Option<List<IpNetwork>>,

    /// Networks that endpoints may be in although they are not public, such as 192.168.0.0/24
    #[arg(long, env = "STEEL_ALLOW_NETWORKS", value_name = "CIDR,...", value_parser = networks)]
    pub allow_networks: Option<List<IpNetwork>>,

    /// Allow http:// endpoints, in those networks only
    #[arg(long, env = "STEEL_ALLOW_HTTP", value_name = "BOOL")]
    #[arg(action = ArgAction::Set, value_parser = BoolishValueParser::new())]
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
    #[arg(long, env = "STEEL_EGRESS_IPS", value_name = "IP,...", value_parser = addresses)]
    pub egress_ips: Option<List<String>>,

    /// The waits between attempts; units are ms, s, m, h and d
    #[arg(long, env = "STEEL_RETRY_SCHEDULE", value_name = "WAIT,...", default_value = "1m,2m,4m,8m,16m")]
    #[arg(value_parser = schedule)]
    pub retry_schedule: List<Duration>,

    /// How long an endpoint fails before running out of attempts disables it
    #[arg(long, env = "STEEL_DISABLE_AFTER", value_name = "DURATION", default_value = "72h")]
    #[arg(value_parser = duration::parse)]
    pub disable_after: Duration,

    /// The first wait between probes of an endpoint that is down
    #[arg(long, env = "STEEL_PROBE_INTERVAL", value_name = "DURATION", default_value = "5m")]
    #[arg(value_parser = positive_duration)]
    pub probe_interval: Duration,

    /// How long an endpoint fails before people are told
    #[arg(long, env = "STEEL_ALERT_AFTER", value_name = "DURATION", default_value = "15m")]
    #[arg(value_parser = positive_duration)]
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

    /// How long events and their deliveries are kept
    #[arg(long, env = "STEEL_RETENTION", value_name = "DURATION", default_value = "30d")]
    #[arg(value_parser = positive_duration)]
    pub retention: Duration,

    /// How often a backup is taken into the data folder
    #[arg(long, env = "STEEL_BACKUP_INTERVAL", value_name = "DURATION", default_value = "24h")]
    #[arg(value_parser = positive_duration)]
    pub backup_interval: Duration,

    /// How many of those are kept; 0 takes none
    #[arg(long, env = "STEEL_BACKUP_KEEP", value_name = "N", default_value = "3")]
    pub backup_keep: usize,

    /// A shell command that copies each of them away; the file is $1
    #[arg(long, env = "STEEL_BACKUP_COMMAND", value_name = "COMMAND", hide_env_values = true)]
    pub backup_command: Option<String>,

    /// The bearer token for /metrics, which is off without one
    #[arg(long, env = "STEEL_METRICS_TOKEN", value_name = "TOKEN", hide_env_values = true)]
    pub metrics_token: Option<String>,

    /// A file that holds STEEL_METRICS_TOKEN
    #[arg(long, env = "STEEL_METRICS_TOKEN_FILE", value_name = "FILE", conflicts_with = "metrics_token")]
    pub metrics_token_file: Option<PathBuf>,

    /// text or json
    #[arg(long, env = "STEEL_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    #[arg(value_parser = ["text", "json"], ignore_case = true, hide_possible_values = true)]
    pub log_format: String,
}

/// A comma-separated value. The alias keeps clap from taking it for a repeated flag.
type List<T> = Vec<T>;

impl Storage {
    pub fn folder(&self) -> Folder {
        Folder::at(&self.data_dir, self.master_key_file.as_deref())
    }

    /// The operations, for a command that sends nothing and so can run beside the server.
    pub fn app(&self) -> anyhow::Result<App> {
        let guard = Guard::new(AddressPolicy::default(), guard::system_lookup());
        Ok(App::new(&store::open(&self.folder(), None)?, self.folder(), self.min_free_disk.0, guard, None))
    }
}

impl Https {
    pub fn files(&self) -> Option<[PathBuf; 2]> {
        Some([self.tls_cert_file.clone()?, self.tls_key_file.clone()?])
    }
}

impl Address {
    pub fn site(&self, listening_on: &str) -> Site {
        let of_domain = || format!("https://{}", self.domain.as_ref()?).parse().ok();
        Site::new(self.public_url.clone().or_else(of_domain), listening_on)
    }
}

impl Settings {
    pub fn site(&self, listening_on: SocketAddr) -> anyhow::Result<Site> {
        let mut site = self.address.site(&listening_on.to_string());
        site.retry_waits = self.retry_schedule.len();
        site.egress_ips = self.egress_ips.clone().unwrap_or_default();
        site.trusted_proxies = self.trusted_proxies.clone().unwrap_or_default();
        site.metrics_token = secret(self.metrics_token.as_deref(), self.metrics_token_file.as_deref())?;
        Ok(site)
    }

    pub fn upkeep(&self, app: Arc<App>) -> Upkeep {
        let command = self.backup_command.clone().filter(|command| !command.trim().is_empty());
        let backups = Plan { interval: self.backup_interval, keep: self.backup_keep, command };
        Upkeep { app, retention: self.retention, backups, disk_tick: (self.alert_after / 3).min(MINUTE * 5) }
    }

    fn guard(&self) -> Guard {
        let policy = AddressPolicy {
            allowed_networks: self.allow_networks.clone().unwrap_or_default(),
            allow_http: self.allow_http,
        };
        Guard::new(policy, guard::system_lookup())
    }

    pub fn network(&self) -> anyhow::Result<Network> {
        let proxy_url = secret(self.egress_proxy.as_deref(), self.egress_proxy_file.as_deref())?;
        let tls = tls::client_config(self.ca_file.as_deref())?;
        let proxy = match proxy_url {
            Some(url) => {
                let advice = "STEEL_EGRESS_PROXY must look like http://user:password@host:3128";
                Some(Proxy::parse(url.expose()).context(advice)?)
            }
            None => None,
        };
        Ok(Network { guard: self.guard(), tls, proxy })
    }

    pub fn retry_policy(&self) -> RetryPolicy {
        RetryPolicy {
            schedule: self.retry_schedule.clone(),
            disable_after: self.disable_after,
            probe_interval: self.probe_interval,
            // Short enough for the verdict to be in before an alert or a probe depends on it.
            recent: self.probe_interval.min(self.alert_after / 3),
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
