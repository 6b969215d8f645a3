//! The filters and tests that a template may use. None returns much more than it was given.
//! Those that start with `_` are put in by the compiler.

use std::cmp::Ordering;

use minijinja::value::ValueKind;
use minijinja::{Environment, Error, State, UndefinedBehavior, Value, tests};

use super::fault::{Cause, Sort};
use super::value::{self, plain};
use crate::domain::endpoints::chat::ChatService;
use crate::domain::{json, limits};

pub const BYTES_PER_FUEL: usize = 32;
const DEEPEST_VALUE: usize = 32;

pub const FILTERS: [&str; 31] = [
    "_weigh",
    "_list",
    "_plain",
    "_number",
    "_lt",
    "_lte",
    "_in",
    "abs",
    "capitalize",
    "default",
    "first",
    "float",
    "int",
    "items",
    "join",
    "last",
    "length",
    "lower",
    "pretty",
    "replace",
    "round",
    "string",
    "title",
    "tojson",
    "trim",
    "truncate",
    "upper",
    "slack",
    "discord",
    "teams",
    "google_chat",
];
pub const NUMERIC_FILTERS: [&str; 4] = ["abs", "float", "int", "round"];
pub const TESTS: [&str; 10] = [
    "defined",
    "undefined",
    "none",
    "boolean",
    "number",
    "string",
    "mapping",
    "sequence",
    "startingwith",
    "endingwith",
];

/// Where the engine remembers a filter during one run.
pub fn slot(name: &str) -> Option<u8> {
    FILTERS.iter().position(|known| *known == name).map(|slot| slot as u8)
}

pub fn environment(fuel: u64, undefined: UndefinedBehavior) -> Environment<'static> {
    let mut environment = Environment::new();
    environment.set_fuel(Some(fuel));
    environment.set_debug(false);
    environment.set_undefined_behavior(undefined);
    environment.set_formatter(|output, _, value| Ok(value::write_json(output, value)?));
    environment.add_filter("_weigh", |state: &State, value: Value| weigh(state, &value, 0).map(|()| value));
    environment.add_filter("_list", list);
    environment.add_filter("_plain", plain);
    environment.add_filter("_number", number);
    environment.add_filter("_lt", |left, right| Ok(order(left, right)?.is_some_and(Ordering::is_lt)));
    environment.add_filter("_lte", |left, right| Ok(order(left, right)?.is_some_and(Ordering::is_le)));
    environment.add_filter("_in", is_in);
    environment.add_filter("join", join);
    environment.add_filter("replace", replace);
    // The library's takes a set of characters, at a cost of their number times the text's length.
    environment.add_filter("trim", |text: String| text.trim().to_owned());
    environment.add_filter("truncate", truncate);
    // Whatever is written is JSON already.
    environment.add_filter("tojson", |value: Value| value);
    environment.add_filter("pretty", |value: Value| json::pretty(&value::to_json(&value), limits::RENDERED_BYTES).0);
    for service in ChatService::ALL {
        environment.add_filter(service.filter_name(), |text: String| service.escape(&text));
    }
    environment
}

fn pay(state: &State, bytes: usize) -> Result<(), Error> {
    state.consume_fuel((bytes / BYTES_PER_FUEL) as u64)
}

fn weigh(state: &State, value: &Value, depth: usize) -> Result<(), Error> {
    if let Some(bytes) = value.as_str().map(str::len).or_else(|| value::text_of(value).map(str::len)) {
        return pay(state, bytes);
    }
    if value.as_object().is_none() {
        return Ok(());
    }
    if depth > DEEPEST_VALUE {
        return Err(Cause::TooDeep.into());
    }
    for item in value.try_iter().into_iter().flatten() {
        state.consume_fuel(1)?;
        weigh(state, &item, depth + 1)?;
        if value.kind() == ValueKind::Map {
            weigh(state, &value.get_item(&item)?, depth + 1)?;
        }
    }
    Ok(())
}

/// A slice or a sum of lists is lazy, and would redo its work, unpaid, at each use.
fn list(value: Value) -> Result<Value, Error> {
    Ok(if value.kind() == ValueKind::Iterable { value.try_iter()?.collect() } else { value })
}

fn number(value: Value) -> Result<Value, Error> {
    match plain(value) {
        value if value.is_number() => Ok(value),
        value => Err(Cause::NotANumber(Sort::of(&value)).into()),
    }
}

/// What is missing is neither less nor more than anything. The library would rank `"5"` above 1000.
fn order(left: Value, right: Value) -> Result<Option<Ordering>, Error> {
    let left = plain(left);
    let right = plain(right);
    let is_missing = |value: &Value| value.is_undefined() || value.is_none();
    if is_missing(&left) || is_missing(&right) {
        return Ok(None);
    }
    if left.kind() != right.kind() {
        return Err(Cause::Incomparable(Sort::of(&left), Sort::of(&right)).into());
    }
    Ok(Some(left.cmp(&right)))
}

fn is_in(state: &State, item: Value, collection: Value) -> Result<bool, Error> {
    let item = plain(item);
    if collection.kind() != ValueKind::Seq {
        return Ok(!item.is_undefined() && tests::is_in(state, &item, &collection)?);
    }
    for member in collection.try_iter()? {
        weigh(state, &item, 0)?;
        if plain(member) == item {
            return Ok(true);
        }
    }
    Ok(false)
}

fn join(state: &State, list: Value, separator: Option<&str>) -> Result<String, Error> {
    let separator = separator.unwrap_or_default();
    let mut text = String::new();
    for (index, item) in list.try_iter()?.enumerate() {
        pay(state, separator.len() + BYTES_PER_FUEL)?;
        if index > 0 {
            text.push_str(separator);
        }
        text.push_str(&item.to_string());
    }
    Ok(text)
}

fn replace(state: &State, text: String, from: &str, to: &str) -> Result<String, Error> {
    pay(state, text.matches(from).count().saturating_mul(to.len()))?;
    Ok(text.replace(from, to))
}

fn truncate(text: String, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
