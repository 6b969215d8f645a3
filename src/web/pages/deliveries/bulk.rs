//! Reenviar não entregues and Repetir eventos. Each shows its count before it starts.

use std::time::Duration;

use jiff::civil::DateTime;

use crate::app::deliveries::bulk::{self, Recover, Replay};
use crate::domain::deliveries::bulk::BulkKind;
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::id::{BulkId, Id};
use crate::domain::problem::{At, Problem};
use crate::domain::text;
use crate::domain::time::{DAY, Timestamp};
use crate::web::pages::prelude::*;

/// The fields have no seconds, and a period includes the whole of its last minute.
const REST_OF_MINUTE: Duration = Duration::from_millis(59_999);

#[derive(Template)]
#[template(path = "endpoints/bulk.html")]
struct BulkForm<'a> {
    ui: &'a Ui,
    form: &'a Form,
    endpoint: &'a Endpoint,
    is_replay: bool,
    /// How many would be sent, and whether the count is complete.
    count: Option<(i64, bool)>,
}

/// Reads a field's time on the reader's clock, and adds `extra` to it.
fn moment(visit: &Visit, values: &Params, name: &str, extra: Duration) -> Result<Option<String>> {
    values.parsed(name, |text| {
        let zoned = text.parse().and_then(|at: DateTime| at.to_zoned_datetime(visit.ui.zone.clone()));
        let zoned = zoned.map_err(|_| Problem::new("invalid_time", msg!("invalid-moment")))?;
        let at = Timestamp::from(zoned.timestamp()) + extra;
        Ok(at.to_string())
    })
}

fn read_recovery(visit: &Visit, values: &Params) -> Result<Recover> {
    Ok(Recover {
        since: moment(visit, values, "since", Duration::ZERO)?,
        until: moment(visit, values, "until", REST_OF_MINUTE)?,
        dry_run: false,
    })
}

fn read_replay(visit: &Visit, values: &Params) -> Result<Replay> {
    let Recover { since, until, .. } = read_recovery(visit, values)?;
    let since = since.ok_or_else(text::missing).at("since")?;
    let types = values.get("types").map(|types| text::words(types).map(str::to_owned).collect());
    Ok(Replay { since, until, types, dry_run: false })
}

async fn render(
    visit: &Visit,
    grant: Grant<Manage>,
    kind: BulkKind,
    values: Params,
    count: Result<(i64, bool)>,
) -> Result<HttpResponse> {
    let endpoint = &app::endpoints::get(&visit.app, grant.also()?, visit.id()?).await?;
    let form = &Form { values, error: count.as_ref().err().cloned(), ..Form::default() };
    let is_replay = kind == BulkKind::Replay;
    let title = if is_replay { msg!("replay") } else { msg!("recover") };
    visit.form_dialog(title, form, BulkForm { ui: &visit.ui, form, endpoint, is_replay, count: count.ok() })
}

pub async fn preview_recovery(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let id = visit.id()?;
    let count = async {
        let trial = Recover { dry_run: true, ..read_recovery(visit, &visit.query)? };
        let counted = bulk::recover(&visit.app, grant.clone(), id, trial).await?;
        Ok((counted.queued, true))
    };
    let count = count.await;
    render(visit, grant, BulkKind::Recover, visit.query.clone(), count).await
}

pub async fn preview_replay(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let id = visit.id()?;
    let mut values = visit.query.clone();
    if values.get("since").is_none() {
        let yesterday = visit.ui.local(&(visit.ui.now - DAY));
        values = values.without("since").with("since", yesterday.strftime("%FT%R").to_string());
    }
    let count = match read_replay(visit, &values) {
        Ok(replay) => bulk::count_replay(&visit.app, &grant, id, &replay, 1).await,
        Err(error) => Err(error),
    };
    render(visit, grant, BulkKind::Replay, values, count).await
}

pub async fn recover(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    start(visit, grant, BulkKind::Recover).await
}

pub async fn replay(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    start(visit, grant, BulkKind::Replay).await
}

async fn start(visit: &Visit, grant: Grant<Manage>, kind: BulkKind) -> Result<HttpResponse> {
    let id = visit.id()?;
    let values = &visit.fields;
    let started = async {
        match kind {
            BulkKind::Recover => bulk::recover(&visit.app, grant.clone(), id, read_recovery(visit, values)?).await,
            BulkKind::Replay => bulk::replay(&visit.app, grant.clone(), id, read_replay(visit, values)?).await,
        }
    };
    match started.await {
        Ok(started) => {
            let notice = if started.queued > 0 { Notice::BulkStarted } else { Notice::NothingNew };
            visit.done(urls::ENDPOINT.of(&id), notice)
        }
        Err(error) => render(visit, grant, kind, values.clone(), Err(error)).await,
    }
}

pub async fn cancel(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let send = visit.fields.get("send").map(|id| BulkId::parse(id).ok_or_else(Error::not_found)).transpose()?;
    bulk::cancel(&visit.app, grant, visit.id()?, send).await?;
    visit.done(visit.next_or(urls::ENDPOINTS), Notice::BulkCancelled)
}
