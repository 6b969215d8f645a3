//! Ajuda › Conferir assinatura

use super::prelude::*;
use crate::domain::diagnosis::{self, Finding, Sample};
use crate::domain::problem::At;
use crate::domain::text;
use crate::explain::Explanation;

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
    Ok(Sample {
        secret: crate::domain::secret::Secret::new(filled("secret")?),
        timestamp: diagnosis::parse_timestamp(&filled("timestamp")?).at("timestamp")?,
        signature: filled("signature")?,
        body: filled("body")?,
    })
}

pub async fn form(visit: &Visit, _: Grant<Browse>) -> Result<HttpResponse> {
    visit.page(msg!("checker"), Checker { ui: &visit.ui, form: Form::default(), faults: None })
}

pub async fn check(visit: &Visit, grant: Grant<Browse>) -> Result<HttpResponse> {
    let (form, findings) = match sample(visit) {
        Ok(sample) => (Form::filled(visit.fields.clone()), Some(app::checker::check(&visit.app, grant, sample).await?)),
        Err(error) => (visit.refused(error)?, None),
    };
    let faults = findings.map(|findings| findings.into_iter().map(|finding| explain(&visit.ui, finding)).collect());
    visit.page(msg!("checker"), Checker { ui: &visit.ui, form, faults })
}
