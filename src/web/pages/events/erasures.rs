//! Erasing a person's events: counting them, confirming, and following the erasure.

use std::sync::Arc;

use crate::app::events::erasures;
use crate::app::events::search::{Found, Patience, Progress};
use crate::domain::events::erasure::{Erasure, ErasureStatus};
use crate::domain::events::search::ExactText;
use crate::domain::id::{ErasureId, EventKey, Id};
use crate::domain::problem::At;
use crate::web::pages::prelude::*;

#[derive(Template)]
#[template(path = "activity/erasure_count.html")]
struct CountPage<'a> {
    ui: &'a Ui,
    form: &'a Form,
    count: Option<Count>,
}

struct Count {
    erasure: Erasure,
    /// Absent once the count is complete.
    progress: Option<Progress>,
    sample: Vec<Found>,
}

#[derive(Template)]
#[template(path = "activity/erasure.html")]
struct ErasurePage<'a> {
    ui: &'a Ui,
    erasure: Erasure,
}

pub async fn form(visit: &Visit, _: Grant<Manage>) -> Result<HttpResponse> {
    visit.page(msg!("erase-by-text"), CountPage { ui: &visit.ui, form: &Form::default(), count: None })
}

/// Takes one step of a count. The text comes with each, since the server does not keep it.
pub async fn count(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let text = match ExactText::new(visit.fields.raw("text")).at("text") {
        Ok(text) => Arc::new(text),
        Err(problem) => return refuse(visit, problem.into()),
    };
    let begun = visit.fields.get("erasure").and_then(ErasureId::parse);
    let id = match begun {
        Some(id) => id,
        None => erasures::begin(&visit.app, &grant).await?,
    };
    // Without JavaScript each request takes a click, so it reads for longer.
    let patience = if begun.is_some() && !visit.is_htmx() { Patience::Moment } else { Patience::OneStep };
    let reached = begun.and(visit.fields.get("cursor")).and_then(EventKey::parse);
    let progress = erasures::count(&visit.app, &grant, id, &text, reached, patience).await?;
    let erasure = erasures::get(&visit.app, &grant.also()?, id).await?;
    let sample = if progress.is_none() { erasures::sample(&visit.app, &grant, id, text).await? } else { Vec::new() };
    let count = Some(Count { erasure, progress, sample });
    visit.page(msg!("erase-by-text"), CountPage { ui: &visit.ui, form: &Form::filled(visit.fields.clone()), count })
}

fn refuse(visit: &Visit, error: Error) -> Result<HttpResponse> {
    let form = &visit.refused(error)?;
    visit.form_page(msg!("erase-by-text"), form, CountPage { ui: &visit.ui, form, count: None })
}

pub async fn confirm(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let erasure = erasures::confirm(&visit.app, grant, visit.id()?).await?;
    Ok(visit.go(urls::ERASURE.of(&erasure.id)))
}

pub async fn show(visit: &Visit, grant: Grant<Inspect>) -> Result<HttpResponse> {
    let erasure = erasures::get(&visit.app, &grant, visit.id()?).await?;
    visit.page(msg!("erase-by-text"), ErasurePage { ui: &visit.ui, erasure })
}
