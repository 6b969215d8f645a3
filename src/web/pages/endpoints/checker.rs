//! Ajuda › Conferir assinatura

use crate::domain::deliveries::explain::Explanation;
use crate::domain::endpoints::diagnosis::{self, Finding, Sample};
use crate::domain::endpoints::pasted_headers::{self, Signature};
use crate::domain::problem::{At, Problem};
use crate::domain::secret::Secret;
use crate::domain::text;
use crate::domain::time::Timestamp;
use crate::web::pages::prelude::*;

#[derive(Template)]
#[template(path = "help/checker.html")]
struct Checker<'a> {
    ui: &'a Ui,
    form: Form,
    /// Empty until something has been checked.
    outcomes: Vec<Outcome>,
    /// Only an admin's check also tries the workspace's secrets and stored events.
    admin_would_learn_more: bool,
}

/// What came of checking one signature.
struct Outcome {
    /// Named only if several were pasted.
    header: Option<&'static str>,
    has_time: bool,
    is_unexplained: bool,
    faults: Vec<Explanation>,
}

fn explain(ui: &Ui, finding: Finding) -> Explanation {
    let (cause, remedy) = match finding {
        Finding::Unexplained => (msg!("check-unexplained"), msg!("check-unexplained-fix")),
        Finding::MangledSecret => (msg!("check-mangled"), msg!("check-mangled-fix")),
        Finding::PreviousSecret { endpoint, hint } => {
            (msg!("check-previous"), msg!("check-use-endpoint", name = endpoint, hint = hint))
        }
        Finding::OtherSecret { endpoint, hint } => {
            (msg!("check-other"), msg!("check-use-endpoint", name = endpoint, hint = hint))
        }
        Finding::OverlappingSecret { endpoint, hint, until } => {
            (msg!("check-other"), msg!("check-use-replaced", name = endpoint, hint = hint, time = ui.exact(&until)))
        }
        Finding::ListenerSecret { hint } => (msg!("check-other"), msg!("check-use-listener", hint = hint)),
        Finding::MangledSignature => (msg!("check-header"), msg!("check-header-fix")),
        Finding::ChangedBody => (msg!("check-body"), msg!("check-body-fix")),
        Finding::PaddedBody => (msg!("check-padded"), msg!("check-padded-fix")),
        Finding::TrimmedBody => (msg!("check-trimmed"), msg!("check-trimmed-fix")),
        Finding::Stale(age) => (msg!("check-stale", span = ui.span(age)), msg!("check-stale-fix")),
    };
    Explanation { cause, remedy }
}

/// Exactly as it was typed, since a stray space may be the very fault.
fn required(visit: &Visit, name: &str) -> Result<String> {
    if visit.fields.get(name).is_none() {
        return Err(text::missing().at(name).into());
    }
    Ok(visit.field(name))
}

/// From its own field, with or without the header's name, or else from among the headers pasted as the signature.
fn header(visit: &Visit, field: &str, find: fn(&str) -> Option<String>) -> Option<String> {
    match visit.fields.get(field) {
        Some(typed) => find(typed).or_else(|| Some(typed.to_owned())),
        None => find(visit.fields.raw("signature")),
    }
}

/// `None` for the scheme that signs no time.
fn timestamp(visit: &Visit, signature: &Signature) -> Result<Option<Timestamp>> {
    if signature.is_plain() {
        return Ok(None);
    }
    if let Some(inside) = signature.timestamp() {
        return Ok(Some(diagnosis::parse_timestamp(inside).at("signature")?));
    }
    match header(visit, "timestamp", pasted_headers::timestamp) {
        Some(typed) => Ok(Some(diagnosis::parse_timestamp(&typed).at("timestamp")?)),
        None if signature.value.starts_with("v1") => Err(text::missing().at("timestamp").into()),
        None => Ok(None),
    }
}

fn sample(visit: &Visit, secret: &Secret, signature: &Signature) -> Result<Sample> {
    let timestamp = timestamp(visit, signature)?;
    let body = required(visit, "body")?;
    let envelope: serde_json::Value = serde_json::from_str(&body).unwrap_or_default();
    let id_in_body = envelope["id"].as_str().unwrap_or_default();
    let id = header(visit, "id", pasted_headers::event_id).unwrap_or_else(|| id_in_body.to_owned());
    Ok(Sample { secret: secret.clone(), timestamp, id, signature: signature.value.clone(), body })
}

/// One for each signature that was pasted. They can differ, as while a secret is being replaced.
async fn outcomes(visit: &Visit, grant: Grant<Browse>) -> Result<Vec<Outcome>> {
    let secret = Secret::new(required(visit, "secret")?);
    let pasted = required(visit, "signature")?;
    let signatures = pasted_headers::signatures(&pasted);
    if signatures.is_empty() {
        return Err(Problem::new("required", msg!("check-no-signature")).at("signature").into());
    }
    let mut outcomes = Vec::new();
    for signature in &signatures {
        let sample = sample(visit, &secret, signature)?;
        let has_time = sample.timestamp.is_some();
        let findings = app::endpoints::checker::check(&visit.app, grant.clone(), sample).await?;
        outcomes.push(Outcome {
            header: signature.header.filter(|_| signatures.len() > 1),
            has_time,
            is_unexplained: findings.contains(&Finding::Unexplained),
            faults: findings.into_iter().map(|finding| explain(&visit.ui, finding)).collect(),
        });
    }
    Ok(outcomes)
}

fn render(visit: &Visit, form: Form, outcomes: Vec<Outcome>) -> Result<HttpResponse> {
    let is_unexplained = outcomes.iter().any(|outcome| outcome.is_unexplained);
    let admin_would_learn_more = is_unexplained && !visit.ui.is_admin;
    visit.page(msg!("checker"), Checker { ui: &visit.ui, form, outcomes, admin_would_learn_more })
}

pub async fn form(visit: &Visit, _: Grant<Browse>) -> Result<HttpResponse> {
    render(visit, Form::default(), Vec::new())
}

pub async fn check(visit: &Visit, grant: Grant<Browse>) -> Result<HttpResponse> {
    match outcomes(visit, grant).await {
        Ok(outcomes) => render(visit, Form::filled(visit.fields.clone()), outcomes),
        Err(error) => render(visit, visit.refused(error)?, Vec::new()),
    }
}
