//! Lists that the server gives a page at a time.

use clap::Args;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::answer::Answer;
use super::failure::Result;
use super::output::{self, Output, inert};
use crate::app::page::Page;
use crate::domain::limits;
use crate::http::{PageQuery, Param};

#[derive(Args)]
pub struct Paging {
    /// How many a page has, up to 100 [default: 25]
    #[arg(long)]
    limit: Option<String>,
    /// Where the last page ended
    #[arg(long)]
    cursor: Option<String>,
    /// Go through every page
    #[arg(long)]
    all: bool,
}

/// How a list looks on a terminal.
pub struct Table<'a, T, const N: usize> {
    pub heading: [&'static str; N],
    pub row: &'a dyn Fn(&T) -> [String; N],
    pub when_empty: &'static str,
}

impl<T, const N: usize> Table<'_, T, N> {
    fn of(&self, items: &[T]) -> String {
        if items.is_empty() {
            return self.when_empty.to_owned();
        }
        output::table(self.heading, items.iter().map(self.row))
    }

    fn of_page(&self, page: &Page<T>) -> String {
        let table = self.of(&page.items);
        match &page.next_cursor {
            Some(cursor) => format!("{table}\n\nThere are more: add --cursor {} or --all.", inert(cursor)),
            None => table,
        }
    }
}

impl Paging {
    /// Prints the page that was asked for or, with `--all`, each one as it comes.
    pub async fn print<T: DeserializeOwned, const N: usize>(
        &self,
        fetch: impl AsyncFn(PageQuery) -> Result<Answer<Page<T>>>,
        table: &Table<'_, T, N>,
        out: &Output,
    ) -> Result<()> {
        let first = fetch(self.query(self.cursor.clone())).await?;
        if !self.all {
            return out.show(&first, |page| table.of_page(page));
        }
        if out.json {
            return self.all_as_json(first, fetch, out).await;
        }
        let mut page = first.read()?;
        out.stream_line(table.of(&page.items))?;
        while page.next_cursor.is_some() {
            page = fetch(self.query(page.next_cursor)).await?.read()?;
            out.stream_line(output::columns(page.items.iter().map(table.row)))?;
        }
        Ok(())
    }

    fn query(&self, cursor: Option<String>) -> PageQuery {
        let mut limit = self.limit.clone();
        if self.all && limit.is_none() {
            limit = Some(limits::PAGE_ITEMS.end().to_string());
        }
        PageQuery { cursor: Param::from_iter(cursor), limit: Param::from_iter(limit) }
    }

    /// Together, the pages make up one that holds everything.
    async fn all_as_json<T: DeserializeOwned>(
        &self,
        mut answer: Answer<Page<T>>,
        fetch: impl AsyncFn(PageQuery) -> Result<Answer<Page<T>>>,
        out: &Output,
    ) -> Result<()> {
        let mut text = r#"{"items":["#.to_owned();
        let mut separator = "";
        loop {
            let page: Page<Box<RawValue>> = answer.read_as()?;
            for item in page.items {
                text += separator;
                text += &output::compact(item.get());
                separator = ",";
            }
            out.stream(&text)?;
            text.clear();
            if page.next_cursor.is_none() {
                return out.line(r#"],"nextCursor":null}"#);
            }
            answer = fetch(self.query(page.next_cursor)).await?;
        }
    }
}
