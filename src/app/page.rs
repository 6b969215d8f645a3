//! Lists, a page at a time.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::id::Id;
use crate::domain::problem::{At, Problem};
use crate::domain::{limits, text};
use crate::msg;

const DEFAULT_ITEMS: usize = 25;

#[derive(Clone, Copy)]
pub struct Paging<I> {
    pub limit: usize,
    /// The last item of the page before.
    pub cursor: Option<I>,
}

impl<I: Id> Paging<I> {
    pub fn parse(limit: Option<&str>, cursor: Option<&str>) -> Result<Self, Problem> {
        let limit =
            limit.map(|limit| text::in_range(limit.parse().ok(), limits::PAGE_ITEMS)).transpose().at("limit")?;
        let invalid = || Problem::new("invalid_cursor", msg!("invalid-cursor")).at("cursor");
        let cursor = cursor.map(|cursor| I::parse(cursor).ok_or_else(invalid)).transpose()?;
        Ok(Self { limit: limit.map_or(DEFAULT_ITEMS, |limit| limit as usize), cursor })
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "{T}Page")]
pub struct Page<T> {
    pub items: Vec<T>,
    pub next_cursor: Option<String>,
}

impl<T> Page<T> {
    pub fn empty() -> Self {
        Self { items: Vec::new(), next_cursor: None }
    }

    /// The first `limit` of `items`. Any beyond them show that there is a next page.
    pub fn of<I: Id>(mut items: Vec<T>, limit: usize, id: impl Fn(&T) -> I) -> Self {
        let has_more = items.len() > limit;
        items.truncate(limit);
        let next_cursor = if has_more { items.last().map(|last| id(last).to_string()) } else { None };
        Self { items, next_cursor }
    }

    /// Loads each item's large part, and ends the page early once they pass the limit.
    pub fn load<I: Id, U, E>(
        self,
        most_bytes: usize,
        id: impl Fn(&T) -> I,
        load: impl Fn(T) -> Result<U, E>,
        size: impl Fn(&U) -> usize,
    ) -> Result<Page<U>, E> {
        let mut page = Page { items: Vec::new(), next_cursor: self.next_cursor };
        let mut bytes = 0;
        let mut last = None;
        for item in self.items {
            if bytes >= most_bytes {
                page.next_cursor = last.as_ref().map(I::to_string);
                break;
            }
            last = Some(id(&item));
            let loaded = load(item)?;
            bytes += size(&loaded);
            page.items.push(loaded);
        }
        Ok(page)
    }

    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Page<U> {
        Page { items: self.items.into_iter().map(convert).collect(), next_cursor: self.next_cursor }
    }
}
