//! Reenviar não entregues and Repetir eventos. Each shows its count before it starts.

use std::time::Duration;

use jiff::civil::{Date, Time};

use crate::app::deliveries::{bulk, counting};
use crate::domain::deliveries::bulk::{BulkKind, Count, Selection};
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::events::event_type::Subscriptions;
use crate::domain::i18n::Message;
use crate::domain::id::{BulkId, EndpointId, Id};
use crate::domain::problem::{At, Problem};
use crate::domain::text;
use crate::domain::time::{DAY, Period, Timestamp};
use crate::web::pages::prelude::*;

/// The fields have no seconds, and a period includes the whole of its last minute.
const REST_OF_MINUTE: Duration = Duration::from_millis(59_999);
/// How long one request counts on. htmx asks again by itself, but without it each request takes a click.
const PATIENCE_OF_HTMX: Duration = Duration::from_millis(200);
const PATIENCE_OF_PERSON: Duration = Duration::from_secs(10);
/// A date and its time have a field each, since a browser sends nothing of a combined one that has no time.
const FIELDS: [&str; 5] = ["since", "sinceTime", "until", "untilTime", "types"];

#[derive(Template)]
#[template(path = "endpoints/bulk.html")]
struct BulkForm<'a> {
    ui: &'a Ui,
    form: &'a Form,
    endpoint: &'a Endpoint,
    is_replay: bool,
    /// Absent if the fields were refused.
    counted: Option<Counted<'a>>,
}

/// The count, with the button that sends it or, until it is complete, with its progress.
#[derive(Template)]
#[template(path = "endpoints/bulk_count.html")]
struct Counted<'a> {
    ui: &'a Ui,
    endpoint: EndpointId,
    values: Params,
    /// It ends where the count does.
    period: Period,
    count: Count,
    /// Why it cannot be sent yet: the same send is under way, or has just ended.
    obstacle: Option<Message>,
}

impl askama::filters::HtmlSafe for Counted<'_> {}

impl Counted<'_> {
    /// Where the counting goes on.
    fn next_step(&self) -> PageUrl {
        let mut url = self.ui.path.with("counted", &self.count.to_string());
        for name in FIELDS {
            url = url.with(name, self.values.raw(name));
        }
        url
    }

    /// How much of the period lies before `reached`.
    fn percent(&self, reached: &Timestamp) -> u128 {
        let since = self.period.since.unwrap_or_default();
        let length = self.period.until.unwrap_or(self.count.at).since(since);
        reached.since(since).as_millis() * 100 / length.as_millis().max(1)
    }
}

/// The day in the field `name` on the reader's clock or, if a time comes with it, that minute.
fn day_or_minute(ui: &Ui, values: &Params, name: &'static str) -> Result<Period> {
    let invalid_day = || Problem::new("invalid_time", msg!("invalid-day"));
    let invalid_time = || Problem::new("invalid_time", msg!("invalid-time-of-day"));
    let time = values.parsed(&format!("{name}Time"), |text| text.parse::<Time>().map_err(|_| invalid_time()))?;
    let Some(time) = time else {
        let day = values.parsed(name, |text| Period::whole_day(text, &ui.zone).ok_or_else(invalid_day))?;
        return Ok(day.unwrap_or_default());
    };
    let date = values.parsed(name, |text| text.parse::<Date>().map_err(|_| invalid_day()))?;
    let date = date.ok_or_else(|| Problem::new("required", msg!("time-needs-day"))).at(name)?;
    let zoned = date.to_datetime(time).to_zoned_datetime(ui.zone.clone()).map_err(|_| invalid_day()).at(name)?;
    let start = Timestamp::from(zoned.timestamp());
    Ok(Period { since: Some(start), until: Some(start + REST_OF_MINUTE) })
}

fn selection(ui: &Ui, kind: BulkKind, values: &Params) -> Result<Selection> {
    let since = day_or_minute(ui, values, "since")?.since;
    let until = day_or_minute(ui, values, "until")?.until;
    let mut types = None;
    if kind == BulkKind::Replay {
        since.ok_or_else(text::missing).at("since")?;
        types = values.parsed("types", |list| {
            let patterns: Vec<String> = text::words(list).map(str::to_owned).collect();
            Subscriptions::parse(&patterns)
        })?;
    }
    Ok(Selection::new(kind, Period { since, until }, types)?)
}

/// A new count takes only one step, so that the dialog opens at once.
async fn count<'a>(visit: &'a Visit, grant: &Grant<Manage>, kind: BulkKind, values: &Params) -> Result<Counted<'a>> {
    let id = visit.id()?;
    let selection = selection(&visit.ui, kind, values)?;
    let (so_far, patience) = match values.get("counted").map(Count::parse).transpose()? {
        Some(so_far) if visit.is_htmx() => (so_far, PATIENCE_OF_HTMX),
        Some(so_far) => (so_far, PATIENCE_OF_PERSON),
        None => (counting::begin(&visit.app, grant, id, &selection).await?, Duration::ZERO),
    };
    let count = counting::go_on(&visit.app, grant, id, &selection, so_far, patience).await?;
    let period = selection.as_counted(&count).period;
    let is_repeat = bulk::is_repeat(&visit.app, grant, id, &selection).await?;
    let obstacle = is_repeat.then(|| why_not_again(kind));
    Ok(Counted { ui: &visit.ui, endpoint: id, values: values.clone(), period, count, obstacle })
}

fn why_not_again(kind: BulkKind) -> Message {
    match kind {
        BulkKind::Recover => msg!("recover-is-repeat"),
        BulkKind::Replay => msg!("replay-is-repeat"),
    }
}

fn title(kind: BulkKind) -> Message {
    match kind {
        BulkKind::Recover => msg!("recover"),
        BulkKind::Replay => msg!("replay"),
    }
}

/// Shows the form with its count.
async fn render(visit: &Visit, grant: Grant<Manage>, kind: BulkKind, mut form: Form) -> Result<HttpResponse> {
    let endpoint = &app::endpoints::get(&visit.app, grant.also()?, visit.id()?).await?;
    let counted = match count(visit, &grant, kind, &form.values).await {
        Ok(counted) => Some(counted),
        Err(error) => {
            form.error = Some(error);
            None
        }
    };
    let content = BulkForm { ui: &visit.ui, form: &form, endpoint, is_replay: kind == BulkKind::Replay, counted };
    visit.form_dialog(title(kind), &form, content)
}

pub async fn preview_recovery(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    render(visit, grant, BulkKind::Recover, Form::filled(visit.query.clone())).await
}

pub async fn preview_replay(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let kind = BulkKind::Replay;
    let mut values = visit.query.clone();
    // Only the count is replaced as it goes on, so that the fields above it can be typed in meanwhile.
    if visit.is_htmx() && values.get("counted").is_some() {
        return visit.fragment(title(kind), count(visit, &grant, kind, &values).await?);
    }
    if values.get("since").is_none() && values.get("sinceTime").is_none() {
        let yesterday = visit.ui.local(&(visit.ui.now - DAY)).date();
        values = values.without("since").with("since", yesterday.to_string());
    }
    render(visit, grant, kind, Form::filled(values)).await
}

pub async fn recover(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    start(visit, grant, BulkKind::Recover).await
}

pub async fn replay(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    start(visit, grant, BulkKind::Replay).await
}

async fn start(visit: &Visit, grant: Grant<Manage>, kind: BulkKind) -> Result<HttpResponse> {
    let id = visit.id()?;
    let started = async {
        let selection = selection(&visit.ui, kind, &visit.fields)?;
        let count = Count::parse(visit.fields.raw("counted"))?;
        bulk::send_counted(&visit.app, grant.clone(), id, selection, count).await
    };
    match started.await {
        Ok(started) if started.repeat => {
            render(visit, grant, kind, Form::filled(visit.fields.clone().without("counted"))).await
        }
        Ok(started) => {
            let notice = if started.queued > 0 { Notice::BulkStarted } else { Notice::NothingNew };
            visit.done(urls::ENDPOINT.of(&id), notice)
        }
        Err(error) => render(visit, grant, kind, Form::refused(visit.fields.clone().without("counted"), error)).await,
    }
}

pub async fn cancel(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let send = visit.fields.get("send").map(|id| BulkId::parse(id).ok_or_else(Error::not_found)).transpose()?;
    bulk::cancel(&visit.app, grant, visit.id()?, send).await?;
    visit.done(visit.next_or(urls::ENDPOINTS), Notice::BulkCancelled)
}
