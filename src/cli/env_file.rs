//! The service's settings file, which every server command reads. The environment and flags win over it.

use std::io;

use anyhow::{Context, bail};
use clap::{Args, Command};
use itertools::Itertools;

use crate::server::settings::Settings;
use crate::text_file;

pub const PATH: &str = "/etc/steel/steel.env";

/// Other names may be for `STEEL_BACKUP_COMMAND`.
fn first_misspelt(names: &[String]) -> Option<&String> {
    let settings = Settings::augment_args(Command::default());
    let is_setting = |name: &str| settings.get_arguments().any(|setting| setting.get_env() == Some(name.as_ref()));
    names.iter().find(|name| name.to_uppercase().starts_with("STEEL_") && !is_setting(name))
}

/// Call it before any thread starts.
pub fn load() -> anyhow::Result<()> {
    let chosen = std::env::var("STEEL_ENV_FILE").ok();
    let path = chosen.as_deref().unwrap_or(PATH);
    let text = match text_file::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && chosen.is_none() => return Ok(()),
        read => read.with_context(|| {
            format!("cannot read {path}; run this with sudo, or set STEEL_ENV_FILE=/dev/null to do without it")
        })?,
    };
    let names: Vec<_> = dotenvy::from_read_iter(text.as_bytes()).map_while(Result::ok).map(|(name, _)| name).collect();
    if let Some(name) = first_misspelt(&names) {
        bail!("{path} sets {name}, which is no setting; `steel serve --help` lists them");
    }
    if let Some(name) = names.iter().duplicates().next() {
        bail!("{path} sets {name} twice; remove one");
    }
    match dotenvy::from_read(text.as_bytes()) {
        // Its value may be a password, so it is not repeated.
        Err(dotenvy::Error::LineParse(part, _)) => {
            let line =
                text.lines().position(|line| line.contains(part.lines().next().unwrap_or_default())).unwrap_or(0) + 1;
            bail!("line {line} of {path} is not NAME=value; put a value that has spaces in single quotes")
        }
        loaded => Ok(loaded?),
    }
}
