//! The fields under Avançado: an endpoint's options as form values, and back.

use itertools::Itertools;

use crate::app::endpoints::authentication::{EndpointFields, OAuth2Fields};
use crate::domain::endpoints::credentials::{self, ClientCertificate};
use crate::domain::endpoints::options::Options;
use crate::domain::problem::{At, Problem};
use crate::domain::secret::Secret;
use crate::domain::text;
use crate::web::pages::prelude::*;

pub fn values(options: &Options) -> Params {
    fn shown(value: &Option<impl ToString>) -> String {
        value.as_ref().map(ToString::to_string).unwrap_or_default()
    }
    let (oauth2, rate) = (options.oauth2.as_ref(), shown(&options.rate_limit));
    // An empty schedule must not look like none.
    let schedule = options
        .retry_schedule
        .as_ref()
        .map(|waits| if waits.is_empty() { "0".to_owned() } else { waits.iter().join(", ") });
    Params::default()
        .with("signature", options.signature.map_or("", |scheme| scheme.name()))
        .with("oauth2.tokenUrl", shown(&oauth2.map(|client| &client.token_url)))
        .with("oauth2.clientId", shown(&oauth2.map(|client| &client.client_id)))
        .with("oauth2.scope", shown(&oauth2.and_then(|client| client.scope.as_ref())))
        .with("rateLimit", if is_ambiguous(&rate) { rate + "0" } else { rate })
        .with("maxConcurrency", shown(&options.max_concurrency))
        .with("timeoutSeconds", shown(&options.timeout_seconds))
        .with("retrySchedule", shown(&schedule))
        .with("urlIsSecret", if options.url_is_secret { "true" } else { "" })
        .with("ordered", if options.ordered { "true" } else { "" })
        .with("finalClientErrors", if options.retry_client_errors { "" } else { "true" })
        .with("noAutoRecover", if options.auto_recover { "" } else { "true" })
        .with("preset", options.preset.map_or("", |service| service.name()))
        .with("filter", shown(&options.filter))
        .with("template", shown(&options.template))
}

/// `1.000` and `1,000` are one to some readers, and a thousand to others.
fn is_ambiguous(number: &str) -> bool {
    number
        .split_once(['.', ','])
        .is_some_and(|(whole, rest)| rest.len() == 3 && !whole.trim_start_matches('0').is_empty())
}

fn rate(text: &str) -> std::result::Result<serde_json::Number, Problem> {
    if is_ambiguous(text) {
        return Err(Problem::new("ambiguous_number", msg!("ambiguous-number")));
    }
    text.replace(',', ".").parse().map_err(|_| Problem::new("out_of_range", msg!("rate-out-of-range")))
}

/// A blank credential keeps the stored one, unless its box for removing is ticked.
pub fn read(form: &Params) -> Result<EndpointFields> {
    let (typed, ticked) = (|name| form.get(name).map(str::to_owned), |name| form.get(name).is_some());
    let whole = |text: &str| text.parse().map_err(|_| Problem::new("invalid_type", msg!("expected-integer")));
    let schedule = |text: &str| text::words(text).filter(|_| text != "0").map(whole).collect();
    let headers =
        form.get("headers").map(|lines| credentials::split_header_lines(lines.lines())).transpose().at("headers")?;
    let [certificate_pem, key_pem] =
        ["clientCertificate.certificatePem", "clientCertificate.keyPem"].map(|name| form.raw(name).trim().to_owned());
    let certificate = (certificate_pem.len() + key_pem.len() > 0)
        .then(|| ClientCertificate { certificate_pem, key_pem: Secret::new(key_pem) });
    let oauth2 =
        ["oauth2.tokenUrl", "oauth2.clientId", "oauth2.clientSecret"].into_iter().any(ticked).then(|| OAuth2Fields {
            token_url: form.raw("oauth2.tokenUrl").to_owned(),
            client_id: form.raw("oauth2.clientId").to_owned(),
            client_secret: typed("oauth2.clientSecret").map(Secret::new),
            scope: typed("oauth2.scope"),
        });
    Ok(EndpointFields {
        url_is_secret: Some(Some(ticked("urlIsSecret"))),
        signature: Some(typed("signature")),
        headers: headers.map(Some).or(ticked("removeHeaders").then_some(None)),
        oauth2: Some(oauth2),
        client_certificate: certificate.map(Some).or(ticked("removeCertificate").then_some(None)),
        rate_limit: Some(form.parsed("rateLimit", rate)?),
        max_concurrency: Some(form.parsed("maxConcurrency", whole)?),
        timeout_seconds: Some(form.parsed("timeoutSeconds", whole)?),
        retry_schedule: Some(form.parsed("retrySchedule", schedule)?),
        ordered: Some(Some(ticked("ordered"))),
        retry_client_errors: Some(Some(!ticked("finalClientErrors"))),
        auto_recover: Some(Some(!ticked("noAutoRecover"))),
        preset: Some(typed("preset")),
        filter: Some(typed("filter")),
        template: Some(typed("template")),
        ..EndpointFields::default()
    })
}
