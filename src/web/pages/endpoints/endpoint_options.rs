//! The fields under Avançado: an endpoint's options as form values, and back.

use itertools::Itertools;
use serde_json::Value;

use super::{header_rows, option_fields};
use crate::domain::Change;
use crate::domain::endpoints::chat::ChatService;
use crate::domain::endpoints::options::{
    ClientCertificate, EndpointFields, OAuth2Fields, OptionName, Options, Section, Shape,
};
use crate::domain::endpoints::template::compile::{self, Kind};
use crate::domain::endpoints::url_secrets;
use crate::domain::problem::{At, Problem};
use crate::domain::secret::Secret;
use crate::domain::text;
use crate::web::pages::prelude::*;

/// An empty list of waits must not look like none.
const NO_WAITS: &str = "0";

pub fn values(ui: &Ui, options: &Options) -> Params {
    let mut values = Params::default();
    for &option in OptionName::ALL {
        let text = to_text(&option.shape(), &options.get(option));
        values = values.with(option_fields::field(ui, option).name, text);
    }
    // A chat's own template would stay in the field when she chose another chat.
    if options.template == options.preset.map(ChatService::preset) {
        values = values.without(OptionName::Template.name());
    }
    if let Some(client) = &options.oauth2 {
        // It is masked only if its key was lost, and then it has to be typed again.
        if !url_secrets::is_masked(&client.token_url) {
            values = values.with("oauth2.tokenUrl", &client.token_url);
        }
        values = values
            .with("oauth2.clientId", &client.client_id)
            .with("oauth2.scope", client.scope.clone().unwrap_or_default());
    }
    values
}

/// Only what she changed. A blank credential keeps the stored one, unless its box for removing is ticked.
pub fn read(ui: &Ui, edit: &Edit) -> Result<EndpointFields> {
    let form = &edit.values;
    let mut fields = read_options(ui, edit, OptionName::ALL.iter().copied())?;
    fields.header_changes = header_rows::changes(form)?;
    fields.client_certificate = given_or_removed(read_certificate(form), form.get("removeCertificate"));
    if edit.has_changed_any(&["url", "oauth2.tokenUrl", "oauth2.clientId", "oauth2.clientSecret", "oauth2.scope"]) {
        fields.oauth2 = Some(read_oauth2(form));
    }
    // A URL that leaves a chat would stop being secret, with its box still ticked.
    if edit.has_changed("url") {
        fields.url_is_secret = Some(Some(form.get(OptionName::UrlIsSecret.name()).is_some()));
    }
    Ok(fields)
}

pub fn read_section(ui: &Ui, edit: &Edit, section: Section) -> Result<EndpointFields> {
    read_options(ui, edit, OptionName::ALL.iter().copied().filter(|option| option.section() == section))
}

fn read_options(ui: &Ui, edit: &Edit, options: impl Iterator<Item = OptionName>) -> Result<EndpointFields> {
    let mut fields = EndpointFields::default();
    for option in options {
        let name = option_fields::field(ui, option).name;
        if !edit.has_changed(name) {
            continue;
        }
        check_decimals(option, edit.values.raw(name)).at(name)?;
        let value = from_text(&option.shape(), edit.values.get(name)).at(name)?;
        fields.set(option, value).map_err(|_| Problem::new("invalid_type", msg!("invalid-value"))).at(name)?;
    }
    Ok(fields)
}

fn check_decimals(option: OptionName, source: &str) -> std::result::Result<(), Problem> {
    let kind = match option {
        OptionName::Filter => Kind::Filter,
        OptionName::Template => Kind::Template,
        _ => return Ok(()),
    };
    match compile::decimals(source, kind).find(|number| is_ambiguous(number)) {
        Some(number) => Err(Problem::new("ambiguous_number", msg!("ambiguous-number-in-text", number = number))),
        None => Ok(()),
    }
}

fn to_text(shape: &Shape, value: &Value) -> String {
    match (shape, value) {
        (_, Value::Null) => String::new(),
        (Shape::Switch { default }, _) => if value == default { "" } else { "true" }.to_owned(),
        (_, Value::String(text)) => text.clone(),
        (_, Value::Array(waits)) if waits.is_empty() => NO_WAITS.to_owned(),
        (_, Value::Array(waits)) => waits.iter().join(", "),
        // One more zero makes it plain that these are decimals.
        (Shape::Rate, _) if is_ambiguous(&value.to_string()) => format!("{value}0"),
        _ => value.to_string(),
    }
}

/// `typed` is absent for a blank field, or a box that is not ticked.
fn from_text(shape: &Shape, typed: Option<&str>) -> std::result::Result<Value, Problem> {
    let Some(typed) = typed else { return Ok(Value::Null) };
    match shape {
        Shape::Switch { default } => Ok((!default).into()),
        Shape::Whole => whole(typed),
        Shape::Rate => rate(typed),
        Shape::Waits if typed == NO_WAITS => Ok(Value::Array(Vec::new())),
        Shape::Waits => text::words(typed).map(whole).collect(),
        Shape::Choice(_) | Shape::Source => Ok(typed.into()),
    }
}

fn whole(text: &str) -> std::result::Result<Value, Problem> {
    text.parse::<i64>().map(Value::from).map_err(|_| Problem::new("invalid_type", msg!("expected-integer")))
}

fn rate(text: &str) -> std::result::Result<Value, Problem> {
    if is_ambiguous(text) {
        return Err(Problem::new("ambiguous_number", msg!("ambiguous-number")));
    }
    let number = text.replace(',', ".").parse();
    number.map(Value::Number).map_err(|_| Problem::new("out_of_range", msg!("rate-out-of-range")))
}

/// `1.000` and `1,000` are one to some readers, and a thousand to others.
fn is_ambiguous(number: &str) -> bool {
    let Some((whole, rest)) = number.split_once(['.', ',']) else { return false };
    rest.len() == 3 && !whole.trim_start_matches('0').is_empty()
}

fn given_or_removed<T>(given: Option<T>, box_for_removing: Option<&str>) -> Change<T> {
    if given.is_some() || box_for_removing.is_some() { Some(given) } else { None }
}

fn read_oauth2(form: &Params) -> Option<OAuth2Fields> {
    let needed = ["oauth2.tokenUrl", "oauth2.clientId", "oauth2.clientSecret"];
    if needed.iter().all(|name| form.get(name).is_none()) {
        return None;
    }
    Some(OAuth2Fields {
        token_url: form.raw("oauth2.tokenUrl").to_owned(),
        client_id: form.raw("oauth2.clientId").to_owned(),
        client_secret: form.get("oauth2.clientSecret").map(Secret::new),
        scope: form.get("oauth2.scope").map(str::to_owned),
    })
}

fn read_certificate(form: &Params) -> Option<ClientCertificate> {
    let certificate = form.raw("clientCertificate.certificatePem").trim();
    let key = form.raw("clientCertificate.keyPem").trim();
    if certificate.is_empty() && key.is_empty() {
        return None;
    }
    Some(ClientCertificate { certificate_pem: certificate.to_owned(), key_pem: Secret::new(key) })
}
