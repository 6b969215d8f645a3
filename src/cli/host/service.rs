//! `steel service install`. It is one shell script, so that what `--print` shows is exactly what runs.

use std::process::Command;

use anyhow::ensure;
use clap::Subcommand;

use super::env_file;
use crate::cli::print;
use crate::server::values::domain;

#[derive(Subcommand)]
pub enum Service {
    /// Create the user, the settings file and the unit, and start the service. Run it again to upgrade
    #[command(after_help = "Example:\n  sudo ./steel service install --domain webhooks.example.com")]
    Install {
        /// Serve HTTPS under this name, which must already point at this machine
        #[arg(long, env = "STEEL_DOMAIN", value_parser = domain)]
        domain: Option<String>,
        /// Print the steps instead, as a shell script
        #[arg(long)]
        print: bool,
    },
}

impl Service {
    pub fn run(self) -> anyhow::Result<()> {
        let Self::Install { domain, print } = self;
        let script = script(&std::env::current_exe()?.to_string_lossy(), domain.as_deref());
        if print {
            print::line(script.trim_end())?;
            return Ok(());
        }
        let status = Command::new("sh").args(["-c", &script]).status()?;
        ensure!(status.success(), "the service was not installed; --print shows the steps");
        Ok(())
    }
}

/// Without a domain, the setup link opens only through a tunnel.
const TUNNEL_ADVICE: &str = concat!(
    r#"  echo "It listens on this machine only, so first run this on yours: "#,
    r#"ssh -L 8080:127.0.0.1:8080 ${SUDO_USER:-root}@$(uname -n)""#,
);

fn script(binary: &str, domain: Option<&str>) -> String {
    let binary = binary.replace('\'', r"'\''");
    let settings = env_file::PATH;
    let unit = include_str!("steel.service");
    let end_last_line = format!(r#"[ -z "$(tail -c1 {settings})" ] || echo >>{settings}"#);
    let set_domain = match domain {
        Some(domain) => {
            format!("sed -i '/^STEEL_DOMAIN=/d' {settings}\n{end_last_line}\necho STEEL_DOMAIN={domain} >>{settings}\n")
        }
        None => String::new(),
    };
    let tunnel = if domain.is_some() { "" } else { TUNNEL_ADVICE };
    format!(
        r#"#!/bin/sh
set -eu
[ "$(id -u)" = 0 ] || {{ echo "Run this with sudo." >&2; exit 1; }}
[ -d /run/systemd/system ] || {{ echo "This machine does not run systemd." >&2; exit 1; }}

id steel >/dev/null 2>&1 || useradd --system --user-group --home-dir /var/lib/steel --shell /usr/sbin/nologin steel
[ '{binary}' -ef /usr/local/bin/steel ] || install -m 755 '{binary}' /usr/local/bin/steel
install -d -m 755 /etc/steel
[ -e {settings} ] || install -m 640 -g steel /dev/stdin {settings} <<'SETTINGS'
# Settings of Steel Webhooks; `steel serve --help` lists them. Put a value that has a space in single quotes.
# After a change: sudo systemctl restart steel
STEEL_DATA_DIR=/var/lib/steel
SETTINGS
{set_domain}cat >/etc/systemd/system/steel.service <<'UNIT'
{unit}UNIT

systemctl daemon-reload
systemctl enable --quiet steel
systemctl restart steel
echo "Steel Webhooks is running. Its settings are in {settings}, and its log in: journalctl -u steel"
if link=$(/usr/local/bin/steel admin setup-link 2>/dev/null); then
  echo "To create the owner's account, open this link within 24 hours: $link"
{tunnel}
fi
"#
    )
}
