//! The form's fixed headers: a row for each stored one, to keep, replace or remove, and a field for new ones.

use indexmap::IndexMap;
use itertools::Itertools;

use crate::domain::endpoints::credentials;
use crate::domain::problem::{At, Problem};
use crate::domain::secret::Secret;
use crate::http::Params;
use crate::msg;

/// A row's field has the name under which a problem with that header is reported.
const ROW_PREFIX: &str = "headers.";

pub fn field_name(header: &str) -> String {
    format!("{ROW_PREFIX}{header}")
}

/// The stored headers, and any that she has typed a value for since someone else removed it.
pub fn names(stored: &[String], form: &Params) -> Vec<String> {
    let typed = form.names().filter_map(|field| field.strip_prefix(ROW_PREFIX));
    stored.iter().map(String::as_str).chain(typed).unique().map(str::to_owned).collect()
}

/// The new value of each header that she changed, or none for one to remove.
pub fn changes(form: &Params) -> Result<IndexMap<String, Option<Secret>>, Problem> {
    let mut changes = IndexMap::new();
    for header in form.all("removeHeaders") {
        changes.insert(header.to_owned(), None);
    }
    for field in form.names() {
        let Some(header) = field.strip_prefix(ROW_PREFIX) else { continue };
        let Some(value) = form.get(field) else { continue };
        if changes.insert(header.to_owned(), Some(Secret::new(value))).is_some() {
            return Err(Problem::new("invalid_header", msg!("header-replaced-and-removed")).at(field));
        }
    }
    let added = credentials::split_header_lines(form.raw("headers").lines()).at("headers")?;
    for (header, value) in added {
        let replaced_in_row = changes.insert(header.trim().to_owned(), Some(value)).flatten();
        if replaced_in_row.is_some() {
            return Err(Problem::new("invalid_header", msg!("duplicate-field")).at("headers"));
        }
    }
    Ok(changes)
}
