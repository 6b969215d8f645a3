//! Ajuda › Conferir assinatura

use crate::domain::deliveries::explain::Explanation;
use crate::domain::endpoints::diagnosis::{self, Finding, Sample};
use crate::domain::problem::At;
use crate::domain::secret::Secret;
use crate::domain::text;
use crate::web::pages::prelude::*;

#[derive(Template)]
#[template(path = "help/checker.html")]
struct Checker<'a> {
    ui: &'a Ui,
    form: Form,
    /// Absent until something has been checked.
    faults: Option<Vec<Explanation>>,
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
        Finding::ListenerSecret { hint } => (msg!("check-other"), msg!("check-use-listener", hint = hint)),
        Finding::MangledSignature => (msg!("check-header"), msg!("check-header-fix")),
        Finding::ChangedBody => (msg!("check-body"), msg!("check-body-fix")),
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

fn sample(visit: &Visit) -> Result<Sample> {
    let secret = Secret::new(required(visit, "secret")?);

    // One scheme has the timestamp inside the signature, and one signs none.
    let signature = visit.fields.get("signature").unwrap_or_default();
    let in_signature = signature.split(',').find_map(|part| part.trim().strip_prefix("t="));
    let timestamp = match visit.fields.get("timestamp").or(in_signature) {
        Some(typed) => Some(diagnosis::parse_timestamp(typed).at("timestamp")?),
        None if signature.starts_with("v1") => return Err(text::missing().at("timestamp").into()),
        None => None,
    };

    let envelope: serde_json::Value = serde_json::from_str(visit.fields.raw("body")).unwrap_or_default();
    let id = visit.fields.get("id").or(envelope["id"].as_str()).unwrap_or_default().to_owned();
    Ok(Sample { secret, timestamp, id, signature: required(visit, "signature")?, body: required(visit, "body")? })
}

fn render(visit: &Visit, form: Form, faults: Option<Vec<Explanation>>) -> Result<HttpResponse> {
    visit.page(msg!("checker"), Checker { ui: &visit.ui, form, faults })
}

pub async fn form(visit: &Visit, _: Grant<Browse>) -> Result<HttpResponse> {
    render(visit, Form::default(), None)
}

pub async fn check(visit: &Visit, grant: Grant<Browse>) -> Result<HttpResponse> {
    let sample = match sample(visit) {
        Ok(sample) => sample,
        Err(error) => return render(visit, visit.refused(error)?, None),
    };
    let findings = app::endpoints::checker::check(&visit.app, grant, sample).await?;
    let faults = findings.into_iter().map(|finding| explain(&visit.ui, finding)).collect();
    render(visit, Form::filled(visit.fields.clone()), Some(faults))
}
