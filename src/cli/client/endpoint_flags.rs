//! The flags of `steel webhooks endpoints create` and `update`, as the API's fields.

use clap::builder::ValueParser;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use heck::ToKebabCase;
use serde_json::{Number, Value, json};

use super::failure::{Failure, Result};
use super::input::text_argument;
use crate::domain::endpoints::credentials;
use crate::domain::endpoints::options::{ClientCertificate, EndpointFields, OAuth2Fields, OptionName, Section, Shape};
use crate::domain::secret::Secret;
use crate::domain::{duration, text};

const AUTHENTICATION: &str = "Authentication (any secret can be @FILE)";

#[derive(Args)]
pub struct Fields {
    #[arg(long)]
    url: Option<String>,
    /// Types, prefix.* or *
    #[arg(long, value_name = "TYPE,...")]
    events: Option<Vec<String>>,
    #[arg(long)]
    description: Option<String>,
    /// Switch it off
    #[arg(long)]
    inactive: bool,
    /// Switch it on
    #[arg(long, conflicts_with = "inactive")]
    active: bool,
    /// With --active, also send what it missed
    #[arg(long, requires = "active")]
    send_missed: bool,
    /// Options to take away, by their names in the API, such as rateLimit,headers
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    unset: Vec<String>,

    /// On creation, a signing secret that the receiver already has
    #[arg(long, help_heading = AUTHENTICATION)]
    secret: Option<String>,
    /// Repeat it for each one; together they replace the stored ones
    #[arg(short = 'H', long, value_name = "NAME: VALUE", help_heading = AUTHENTICATION)]
    header: Vec<String>,
    #[arg(long, value_name = "URL", requires = "oauth2_client_id", help_heading = AUTHENTICATION)]
    oauth2_token_url: Option<String>,
    #[arg(long, value_name = "ID", requires = "oauth2_token_url", help_heading = AUTHENTICATION)]
    oauth2_client_id: Option<String>,
    #[arg(long, value_name = "SECRET", requires = "oauth2_token_url", help_heading = AUTHENTICATION)]
    oauth2_client_secret: Option<String>,
    #[arg(long, value_name = "SCOPE", requires = "oauth2_token_url", help_heading = AUTHENTICATION)]
    oauth2_scope: Option<String>,
    /// A PEM file
    #[arg(long, value_name = "FILE", requires = "client_key", help_heading = AUTHENTICATION)]
    client_certificate: Option<String>,
    /// A PEM file
    #[arg(long, value_name = "FILE", requires = "client_certificate", help_heading = AUTHENTICATION)]
    client_key: Option<String>,

    #[command(flatten)]
    options: OptionFlags<false>,
}

/// The options that a preview takes.
pub type Body = OptionFlags<true>;

impl Fields {
    pub fn json(&self) -> Result<Value> {
        let events = self.events.as_ref().map(|lists| lists.iter().flat_map(|list| text::words(list)));
        let mut fields = EndpointFields {
            url: self.url.clone(),
            events: events.map(|patterns| patterns.map(str::to_owned).collect()),
            description: self.description.clone().map(Some),
            active: (self.active || self.inactive).then_some(self.active),
            send_missed: self.send_missed.then_some(true),
            secret: read_secret(self.secret.as_deref())?,
            oauth2: self.oauth2()?.map(Some),
            client_certificate: self.certificate()?.map(Some),
            ..self.options.fields()?
        };
        let lines: Vec<_> = self.header.iter().map(|header| text_argument(header)).collect::<Result<_>>()?;
        let headers = credentials::split_header_lines(lines.iter().flat_map(|text| text.lines()))
            .map_err(|_| Failure::usage("Write a header as 'Name: value'."))?;
        if !headers.is_empty() {
            fields.headers = Some(Some(headers));
        }

        // The server judges these names, since it may know options that this program does not.
        let mut body = json!(fields);
        for name in &self.unset {
            body[name.trim()] = Value::Null;
        }
        Ok(body)
    }

    fn oauth2(&self) -> Result<Option<OAuth2Fields>> {
        let Some(token_url) = self.oauth2_token_url.clone() else { return Ok(None) };
        Ok(Some(OAuth2Fields {
            token_url,
            client_id: self.oauth2_client_id.clone().unwrap_or_default(),
            client_secret: read_secret(self.oauth2_client_secret.as_deref())?,
            scope: self.oauth2_scope.clone(),
        }))
    }

    fn certificate(&self) -> Result<Option<ClientCertificate>> {
        let (Some(certificate), Some(key)) = (&self.client_certificate, &self.client_key) else { return Ok(None) };
        let read = |path: &str| text_argument(&format!("@{}", path.trim_start_matches('@')));
        Ok(Some(ClientCertificate { certificate_pem: read(certificate)?, key_pem: Secret::new(read(key)?) }))
    }
}

fn read_secret(argument: Option<&str>) -> Result<Option<Secret>> {
    argument.map(|argument| text_argument(argument).map(Secret::new)).transpose()
}

/// A flag for each entry in the table of options. It holds those that were given, each with its value.
pub struct OptionFlags<const ONLY_BODY: bool>(Vec<(OptionName, Value)>);

impl<const ONLY_BODY: bool> OptionFlags<ONLY_BODY> {
    fn offered() -> impl Iterator<Item = OptionName> {
        OptionName::ALL.iter().copied().filter(|option| !ONLY_BODY || option.section() == Section::Body)
    }

    pub fn fields(&self) -> Result<EndpointFields> {
        let mut fields = EndpointFields::default();
        for (option, value) in &self.0 {
            let value = match (option.shape(), value) {
                (Shape::Source, Value::String(argument)) => text_argument(argument)?.into(),
                _ => value.clone(),
            };
            let refusal = |error| Failure::usage(format!("--{}: {error}.", option.name().to_kebab_case()));
            fields.set(*option, value).map_err(refusal)?;
        }
        Ok(fields)
    }
}

impl<const ONLY_BODY: bool> Args for OptionFlags<ONLY_BODY> {
    fn augment_args(command: Command) -> Command {
        command.args(Self::offered().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const ONLY_BODY: bool> FromArgMatches for OptionFlags<ONLY_BODY> {
    fn from_arg_matches(matches: &ArgMatches) -> clap::error::Result<Self> {
        let mut given = Vec::new();
        for option in Self::offered() {
            let Some(mut values) = matches.get_many::<Value>(option.name()) else { continue };
            let value = match option.shape() {
                Shape::Waits => values.cloned().collect(),
                _ => values.next().cloned().unwrap_or_default(),
            };
            given.push((option, value));
        }
        Ok(Self(given))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> clap::error::Result<()> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

fn flag(option: OptionName) -> Arg {
    let heading = match option.section() {
        Section::Authentication => AUTHENTICATION,
        Section::Pacing => "Pacing and retries",
        Section::Body => "Filter and body",
    };
    let help = option.help();
    let flag = Arg::new(option.name()).long(option.name().to_kebab_case()).help_heading(heading).help(help);
    match option.shape() {
        Shape::Switch { default } => {
            let flag = flag.value_name("BOOL").value_parser(parser_of::<bool>());
            // `--ordered` alone says enough, and `--auto-recover` alone would change nothing.
            if default { flag } else { flag.num_args(0..=1).default_missing_value("true") }
        }
        Shape::Whole => flag.value_name("N").value_parser(parser_of::<u32>()),
        Shape::Rate => flag.value_name("N").value_parser(parser_of::<Number>()),
        Shape::Waits => flag
            .value_name("WAIT,...")
            .value_delimiter(',')
            .action(clap::ArgAction::Append)
            .value_parser(seconds)
            .help(format!("{help} or like 10s,5m,1h")),
        Shape::Choice(names) => {
            flag.value_name("NAME").value_parser(parser_of::<String>()).help(format!("{help}: {}", names.join(", ")))
        }
        Shape::Source => flag.value_name("TEXT").value_parser(parser_of::<String>()).help(format!("{help}, or @FILE")),
    }
}

/// Reads an argument as a `T`, and gives it as JSON.
fn parser_of<T>() -> ValueParser
where
    T: std::str::FromStr<Err: std::error::Error + Send + Sync + 'static> + Into<Value> + 'static,
{
    ValueParser::new(|text: &str| text.parse::<T>().map(T::into))
}

fn seconds(text: &str) -> std::result::Result<Value, String> {
    if let Ok(seconds) = text.trim().parse::<u64>() {
        return Ok(seconds.into());
    }
    Ok(duration::parse(text)?.as_secs().into())
}
