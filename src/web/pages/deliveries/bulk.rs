//! Reenviar não entregues and Repetir eventos. Each shows its count before it starts.

use jiff::civil::DateTime;

use crate::app::deliveries::bulk::{self, Recover, Replay};
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::id::{BulkId, Id};
use crate::domain::problem::{At, Problem};
use crate::domain::text;
use crate::domain::time::{DAY, Timestamp};
use crate::web::pages::prelude::*;

#[derive(Template)]
#[template(path = "endpoints/bulk.html")]
struct BulkForm<'a> {
    ui: &'a Ui,
    form: &'a Form,
    endpoint: &'a Endpoint,
    is_replay: bool,
    /// With whether that is all, or only as far as was counted.
    count: Option<(i64, bool)>,
}

/// A field's time is on the reader's clock. `until` takes in the whole of its minute.
fn moment(visit: &Visit, values: &Params, name: &str) -> Result<Option<String>> {
    let parse = |text: &str| {
        let at = text.parse().and_then(|at: DateTime| at.to_zoned_datetime(visit.ui.zone.clone()));
        let at = Timestamp::from(at.map_err(|_| Problem::new("invalid_time", msg!("invalid-moment")))?.timestamp());
        Ok(Timestamp::from_millis(at.millis() + if name == "until" { 59_999 } else { 0 }).to_string())
    };
    values.parsed(name, parse)
}

fn recovery(visit: &Visit, values: &Params, dry_run: bool) -> Result<Recover> {
    Ok(Recover { since: moment(visit, values, "since")?, until: moment(visit, values, "until")?, dry_run })
}

fn replay_of(visit: &Visit, values: &Params) -> Result<Replay> {
    let Recover { since, until, .. } = recovery(visit, values, false)?;
    let types = values.get("types").map(|types| text::words(types).map(str::to_owned).collect());
    Ok(Replay { since: since.ok_or_else(text::missing).at("since")?, until, types, dry_run: false })
}

fn is_replay(visit: &Visit) -> bool {
    visit.request.match_pattern().is_some_and(|pattern| pattern.ends_with(urls::REPLAY.pattern()))
}

async fn render(
    visit: &Visit,
    grant: Grant<Manage>,
    values: Params,
    count: Result<(i64, bool)>,
) -> Result<HttpResponse> {
    let (endpoint, is_replay) = (&app::endpoints::get(&visit.app, grant.also()?, visit.id()?).await?, is_replay(visit));
    let form = &Form { values, error: count.as_ref().err().cloned() };
    let title = if is_replay { msg!("replay") } else { msg!("recover") };
    visit.form_dialog(title, form, BulkForm { ui: &visit.ui, form, endpoint, is_replay, count: count.ok() })
}

pub async fn preview(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let (id, mut values) = (visit.id()?, visit.query.clone());
    if is_replay(visit) && values.get("since").is_none() {
        values =
            values.without("since").with("since", visit.ui.local(&(visit.ui.now - DAY)).strftime("%FT%R").to_string());
    }
    let count = async {
        match is_replay(visit) {
            true => bulk::count_replay(&visit.app, &grant, id, &replay_of(visit, &values)?, 1).await,
            false => {
                Ok((bulk::recover(&visit.app, grant.clone(), id, recovery(visit, &values, true)?).await?.queued, true))
            }
        }
    };
    let count = count.await;
    render(visit, grant, values, count).await
}

pub async fn start(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let (id, values) = (visit.id()?, &visit.fields);
    let started = async {
        match is_replay(visit) {
            true => bulk::replay(&visit.app, grant.clone(), id, replay_of(visit, values)?).await,
            false => bulk::recover(&visit.app, grant.clone(), id, recovery(visit, values, false)?).await,
        }
    };
    match started.await {
        Ok(started) => visit
            .done(urls::ENDPOINT.of(&id), if started.queued > 0 { Notice::BulkStarted } else { Notice::NothingNew }),
        Err(error) => render(visit, grant, values.clone(), Err(error)).await,
    }
}

pub async fn cancel(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let send = visit.fields.get("send").map(|id| BulkId::parse(id).ok_or_else(Error::not_found)).transpose()?;
    bulk::cancel(&visit.app, grant, visit.id()?, send).await?;
    visit.done(visit.next_or(urls::ENDPOINTS), Notice::BulkCancelled)
}
