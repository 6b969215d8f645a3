//! Compiles with minijinja, refuses the instructions whose cost has no bound, and meters the rest.

use minijinja::Value;
use minijinja::machinery::{self, CodeGenerator, Instruction, Instructions};
use serde::Serialize;
use serde_json::Value as Json;

use super::functions::{self, NUMERIC_FILTERS, TESTS};
use crate::domain::i18n::Message;
use crate::domain::problem::Problem;
use crate::domain::text;
use crate::msg;

/// The compiler recurses along a chain of operators, however long.
const STACK_BYTES: usize = 64 << 20;
const NAMES: [&str; 5] = ["id", "type", "createdAt", "workspaceId", "data"];

self_cell::self_cell!(
    pub struct Program {
        owner: String,
        #[covariant]
        dependent: Instructions,
    }
);

#[derive(Clone, Copy)]
pub enum Kind {
    Filter,
    Template,
}

pub fn compile(source: &str, kind: Kind) -> Result<Program, Problem> {
    stacker::grow(STACK_BYTES, || {
        Program::try_new(source.to_owned(), |source| {
            let mut generator = CodeGenerator::new("", source);
            let parsed = match kind {
                Kind::Filter => machinery::parse_expr(source)
                    .map(|tree| may_fold(source, &tree).then(|| generator.compile_expr(&tree))),
                Kind::Template => machinery::parse(source, "", Default::default())
                    .map(|tree| may_fold(source, &tree).then(|| generator.compile_stmt(&tree))),
            };
            let generated = parsed.map_err(|error| {
                let cause = text::excerpt(error.detail().unwrap_or_default());
                at(
                    msg!("template-syntax", cause = cause),
                    source,
                    error.range().map_or(source.len(), |range| range.start),
                )
            })?;
            generated.ok_or_else(|| at(msg!("template-not-allowed"), source, source.find('*').unwrap_or(0)))?;
            meter(&generator.finish().0)
        })
    })
}

/// Constants are computed while compiling, where nothing is metered, and `[1] * 30000000` is one.
fn may_fold(source: &str, tree: &impl Serialize) -> bool {
    !source.contains('*') || serde_json::to_value(tree).is_ok_and(|tree| !repeats_a_list(&tree))
}

fn repeats_a_list(node: &Json) -> bool {
    match node {
        Json::Array(children) => children.iter().any(repeats_a_list),
        Json::Object(fields) => (node["op"] == "Mul" && has_list_operand(node)) || fields.values().any(repeats_a_list),
        _ => false,
    }
}

fn has_list_operand(operation: &Json) -> bool {
    [&operation["left"], &operation["right"]].into_iter().any(|operand| {
        let inner = &operand["inner"][0];
        matches!(operand["expr"].as_str(), Some("List" | "Tuple"))
            || (matches!(inner["op"].as_str(), Some("Add" | "ScAnd" | "ScOr")) && has_list_operand(inner))
    })
}

fn at(message: Message, source: &str, offset: usize) -> Problem {
    let before = &source[..source.floor_char_boundary(offset)];
    let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
    Problem::new("invalid_expression", message.with("line", before.matches('\n').count() + 1).with("column", column))
}

/// Placed at an instruction or, since not all have a place of their own, on its line.
pub fn problem(message: Message, instructions: &Instructions<'_>, index: u32) -> Problem {
    let (source, line) = (instructions.source(), instructions.get_line(index).unwrap_or(1));
    let line_start = source.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    let name = if let Some(Instruction::Lookup(name)) = instructions.get(index) { name } else { "" };
    let guess = line_start + source[line_start..].find(name).unwrap_or(0);
    at(message, source, instructions.get_span(index).map_or(guess, |span| span.start_offset as usize))
}

fn call<'s>(name: &'s str, arguments: u16) -> Instruction<'s> {
    Instruction::ApplyFilter(name, Some(arguments), functions::slot(name).expect("one of our own"))
}

/// Applies a function to each of the last one or two values.
fn on_operands<'s>(name: &'s str, operands: u16) -> Vec<Instruction<'s>> {
    match operands {
        1 => vec![call(name, 1)],
        _ => vec![call(name, 1), Instruction::Swap, call(name, 1), Instruction::Swap],
    }
}

/// What runs in place of an instruction, and whether it leaves a value that may be large.
fn replacement<'s>(instruction: &Instruction<'s>, locals: &[&str]) -> Result<(Vec<Instruction<'s>>, bool), Message> {
    use Instruction::*;
    let after = |before: Vec<Instruction<'s>>| before.into_iter().chain([instruction.clone()]).collect::<Vec<_>>();
    Ok(match instruction {
        Lookup(name) if !NAMES.contains(name) && !locals.contains(name) => {
            return Err(msg!("template-unknown-name", name = text::excerpt(name)));
        }
        Lookup(_) | GetAttr(_) | GetItem | LoadConst(_) | StringConcat | BuildList(_) | BuildMap(_) | BuildTuple(_) => {
            (after(vec![]), true)
        }
        EmitRaw(raw) => (after(vec![LoadConst(Value::from(*raw)), call("_weigh", 1), DiscardTop]), false),
        Slice => (vec![Slice, call("_list", 1)], true),
        Add => ([after(on_operands("_plain", 2)), vec![call("_list", 1)]].concat(), true),
        // `*` would also repeat a text or a list.
        Sub | Mul | Div | IntDiv | Rem | Pow => (after(on_operands("_number", 2)), false),
        Neg => (after(on_operands("_number", 1)), false),
        Eq | Ne | CompareAndPreserve(_) => (after(on_operands("_plain", 2)), false),
        Lt => (vec![call("_lt", 2)], false),
        Lte => (vec![call("_lte", 2)], false),
        Gt => (vec![Swap, call("_lt", 2)], false),
        Gte => (vec![Swap, call("_lte", 2)], false),
        In => (vec![call("_in", 2)], false),
        ApplyFilter(name, Some(arguments), _) if functions::slot(name).is_some() && !name.starts_with('_') => {
            let before = if NUMERIC_FILTERS.contains(name) { on_operands("_plain", *arguments) } else { Vec::new() };
            (before.into_iter().chain([call(name, *arguments)]).collect(), true)
        }
        PerformTest(name, Some(arguments), _) if TESTS.contains(name) => {
            (after(on_operands("_plain", *arguments)), false)
        }
        ApplyFilter(name, ..) | PerformTest(name, ..) | CallFunction(name, _) | CallMethod(name, _) => {
            return Err(msg!("template-unknown-function", name = text::excerpt(name)));
        }
        Not | Emit | StoreLocal(_) | UnpackList(_) | PushLoop(_) | PushWith | Iterate(_) | PushDidNotIterate
        | PopFrame | PopLoopFrame | Jump(_) | JumpIfFalse(_) | JumpIfFalseOrPop(_) | JumpIfTrueOrPop(_) | DupTop
        | DiscardTop | Swap => (after(vec![]), false),
        _ => return Err(msg!("template-not-allowed")),
    })
}

fn meter<'s>(original: &Instructions<'s>) -> Result<Instructions<'s>, Problem> {
    let all: Vec<_> = (0..).map_while(|index| original.get(index)).collect();
    let stored = all
        .iter()
        .filter_map(|instruction| if let Instruction::StoreLocal(name) = instruction { Some(*name) } else { None });
    let locals: Vec<_> = stored.chain(["loop"]).collect();

    let (mut metered, mut moved_to) = (Instructions::new(original.name(), original.source()), Vec::new());
    let mut length = 0;
    for (index, instruction) in (0..).zip(&all) {
        moved_to.push(length);
        let (mut steps, may_be_large) =
            replacement(instruction, &locals).map_err(|message| problem(message, original, index))?;
        // `data.id` costs what `id` weighs, and not all of `data`.
        if may_be_large && !matches!(original.get(index + 1), Some(Instruction::GetAttr(_))) {
            steps.push(call("_weigh", 1));
        }
        for step in steps {
            length = 1 + match original.get_span(index) {
                Some(span) => metered.add_with_span(step, span),
                None => metered.add_with_line(step, original.get_line(index).unwrap_or(1) as u16),
            };
        }
    }
    moved_to.push(length);

    for index in 0..length {
        use Instruction::*;
        if let Some(
            Iterate(target) | Jump(target) | JumpIfFalse(target) | JumpIfFalseOrPop(target) | JumpIfTrueOrPop(target),
        ) = metered.get_mut(index)
        {
            *target = moved_to[*target as usize];
        }
    }
    Ok(metered)
}
