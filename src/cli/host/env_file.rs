//! The service's settings file, which every server command reads. The environment and flags win over it.
//!
//! Values are literal. The usual readers of such files expand `$`, which cuts passwords and shell commands short.

use std::io;

use anyhow::{Context, bail};
use clap::{Args, Command};
use itertools::Itertools;
use regex::Regex;

use crate::runtime::text_file;
use crate::server::settings::Settings;

pub const PATH: &str = "/etc/steel/steel.env";

/// One line, or several if a quoted value spans them: an assignment, a comment, both or neither.
const ENTRY: &str = r#"(?x) \A [\t\ ]*
    (?: (?: export [\t\ ]+ )? (?<name> [A-Za-z_] [A-Za-z0-9_.]* ) [\t\ ]* =
        (?: [\t\ ]* ' (?<single> [^']* ) '
          | [\t\ ]* " (?<double> (?: [^"\\] | \\ [\s\S] )* ) "
          | (?<bare> [^\s'"] \S* | [\t\ ]+ [^\s'"\#] \S* )
        )?
    )?
    [\t\ ]* (?: \# .* )? (?: \n | \z )"#;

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
    let assignments = parse(&text, path)?;
    let names = assignments.iter().map(|(name, _)| name.as_str());
    if let Some(name) = names.clone().find(|name| is_misspelt(name)) {
        bail!("{path} sets {name}, which is no setting; `steel serve --help` lists them");
    }
    if let Some(name) = names.duplicates().next() {
        bail!("{path} sets {name} twice; remove one");
    }
    for (name, value) in &assignments {
        set_unless_present(name, value)?;
    }
    Ok(())
}

/// Names without our prefix may be for `STEEL_BACKUP_COMMAND`.
fn is_misspelt(name: &str) -> bool {
    let settings = Settings::augment_args(Command::default());
    let is_setting = settings.get_arguments().any(|setting| setting.get_env() == Some(name.as_ref()));
    name.to_uppercase().starts_with("STEEL_") && !is_setting
}

/// Each name with its value.
fn parse(text: &str, path: &str) -> anyhow::Result<Vec<(String, String)>> {
    let entry = Regex::new(ENTRY)?;
    let escaped = Regex::new(r#"\\(["$\\])"#)?;
    let mut assignments = Vec::new();
    let mut offset = 0;
    while offset < text.len() {
        let found = entry.captures(&text[offset..]).filter(|found| !found[0].contains('\0'));
        let Some(found) = found else {
            // Its value may be a password, so it is not repeated.
            let line = text[..offset].matches('\n').count() + 1;
            bail!("line {line} of {path} is not NAME=value; put a value that has spaces in single quotes");
        };
        offset += found[0].len();
        let Some(name) = found.name("name") else { continue };
        let value = if let Some(single) = found.name("single") {
            single.as_str().to_owned()
        } else if let Some(double) = found.name("double") {
            escaped.replace_all(double.as_str(), "$1").into_owned()
        } else if let Some(bare) = found.name("bare") {
            bare.as_str().trim_start().to_owned()
        } else {
            String::new()
        };
        assignments.push((name.as_str().to_owned(), value));
    }
    Ok(assignments)
}

/// Through dotenvy, since setting a variable ourselves would take unsafe code. It expands nothing in single quotes.
fn set_unless_present(name: &str, value: &str) -> anyhow::Result<()> {
    let escaped = value.replace('\'', r#"'"'"'"#).replace('\\', r"'\\'");
    let line = format!("{name}='{escaped}'");
    dotenvy::from_read(line.as_bytes()).ok().with_context(|| format!("cannot set {name}"))
}
