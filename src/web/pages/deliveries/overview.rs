//! Atividade › Visão geral

use crate::app::endpoints::activity::{self, EndpointSummary, Overview};
use crate::app::page::Paging;
use crate::domain::alerts::alert::Raised;
use crate::domain::deliveries::delivery::Status;
use crate::domain::deliveries::explain;
use crate::domain::deliveries::figures::Range;
use crate::domain::time::DAY;
use crate::http::API_PREFIX;
use crate::web::chart::Chart;
use crate::web::pages::period;
use crate::web::pages::prelude::*;
use crate::web::snippets;

#[derive(Template)]
#[template(path = "activity/overview.html")]
struct OverviewPage<'a> {
    ui: &'a Ui,
    overview: &'a Overview,
    troubled: Vec<&'a EndpointSummary>,
    queued: i64,
    alerts: Vec<Raised>,
    publish_line: String,
}

pub async fn show(visit: &Visit, grant: Grant<Inspect>) -> Result<HttpResponse> {
    let mut alerts = app::alerts::list(&visit.app, grant.also()?, Paging { limit: 3, cursor: None }).await?.items;
    alerts.retain(|raised| visit.ui.now.since(raised.created_at) < DAY * 7);
    let overview = &activity::overview(&visit.app, grant, period::range(visit), &visit.ui.zone).await?;
    let page = OverviewPage {
        ui: &visit.ui,
        overview,
        alerts,
        troubled: overview.endpoints.iter().filter(|summary| summary.needs_attention()).collect(),
        queued: overview.endpoints.iter().map(|summary| summary.queued).sum(),
        publish_line: snippets::publish(
            &visit.site.url(visit.host(), API_PREFIX),
            "$STEEL_TOKEN",
            overview.endpoints.first().map(|first| &first.endpoint.events),
        ),
    };
    visit.page(msg!("overview"), page)
}
