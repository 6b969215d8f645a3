//! Reads a JSON object into a struct, with errors that name the field and can be translated.
//! `serde_json` does the parsing; its own errors are only English text.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::{fmt, vec};

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};
use serde_json::value::RawValue;

use crate::domain::i18n::Message;
use crate::domain::problem::Problem;
use crate::domain::{json, text};
use crate::msg;

/// More than any input has, so the first of too many is always an error by itself.
const MOST_FIELDS: usize = 64;

pub fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Problem> {
    T::deserialize(object(text)?).map_err(|error| error.0)
}

fn object<'a>(text: &'a str) -> Result<Object<'a>, Problem> {
    let members: Members<'a> = serde_json::from_str(text).map_err(|error| {
        if error.is_data() { wrong_type(msg!("expected-object")).0 } else { json::syntax_problem(&error) }
    })?;
    Ok(Object { members: members.0.into_iter(), current: None })
}

#[derive(Debug, thiserror::Error)]
#[error("{0:?}")]
struct FieldError(Problem);

fn wrong_type(expected: Message) -> FieldError {
    FieldError(Problem::new("invalid_type", expected))
}

impl de::Error for FieldError {
    fn custom<T: fmt::Display>(_: T) -> Self {
        wrong_type(msg!("invalid-value"))
    }

    fn unknown_field(field: &str, known: &'static [&'static str]) -> Self {
        Self(
            Problem::new("unknown_field", msg!("unknown-field", known = known.join(", ")))
                .at(text::excerpt(field).as_str()),
        )
    }

    fn missing_field(field: &'static str) -> Self {
        Self(text::missing().at(field))
    }

    fn duplicate_field(field: &'static str) -> Self {
        Self(Problem::new("duplicate_field", msg!("duplicate-field")).at(field))
    }
}

#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

struct Members<'a>(Vec<(Name<'a>, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
            self.0.truncate(MOST_FIELDS);
        }
        Ok(self)
    }
}

struct Object<'a> {
    members: vec::IntoIter<(Name<'a>, &'a RawValue)>,
    current: Option<(Name<'a>, &'a RawValue)>,
}

impl<'de> Deserializer<'de> for Object<'de> {
    type Error = FieldError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        visitor.visit_map(self)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

impl<'de> MapAccess<'de> for Object<'de> {
    type Error = FieldError;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, FieldError> {
        self.current = self.members.next();
        self.current.as_ref().map(|(name, _)| seed.deserialize(name.0.as_ref().into_deserializer())).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, FieldError> {
        let (name, value) = self.current.take().expect("a value follows its key");
        seed.deserialize(Value(value)).map_err(|error| FieldError(error.0.at(name.0.as_ref())))
    }
}

/// One field's value. What the struct asks it for tells what was expected.
struct Value<'a>(&'a RawValue);

macro_rules! expecting {
    ($($method:ident => $message:expr,)+) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
            self.0.$method(visitor).map_err(|_| wrong_type($message))
        }
    )+};
}

impl<'de> Deserializer<'de> for Value<'de> {
    type Error = FieldError;

    expecting! {
        deserialize_any => msg!("invalid-value"),
        deserialize_bool => msg!("expected-boolean"),
        deserialize_i64 => msg!("expected-integer"),
        deserialize_string => msg!("expected-text"),
        deserialize_seq => msg!("expected-list"),
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        if self.0.get() == "null" { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        visitor.visit_map(object(self.0.get()).map_err(FieldError)?)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, FieldError> {
        self.deserialize_map(visitor)
    }

    /// This is how a `Verbatim` or a `RawValue` asks for its text.
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, FieldError> {
        match name {
            "Verbatim" => visitor.visit_newtype_struct(BorrowedStrDeserializer::new(self.0.get())),
            _ => self.0.deserialize_newtype_struct(name, visitor).map_err(de::Error::custom),
        }
    }

    forward_to_deserialize_any! {
        i8 i16 i32 u8 u16 u32 u64 f32 f64 char str bytes byte_buf unit unit_struct tuple tuple_struct enum
        identifier ignored_any
    }
}

/// A list that keeps one item more than `MOST`, which is enough to refuse it without holding the rest.
pub struct Capped<T, const MOST: usize>(pub Vec<T>);

impl<'de, T: Deserialize<'de>, const MOST: usize> Deserialize<'de> for Capped<T, MOST> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(CappedVisitor(PhantomData))
    }
}

struct CappedVisitor<T, const MOST: usize>(PhantomData<T>);

impl<'de, T: Deserialize<'de>, const MOST: usize> Visitor<'de> for CappedVisitor<T, MOST> {
    type Value = Capped<T, MOST>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while items.len() <= MOST
            && let Some(item) = list.next_element()?
        {
            items.push(item);
        }
        while items.len() > MOST && list.next_element::<IgnoredAny>()?.is_some() {}
        Ok(Capped(items))
    }
}
