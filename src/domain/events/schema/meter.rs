//! Bounds what checking data may cost. The validator has no limit of its own, and with some schemas its time and
//! memory grow exponentially. But it reads the data only through the types here, which stop it when it has had enough.

use std::borrow::Cow;
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;
use std::{iter, ptr, slice};

use jsonschema::JsonType;
use jsonschema::json::{Array, Json, Node, NodeIdentity, Object, SerdeJson};
use rustix::time::{ClockId, clock_gettime};
use serde_json::{Map, Number, Value};

/// Reading the clock takes a system call, so it is done once in this many looks at the data.
const LOOKS_PER_READING: usize = 256;
/// A text may be searched by a pattern, so a long one counts as many looks.
const BYTES_PER_LOOK: usize = 4;

/// What one run of the validator may use.
#[derive(Clone, Copy, Default)]
pub struct Limits {
    /// On the clock of [`processor_time`].
    pub deadline: Duration,
    /// The validator keeps every error that it meets in a `oneOf` or `anyOf`.
    pub errors: usize,
    /// Of a text that a pattern or a format reads. Nothing can stop a pattern once it has begun.
    pub text_bytes: usize,
}

/// The run went past its limits.
pub struct Stopped {
    /// The value that each error so far was about.
    pub blamed: Vec<*const Value>,
}

#[derive(Default)]
struct Meter {
    limits: Limits,
    looks: usize,
    blamed: Vec<*const Value>,
}

/// What the meter unwinds the validator's stack with.
struct Stop;

thread_local! {
    static METER: RefCell<Meter> = RefCell::default();
}

/// How long this thread has been at work. Unlike the wall clock, it does not count against data that a busy machine
/// keeps waiting.
pub fn processor_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

pub fn within<T>(limits: Limits, validate: impl FnOnce() -> T) -> Result<T, Stopped> {
    METER.set(Meter { limits, ..Meter::default() });
    let outcome = catch_unwind(AssertUnwindSafe(validate));
    let meter = METER.take();
    match outcome {
        Ok(value) => Ok(value),
        Err(cause) if cause.is::<Stop>() => Err(Stopped { blamed: meter.blamed }),
        Err(panic) => resume_unwind(panic),
    }
}

fn stop_if(is_spent: impl FnOnce(&mut Meter) -> bool) {
    if METER.with_borrow_mut(is_spent) {
        resume_unwind(Box::new(Stop));
    }
}

fn count(looks: usize) {
    stop_if(|meter| {
        meter.looks += looks;
        if meter.looks < LOOKS_PER_READING {
            return false;
        }
        meter.looks = 0;
        processor_time() > meter.limits.deadline
    });
}

/// A value, an object or a list of the data, which counts each look at it.
#[derive(Clone, Copy)]
pub struct Metered<T>(pub T);

pub struct MeteredJson;

impl Json for MeteredJson {
    type Node<'a> = Metered<&'a Value>;
    type PreparedKey = String;
    type StringBuffer = ();

    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> String {
        key.to_owned()
    }

    fn with_string_node<T>((): &mut (), string: &str, check: impl FnOnce(Self::Node<'_>) -> T) -> T {
        check(Metered(&Value::from(string)))
    }
}

impl<'a> Metered<&'a Value> {
    fn look(&self) -> &'a Value {
        count(1);
        self.0
    }
}

impl<'a> Node<'a, MeteredJson> for Metered<&'a Value> {
    type Object = Metered<&'a Map<String, Value>>;
    type Array = Metered<&'a [Value]>;
    type Number = &'a Number;

    fn as_object(&self) -> Option<Self::Object> {
        self.look().as_object().map(Metered)
    }

    fn as_array(&self) -> Option<Self::Array> {
        self.look().as_array().map(|items| Metered(items.as_slice()))
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        let text = self.look().as_str()?;
        count(text.len() / BYTES_PER_LOOK);
        stop_if(|meter| text.len() > meter.limits.text_bytes);
        Some(text.into())
    }

    fn string_length(&self) -> Option<u64> {
        let text = self.look().as_str()?;
        count(text.len() / BYTES_PER_LOOK);
        Some(text.chars().count() as u64)
    }

    fn as_number(&self) -> Option<&'a Number> {
        self.look().as_number()
    }

    fn as_boolean(&self) -> Option<bool> {
        self.look().as_bool()
    }

    fn is_null(&self) -> bool {
        self.look().is_null()
    }

    fn json_type(&self) -> JsonType {
        Node::<SerdeJson>::json_type(&self.look())
    }

    fn equals_value(&self, expected: &Value) -> bool {
        jsonschema::json::cmp::equal(self.look(), expected)
    }

    /// Each error asks for the value that it is about, and would copy it. No message repeats data, so it gets none.
    fn to_value(&self) -> Cow<'a, Value> {
        stop_if(|meter| {
            meter.blamed.push(ptr::from_ref(self.0));
            meter.blamed.len() > meter.limits.errors || processor_time() > meter.limits.deadline
        });
        Cow::Owned(Value::Null)
    }

    fn identity(&self) -> Option<NodeIdentity> {
        Node::<SerdeJson>::identity(&self.look())
    }
}

impl<'a> Object<'a, MeteredJson> for Metered<&'a Map<String, Value>> {
    type Node = Metered<&'a Value>;
    type MemberName = &'a str;
    type MembersIter = iter::Map<serde_json::map::Iter<'a>, fn((&'a String, &'a Value)) -> (&'a str, Self::Node)>;

    fn len(&self) -> usize {
        self.0.len()
    }

    fn get(&self, key: &String) -> Option<Self::Node> {
        count(1);
        self.0.get(key).map(Metered)
    }

    fn members(&self) -> Self::MembersIter {
        self.0.iter().map(|(name, value)| {
            count(1 + name.len() / BYTES_PER_LOOK);
            stop_if(|meter| name.len() > meter.limits.text_bytes);
            (name, Metered(value))
        })
    }
}

impl<'a> Array<'a, MeteredJson> for Metered<&'a [Value]> {
    type Node = Metered<&'a Value>;
    type ElementsIter = iter::Map<slice::Iter<'a, Value>, fn(&'a Value) -> Self::Node>;

    fn len(&self) -> usize {
        self.0.len()
    }

    fn elements(&self) -> Self::ElementsIter {
        self.0.iter().map(|item| {
            count(1);
            Metered(item)
        })
    }

    fn is_unique(&self) -> bool {
        count(LOOKS_PER_READING);
        jsonschema::json::unique::is_unique(self.0)
    }
}
