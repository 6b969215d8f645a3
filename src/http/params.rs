//! The fields of a query string or a form.

use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde::de::value::{self, MapDeserializer};

use super::query::PageQuery;
use crate::app::Result;
use crate::app::page::Paging;
use crate::domain::id::Id;
use crate::domain::problem::{At, Problem};
use crate::domain::{limits, text};

#[derive(Clone, Default)]
pub struct Params(Vec<(String, String)>);

impl Params {
    /// It keeps one field more than the limit, which is enough to [refuse](Self::check_size) the rest.
    pub fn parse(encoded: &[u8]) -> Self {
        Self(url::form_urlencoded::parse(encoded).into_owned().take(limits::FORM_FIELDS + 1).collect())
    }

    pub fn check_size(&self) -> Result<()> {
        Ok(text::at_most_items(self.0.len(), limits::FORM_FIELDS)?)
    }

    /// Without surrounding spaces; blank means absent.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.filled().filter(move |(key, _)| *key == name).map(|(_, value)| value)
    }

    /// Every field, exactly as it was typed.
    pub fn pairs(&self) -> &[(String, String)] {
        &self.0
    }

    /// Of the blank fields too.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_str()).unique()
    }

    /// What [`Self::parse`] reads.
    pub fn encoded(&self) -> String {
        url::form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.0).finish()
    }

    /// The fields that are not blank, without their surrounding spaces.
    fn filled(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.trim())).filter(|(_, value)| !value.is_empty())
    }

    /// Fills a struct of [`Param`](super::Param)s that is marked `#[serde(default)]`. Other names are ignored.
    pub fn read<Q: DeserializeOwned>(&self) -> Q {
        let values_by_name = self.filled().into_group_map();
        let fields = MapDeserializer::<_, value::Error>::new(values_by_name.into_iter());
        Q::deserialize(fields).expect("a Param takes any values, or none")
    }

    /// Exactly as it was typed, for a password or for showing a form again.
    pub fn raw(&self, name: &str) -> &str {
        self.0.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value)
    }

    pub fn with(mut self, name: &str, value: impl Into<String>) -> Self {
        self.0.push((name.to_owned(), value.into()));
        self
    }

    /// Takes a field from `other` with all its values, as they were typed, in place of its own.
    pub fn with_field_of(self, other: &Self, name: &str) -> Self {
        let mut params = self.without(name);
        params.0.extend(other.0.iter().filter(|(key, _)| key == name).cloned());
        params
    }

    pub fn without(mut self, name: &str) -> Self {
        self.0.retain(|(key, _)| key != name);
        self
    }

    pub fn paging<I: Id>(&self) -> Result<Paging<I>> {
        Ok(self.read::<PageQuery>().paging()?)
    }

    /// A problem that `parse` finds is placed at the field.
    pub fn parsed<T>(&self, name: &str, parse: impl Fn(&str) -> std::result::Result<T, Problem>) -> Result<Option<T>> {
        Ok(self.get(name).map(parse).transpose().at(name)?)
    }
}
