//! `steel events search`

use clap::Args;
use console::truncate_str;
use reqwest::Method;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::api::handlers::search::SearchQuery;
use crate::cli::client::failure::Result;
use crate::cli::client::input::TypeAndPeriod;
use crate::cli::client::output::{self, Output, cell, inert};
use crate::cli::client::paging::{Paging, Table};
use crate::cli::client::remote::Remote;
use crate::domain::events::search::{Buffers, Words};
use crate::domain::time::Timestamp;
use crate::http::Param;

const EXCERPT_COLUMNS: usize = 60;

#[derive(Args)]
pub struct Search {
    /// The data must have them all, in any order; letter case and accents do not matter
    #[arg(required = true)]
    words: Vec<String>,
    #[command(flatten)]
    narrowing: TypeAndPeriod,
    #[command(flatten)]
    paging: Paging,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Match {
    id: String,
    #[serde(rename = "type")]
    event_type: String,
    created_at: Timestamp,
    data: Box<RawValue>,
}

impl Search {
    pub async fn run(&self, remote: &Remote, out: &Output) -> Result<()> {
        let typed = self.words.join(" ");
        let param = |flag: &Option<String>| Param::from_iter(flag.clone());
        let fetch = async |page| {
            let query = SearchQuery {
                q: Param::from_iter([typed.clone()]),
                event_type: param(&self.narrowing.event_type),
                since: param(&self.narrowing.since),
                until: param(&self.narrowing.until),
                page,
            };
            remote.answer(remote.request_with_query(Method::GET, &["events", "search"], &query)).await
        };
        let table = Table {
            heading: ["ID", "CREATED", "TYPE", "DATA"],
            row: &|found| row(found, &typed),
            when_empty: "No event has all the words.",
        };
        self.paging.print(fetch, &table, out).await
    }
}

fn row(found: &Match, typed: &str) -> [String; 4] {
    let data = found.data.get();
    let around_match = Words::all_of(typed).ok().and_then(|words| words.find(data, &mut Buffers::default()));
    let excerpt = around_match.map_or_else(|| output::compact(data), |excerpt| inert(&excerpt));
    [
        cell(&found.id),
        output::time(Some(found.created_at)),
        cell(&found.event_type),
        truncate_str(&excerpt, EXCERPT_COLUMNS, "…").into_owned(),
    ]
}
