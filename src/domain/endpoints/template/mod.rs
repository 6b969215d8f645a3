//! Filters and templates, on minijinja. `compile` admits only what can be metered, and makes each step
//! pay in fuel for the bytes that it handles, so fuel bounds time and memory alike.

pub mod compile;
mod fault;
pub mod functions;
pub mod value;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use bytes::Bytes;
use minijinja::machinery::{self, Instruction};
use minijinja::{AutoEscape, Environment, ErrorKind, UndefinedBehavior};
use serde_json::value::RawValue;

use self::compile::{Kind, Program};
pub use self::fault::{Cause, Fault};
pub use self::value::Envelope;
use crate::domain::events::event::Origin;
use crate::domain::problem::Problem;
use crate::domain::{limits, text};
use crate::msg;

/// A step costs one, and so do [`functions::BYTES_PER_FUEL`] bytes.
const QUICK_FUEL: u64 = 4_000;
const FILTER_FUEL: u64 = 80_000;
const FULL_FUEL: u64 = 300_000;
/// Reading the envelope is not metered, so a quick rendering takes only small ones.
const QUICK_BYTES: usize = 32 * 1024;

static QUICK: LazyLock<Environment> = LazyLock::new(|| functions::environment(QUICK_FUEL, UndefinedBehavior::Lenient));
/// Looking inside what is missing gives a missing value, so `data.customer.id == 42` says no if there is no customer.
static FOR_FILTERS: LazyLock<Environment> =
    LazyLock::new(|| functions::environment(FILTER_FUEL, UndefinedBehavior::Chainable));
static FULL: LazyLock<Environment> = LazyLock::new(|| functions::environment(FULL_FUEL, UndefinedBehavior::Lenient));
/// A ping has none of the data that a template expects, however deep it looks.
static FOR_PINGS: LazyLock<Environment> =
    LazyLock::new(|| functions::environment(FULL_FUEL, UndefinedBehavior::Chainable));

fn run(
    program: &Program,
    environment: &Environment<'static>,
    envelope: &Envelope,
    output: &mut String,
) -> Result<bool, minijinja::Error> {
    let blocks = BTreeMap::new();
    let mut output = machinery::make_string_output(output);
    let (result, _) = machinery::eval(
        environment,
        program.borrow_dependent(),
        envelope.value(),
        &blocks,
        &mut output,
        AutoEscape::None,
    )?;
    Ok(result.is_some_and(|value| value.is_true()))
}

/// Whether an event passes, or why that cannot be told.
pub type Verdict = Result<bool, Fault>;

/// It has no program if its source does not compile.
pub struct Filter(Option<Program>);

impl Filter {
    pub fn compile(source: &str) -> Result<Self, Problem> {
        let program = compile::compile(text::required(source, limits::FILTER_CHARS)?, Kind::Filter)?;
        Ok(Self(Some(program)))
    }

    /// It compiled when it was saved. If it ever does not, it errs for every event, so that none slips through.
    pub fn of_stored(source: &str) -> Self {
        Self::compile(source).unwrap_or(Self(None))
    }

    pub fn passes(&self, envelope: &Envelope) -> Verdict {
        let program = self.0.as_ref().ok_or(Cause::DoesNotCompile)?;
        run(program, &FOR_FILTERS, envelope, &mut String::new()).map_err(Fault::from)
    }
}

pub struct Template(Program);

impl Template {
    pub fn compile(source: &str) -> Result<Self, Problem> {
        compile::compile(text::required(source, limits::TEMPLATE_CHARS)?, Kind::Template).map(Self)
    }

    /// For saving: also refuses one that goes wrong whatever the event's data is.
    pub fn check(source: &str) -> Result<Self, Problem> {
        let template = Self::compile(source)?;
        template.check_quotes()?;
        let empty = r#"{"id":"evt_0","type":"steel.ping","createdAt":"","workspaceId":"","data":{}}"#;
        let mut output = String::new();
        let fault = match run(&template.0, &FOR_PINGS, &Envelope::new(empty.into()), &mut output) {
            Ok(_) => finish(output).err(),
            Err(error) => (error.kind() == ErrorKind::OutOfFuel).then(|| error.into()),
        };
        match fault {
            Some(fault) => Err(Problem::new("invalid_template", msg!("template-fails", cause = fault.message()))),
            None => Ok(template),
        }
    }

    /// `"Order {{ id }}"` is the commonest mistake: the value brings quotes of its own.
    fn check_quotes(&self) -> Result<(), Problem> {
        let instructions = self.0.borrow_dependent();
        let mut is_in_string = false;
        for (at, instruction) in (0..).map_while(|at| Some((at, instructions.get(at)?))) {
            match instruction {
                Instruction::EmitRaw(raw) => {
                    is_in_string ^= raw.replace("\\\\", "").replace("\\\"", "").matches('"').count() % 2 == 1
                }
                Instruction::Emit if is_in_string => {
                    return Err(compile::problem(msg!("template-inside-quotes"), instructions, at));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// `None` if it takes more than a fraction of a millisecond. Then call [`render`](Self::render) on another thread.
    pub fn render_quickly(&self, body: &Bytes, origin: Origin) -> Option<String> {
        if body.len() > QUICK_BYTES || origin == Origin::Ping {
            return None;
        }
        let mut output = String::with_capacity(256);
        run(&self.0, &QUICK, &Envelope::new(body.clone()), &mut output).ok()?;
        finish(output).ok()
    }

    pub fn render(&self, body: &Bytes, origin: Origin) -> Result<String, Fault> {
        let environment = if origin == Origin::Ping { &FOR_PINGS } else { &FULL };
        let mut output = String::new();
        run(&self.0, environment, &Envelope::new(body.clone()), &mut output)?;
        finish(output)
    }
}

fn finish(output: String) -> Result<String, Fault> {
    if output.len() > limits::RENDERED_BYTES {
        return Err(Cause::BodyTooLarge.into());
    }
    let invalid = |error: serde_json::Error| Cause::BodyNotJson { line: error.line(), column: error.column() };
    serde_json::from_str::<&RawValue>(&output).map_err(invalid)?;
    Ok(output)
}
