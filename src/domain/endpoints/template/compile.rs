//! Compiles with minijinja, refuses the instructions whose cost has no bound, and meters the rest.

use minijinja::Value;
use minijinja::machinery::{self, CodeGenerator, Instruction, Instructions, Token};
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
    stacker::grow(STACK_BYTES, || Program::try_new(source.to_owned(), |source| meter(&generate(source, kind)?)))
}

/// The numbers with a decimal point, as they are spelled, up to the first syntax error.
pub fn decimals(source: &str, kind: Kind) -> impl Iterator<Item = &str> {
    let is_expression = matches!(kind, Kind::Filter);
    let tokens = machinery::tokenize(source, is_expression, Default::default()).map_while(Result::ok);
    let decimals = tokens.filter(|(token, _)| matches!(token, Token::Float(_)));
    decimals.filter_map(|(_, span)| source.get(span.start_offset as usize..span.end_offset as usize))
}

/// The library's own instructions, which are not metered yet.
fn generate(source: &str, kind: Kind) -> Result<Instructions<'_>, Problem> {
    let mut generator = CodeGenerator::new("", source);
    match kind {
        Kind::Filter => {
            let tree = machinery::parse_expr(source).map_err(|error| syntax_problem(&error, source))?;
            check_constants(source, &tree)?;
            generator.compile_expr(&tree);
        }
        Kind::Template => {
            let tree =
                machinery::parse(source, "", Default::default()).map_err(|error| syntax_problem(&error, source))?;
            check_constants(source, &tree)?;
            generator.compile_stmt(&tree);
        }
    }
    Ok(generator.finish().0)
}

/// The library says what it expected only in English, so this goes by the place where it stopped.
fn syntax_problem(error: &minijinja::Error, source: &str) -> Problem {
    let place = error.range().unwrap_or(source.len()..source.len());
    let start = source.floor_char_boundary(place.start);
    let end = source.ceil_char_boundary(place.end).max(start);
    let near = text::excerpt(&text::one_line(&source[start..end]));
    let message = match near.as_str() {
        "" => msg!("template-syntax-unfinished"),
        "=" | "!" | "&" | "|" => msg!("template-syntax-operator", near = near),
        _ if end == source.len() => msg!("template-syntax-at-end", near = near),
        _ => msg!("template-syntax", near = near),
    };
    at(message, source, start)
}

/// Constants are computed while compiling, where nothing is metered, and `[1] * 30000000` is one.
fn check_constants(source: &str, tree: &impl Serialize) -> Result<(), Problem> {
    let Some(first_star) = source.find('*') else { return Ok(()) };
    match serde_json::to_value(tree) {
        Ok(tree) if !repeats_a_list(&tree) => Ok(()),
        _ => Err(at(msg!("template-not-allowed"), source, first_star)),
    }
}

/// The library has no visitor for its tree, so this reads the tree as JSON. The compiler cannot check the names here:
/// the test `repeating_a_list_is_refused_however_it_is_written` has a case for each.
fn repeats_a_list(node: &Json) -> bool {
    match node {
        Json::Array(children) => children.iter().any(repeats_a_list),
        Json::Object(fields) => (node["op"] == "Mul" && has_list_operand(node)) || fields.values().any(repeats_a_list),
        _ => false,
    }
}

fn has_list_operand(operation: &Json) -> bool {
    is_list(&operation["left"]) || is_list(&operation["right"])
}

/// Whether it is a list, or a sum, an `and` or an `or` that may give one.
fn is_list(expression: &Json) -> bool {
    if matches!(expression["expr"].as_str(), Some("List" | "Tuple")) {
        return true;
    }
    let operation = &expression["inner"][0];
    matches!(operation["op"].as_str(), Some("Add" | "ScAnd" | "ScOr")) && has_list_operand(operation)
}

fn at(message: Message, source: &str, offset: usize) -> Problem {
    let before = &source[..source.floor_char_boundary(offset)];
    let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
    Problem::new("invalid_expression", message.with("line", before.matches('\n').count() + 1).with("column", column))
}

/// Placed at an instruction or, since not all have a place of their own, on its line.
pub fn problem(message: Message, instructions: &Instructions<'_>, index: u32) -> Problem {
    let source = instructions.source();
    let line = instructions.get_line(index).unwrap_or(1);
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

/// What runs in place of an instruction. Each is named in full, because a bare name that the library had dropped
/// would still compile, as a pattern that matches anything.
fn replacement<'s>(instruction: &Instruction<'s>, locals: &[&str]) -> Result<Vec<Instruction<'s>>, Message> {
    use Instruction as Op;
    let itself = vec![instruction.clone()];
    Ok(match instruction {
        Op::Lookup(name) if !NAMES.contains(name) && !locals.contains(name) => {
            return Err(msg!("template-unknown-name", name = text::excerpt(name)));
        }
        Op::EmitRaw(raw) => {
            [vec![Op::LoadConst(Value::from(*raw)), call("_weigh", 1), Op::DiscardTop], itself].concat()
        }
        Op::Slice => vec![Op::Slice, call("_list", 1)],
        Op::Add => [on_operands("_plain", 2), itself, vec![call("_list", 1)]].concat(),
        // `*` would also repeat a text or a list.
        Op::Sub | Op::Mul | Op::Div | Op::IntDiv | Op::Rem | Op::Pow => [on_operands("_number", 2), itself].concat(),
        Op::Neg => [on_operands("_number", 1), itself].concat(),
        Op::Eq | Op::Ne | Op::CompareAndPreserve(_) => [on_operands("_plain", 2), itself].concat(),
        Op::Lt => vec![call("_lt", 2)],
        Op::Lte => vec![call("_lte", 2)],
        Op::Gt => vec![Op::Swap, call("_lt", 2)],
        Op::Gte => vec![Op::Swap, call("_lte", 2)],
        Op::In => vec![call("_in", 2)],
        Op::ApplyFilter(name, Some(arguments), _) if NUMERIC_FILTERS.contains(name) => {
            [on_operands("_plain", *arguments), vec![call(name, *arguments)]].concat()
        }
        Op::ApplyFilter(name, Some(arguments), _) if functions::slot(name).is_some() && !name.starts_with('_') => {
            vec![call(name, *arguments)]
        }
        Op::PerformTest(name, Some(arguments), _) if TESTS.contains(name) => {
            [on_operands("_plain", *arguments), itself].concat()
        }
        Op::ApplyFilter(name, ..) | Op::PerformTest(name, ..) | Op::CallFunction(name, _) | Op::CallMethod(name, _) => {
            return Err(msg!("template-unknown-function", name = text::excerpt(name)));
        }
        Op::Lookup(_) | Op::GetAttr(_) | Op::GetItem | Op::LoadConst(_) | Op::StoreLocal(_) => itself,
        Op::StringConcat | Op::BuildList(_) | Op::BuildMap(_) | Op::BuildTuple(_) | Op::UnpackList(_) => itself,
        Op::PushLoop(_) | Op::Iterate(_) | Op::PushDidNotIterate | Op::PopLoopFrame => itself,
        Op::Jump(_) | Op::JumpIfFalse(_) | Op::JumpIfFalseOrPop(_) | Op::JumpIfTrueOrPop(_) => itself,
        Op::Not | Op::Emit | Op::PushWith | Op::PopFrame | Op::DupTop | Op::DiscardTop | Op::Swap => itself,
        _ => return Err(msg!("template-not-allowed")),
    })
}

fn may_leave_a_large_value(instruction: &Instruction<'_>) -> bool {
    use Instruction as Op;
    matches!(
        instruction,
        Op::Lookup(_)
            | Op::GetAttr(_)
            | Op::GetItem
            | Op::Slice
            | Op::LoadConst(_)
            | Op::Add
            | Op::StringConcat
            | Op::BuildList(_)
            | Op::BuildMap(_)
            | Op::BuildTuple(_)
            | Op::ApplyFilter(..)
    )
}

fn meter<'s>(original: &Instructions<'s>) -> Result<Instructions<'s>, Problem> {
    let all: Vec<_> = (0..).map_while(|index| original.get(index)).collect();
    let mut locals = vec!["loop"];
    for instruction in &all {
        if let Instruction::StoreLocal(name) = instruction {
            locals.push(name);
        }
    }

    let mut metered = Instructions::new(original.name(), original.source());
    // Where each of the original instructions now starts, for the jumps.
    let mut moved_to = Vec::new();
    let mut length = 0;
    for (index, instruction) in (0..).zip(&all) {
        moved_to.push(length);
        let mut steps = replacement(instruction, &locals).map_err(|message| problem(message, original, index))?;
        // `data.id` costs what `id` weighs, and not all of `data`.
        if may_leave_a_large_value(instruction) && !matches!(original.get(index + 1), Some(Instruction::GetAttr(_))) {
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
        use Instruction as Op;
        if let Some(
            Op::Iterate(target)
            | Op::Jump(target)
            | Op::JumpIfFalse(target)
            | Op::JumpIfFalseOrPop(target)
            | Op::JumpIfTrueOrPop(target),
        ) = metered.get_mut(index)
        {
            *target = moved_to[*target as usize];
        }
    }
    Ok(metered)
}
