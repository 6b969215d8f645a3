//! Ajuda › Conferir assinatura

use crate::domain::deliveries::explain::Explanation;
use crate::domain::endpoints::diagnosis::{self, Finding, Sample};
use crate::domain::problem::At;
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

fn sample(visit: &Visit) -> Result<Sample> {
    let filled = |name| visit.fields.get(name).map(|_| visit.field(name)).ok_or_else(text::missing).at(name);
    let signature = visit.fields.get("signature").unwrap_or_default();
    let typed = visit.fields.get("timestamp").or(signature.split(',').find_map(|part| part.trim().strip_prefix("t=")));
    let timestamp = typed.map(diagnosis::parse_timestamp).or(signature.starts_with("v1").then(|| Err(text::missing())));
    let envelope: serde_json::Value = serde_json::from_str(visit.fields.raw("body")).unwrap_or_default();
    Ok(Sample {
        secret: crate::domain::secret::Secret::new(filled("secret")?),
        timestamp: timestamp.transpose().at("timestamp")?,
        id: visit.fields.get("id").or(envelope["id"].as_str()).unwrap_or_default().to_owned(),
        signature: filled("signature")?,
        body: filled("body")?,
    })
}

pub async fn form(visit: &Visit, _: Grant<Browse>) -> Result<HttpResponse> {
    visit.page(msg!("checker"), Checker { ui: &visit.ui, form: Form::default(), faults: None })
}

pub async fn check(visit: &Visit, grant: Grant<Browse>) -> Result<HttpResponse> {
    let (form, findings) = match sample(visit) {
        Ok(sample) => {
            (Form::filled(visit.fields.clone()), Some(app::endpoints::checker::check(&visit.app, grant, sample).await?))
        }
        Err(error) => (visit.refused(error)?, None),
    };
    let faults = findings.map(|findings| findings.into_iter().map(|finding| explain(&visit.ui, finding)).collect());
    visit.page(msg!("checker"), Checker { ui: &visit.ui, form, faults })
}
