//! Reads a JSON object into a struct, with errors that name the field and can be translated.
//!
//! `serde_json` does the parsing. It splits the object into its members, and this file hands them to the
//! struct one by one, so that serde reports each mistake to an error type of ours.
//!
//! No library does that part. `serde_path_to_error` and `eserde` add the field's path, but tell a missing,
//! unknown or repeated field from a wrong type only in English text. They also take an array for a struct.

use std::borrow::Cow;
use std::{fmt, vec};

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};
use serde_json::value::RawValue;

use crate::domain::i18n::Message;
use crate::domain::problem::Problem;
use crate::domain::{json, text};
use crate::msg;

/// Bounds the memory that an object can take. No struct has this many fields, so an object that is cut
/// off here is refused anyway, for an unknown or repeated one.
const MOST_FIELDS: usize = 64;

pub fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Problem> {
    let object = Object::split(text)?;
    T::deserialize(object).map_err(|FieldError(problem)| problem)
}

/// A [`Problem`], in the form that serde asks of an error.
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
        let problem = Problem::new("unknown_field", msg!("unknown-field", known = known.join(", ")));
        Self(problem.at(text::excerpt(field).as_str()))
    }

    fn missing_field(field: &'static str) -> Self {
        Self(text::missing().at(field))
    }

    fn duplicate_field(field: &'static str) -> Self {
        Self(Problem::new("duplicate_field", msg!("duplicate-field")).at(field))
    }
}

/// Borrowed from the text, unless it has an escape in it.
#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

/// A field's name, and its value as JSON text.
type Member<'a> = (Name<'a>, &'a RawValue);

/// An object's members in their order, repeats included.
struct Object<'a> {
    members: vec::IntoIter<Member<'a>>,
    /// The member whose name the struct has seen, and whose value it asks for next.
    current: Option<Member<'a>>,
}

impl<'a> Object<'a> {
    fn split(text: &'a str) -> Result<Self, Problem> {
        match serde_json::from_str(text) {
            Ok(object) => Ok(object),
            Err(error) if error.is_data() => Err(Problem::new("invalid_type", msg!("expected-object"))),
            Err(error) => Err(json::syntax_problem(&error)),
        }
    }
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ObjectVisitor)
    }
}

struct ObjectVisitor;

impl<'de> Visitor<'de> for ObjectVisitor {
    type Value = Object<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Object<'de>, A::Error> {
        let mut members = Vec::new();
        while let Some(member) = map.next_entry()? {
            if members.len() < MOST_FIELDS {
                members.push(member);
            }
        }
        Ok(Object { members: members.into_iter(), current: None })
    }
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
        let Some((Name(name), _)) = &self.current else { return Ok(None) };
        seed.deserialize(name.as_ref().into_deserializer()).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, FieldError> {
        let (Name(name), value) = self.current.take().expect("a value follows its key");
        seed.deserialize(Value(value)).map_err(|FieldError(problem)| FieldError(problem.at(name.as_ref())))
    }
}

/// One field's value. The method by which the struct asks for it tells which type was expected.
struct Value<'a>(&'a RawValue);

/// Methods that leave the value to `serde_json`, and give the message if it fails.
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
        let object = Object::split(self.0.get()).map_err(FieldError)?;
        visitor.visit_map(object)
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
