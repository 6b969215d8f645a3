//! JSON text as template values. Only what is looked into is parsed, and what is passed on keeps its text.

use std::fmt::{self, Write};
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use bytestring::ByteString;
use indexmap::IndexMap;
use minijinja::Value;
use minijinja::value::{Enumerator, Object, ObjectRepr, ValueKind};
use serde_json::value::RawValue;

/// An event's body, which several filters can share.
pub struct Envelope(Value);

impl Envelope {
    pub fn new(body: Bytes) -> Self {
        Self(from_json(ByteString::try_from(body).unwrap_or_default()))
    }

    pub(super) fn value(&self) -> Value {
        self.0.clone()
    }
}

#[derive(Debug)]
struct Json {
    text: ByteString,
    members: OnceLock<IndexMap<String, Value>>,
    items: OnceLock<Vec<Value>>,
}

fn from_json(text: ByteString) -> Value {
    match &*text {
        "true" | "false" => Value::from(text == "true"),
        "null" | "" => Value::from(()),
        quoted if quoted.starts_with('"') && !quoted.contains('\\') => Value::from(&quoted[1..quoted.len() - 1]),
        quoted
            if quoted.starts_with('"')
                && let Ok(unquoted) = serde_json::from_str::<String>(quoted) =>
        {
            Value::from(unquoted)
        }
        whole
            if whole != "-0"
                && let Ok(number) = whole.parse::<i64>() =>
        {
            Value::from(number)
        }
        // Objects and lists, and the numbers that a float would spell another way, such as 10.50.
        _ => Value::from_object(Json { text, members: OnceLock::new(), items: OnceLock::new() }),
    }
}

impl Json {
    fn part(&self, raw: &RawValue) -> Value {
        from_json(self.text.slice_ref(raw.get()))
    }

    fn members(&self) -> &IndexMap<String, Value> {
        // Names are read as bytes, since one may hold half a surrogate pair.
        let parse = || serde_json::from_str::<IndexMap<Bytes, &RawValue>>(&self.text).unwrap_or_default();
        self.members.get_or_init(|| {
            parse()
                .into_iter()
                .map(|(name, raw)| (String::from_utf8_lossy(&name).into_owned(), self.part(raw)))
                .collect()
        })
    }

    fn items(&self) -> &[Value] {
        let parse = || serde_json::from_str::<Vec<&RawValue>>(&self.text).unwrap_or_default();
        self.items.get_or_init(|| parse().into_iter().map(|raw| self.part(raw)).collect())
    }
}

impl Object for Json {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        match self.text.as_bytes()[0] {
            b'{' => ObjectRepr::Map,
            b'[' => ObjectRepr::Seq,
            _ => ObjectRepr::Plain,
        }
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        match key.as_str() {
            Some(name) => self.get_value_by_str(name),
            None => self.items().get(key.as_usize()?).cloned(),
        }
    }

    fn get_value_by_str(self: &Arc<Self>, name: &str) -> Option<Value> {
        self.members().get(name).cloned()
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        match self.repr() {
            ObjectRepr::Map => {
                Enumerator::Values(self.members().keys().map(|name| Value::from(name.as_str())).collect())
            }
            ObjectRepr::Seq => Enumerator::Seq(self.items().len()),
            _ => Enumerator::NonEnumerable,
        }
    }

    fn is_true(self: &Arc<Self>) -> bool {
        self.text.parse::<f64>().map_or_else(|_| self.enumerator_len() != Some(0), |number| number != 0.0)
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// The publisher's own text of a value, if it has been kept.
pub fn text_of(value: &Value) -> Option<&str> {
    value.downcast_object_ref::<Json>().map(|json| &*json.text)
}

/// A number that was kept as text, as one to compute with. Anything else stays as it is.
pub fn plain(value: Value) -> Value {
    let number =
        |text: &str| text.parse::<i128>().map(Value::from).ok().or_else(|| text.parse::<f64>().map(Value::from).ok());
    text_of(&value).and_then(number).unwrap_or(value)
}

pub fn to_json(value: &Value) -> String {
    let mut text = String::new();
    write_json(&mut text, value).expect("a string takes any text");
    text
}

pub fn write_json(out: &mut impl Write, value: &Value) -> fmt::Result {
    if let Some(text) = text_of(value) {
        return out.write_str(text);
    }
    match value.kind() {
        ValueKind::Undefined | ValueKind::None => out.write_str("null"),
        ValueKind::Bool => write!(out, "{}", value.is_true()),
        ValueKind::Number => write!(out, "{value}"),
        ValueKind::Seq | ValueKind::Iterable => write_list(out, value),
        ValueKind::Map => write_object(out, value),
        _ => write_string(out, value),
    }
}

fn write_string(out: &mut impl Write, value: &Value) -> fmt::Result {
    write!(out, "{}", serde_json::Value::from(value.to_string()))
}

fn write_list(out: &mut impl Write, list: &Value) -> fmt::Result {
    out.write_char('[')?;
    for (index, item) in list.try_iter().into_iter().flatten().enumerate() {
        if index > 0 {
            out.write_char(',')?;
        }
        write_json(out, &item)?;
    }
    out.write_char(']')
}

fn write_object(out: &mut impl Write, map: &Value) -> fmt::Result {
    out.write_char('{')?;
    for (index, key) in map.try_iter().into_iter().flatten().enumerate() {
        if index > 0 {
            out.write_char(',')?;
        }
        write_string(out, &key)?;
        out.write_char(':')?;
        write_json(out, &map.get_item(&key).unwrap_or_default())?;
    }
    out.write_char('}')
}
