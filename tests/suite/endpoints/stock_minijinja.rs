//! Our templates and filters against stock MiniJinja. We rewrite its instructions to meter them, and those are not a
//! stable interface, so these tests are what tells whether another version of it may be used.
//!
//! The grammar is typed, to keep clear of where we differ on purpose: comparing unlike or missing values, repeating
//! a text or a list, and the spelling of numbers. `templates.rs` has those.

use minijinja::{Environment, UndefinedBehavior};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use serde_json::Value;
use steel_webhooks::domain::endpoints::template::functions::{FILTERS, TESTS};
use steel_webhooks::domain::endpoints::template::{Envelope, Filter, Template};
use steel_webhooks::domain::events::event::Origin;

const EVENT: &str = r#"{"id":"evt_1","type":"order.paid","createdAt":"2026-10-18","workspaceId":"ws_1","data":{
    "qty":3,"debt":-7,"zero":0,"price":2.5,"name":" João \"da\" silva ","blank":"","yes":true,"no":false,"null":null,
    "sizes":[3,1,2],"none":[],"tags":["a","b"],"stock":{"b":2,"a":1},"items":[{"n":1},{"n":2}]}}"#;

/// Stock MiniJinja has no filter of these names.
const OUR_OWN_FILTERS: [&str; 7] = ["pretty", "tojson", "truncate", "slack", "discord", "teams", "google_chat"];
const SAMPLES_OF_EACH_RULE: usize = 12;
const DEPTH: usize = 2;

/// A kind of source text. In a rule, `$name` stands for any text of the kind with that name.
struct Symbol {
    name: &'static str,
    /// The rules that are left at the greatest depth. None leads back to its own symbol.
    leaves: &'static [&'static str],
    branches: &'static [&'static str],
}

#[rustfmt::skip]
const EXPRESSIONS: [Symbol; 7] = [
    Symbol {
        name: "int",
        leaves: &["0", "2", "3", "data.qty", "data.debt", "data.zero", "data.sizes[-1]", "data['items'][0].n"],
        branches: &[
            "($int + $int)", "($int - $int)", "($int * $int)", "($int // data.qty)", "($int % data.qty)",
            "($int ** 2)", "(-$int)", "($int | abs)", "($number | int)", "($text | length)", "($list | length)",
            "($map | length)", "($list | first | default(9))", "($list | last | default(9))", "($int or $int)",
            "($int and $int)", "($int if $bool else $int)",
        ],
    },
    Symbol {
        name: "number",
        leaves: &["0.5", "data.price", "$int"],
        branches: &[
            "($number + $number)", "($number - $number)", "($number * $number)", "($number / data.price)",
            "(-$number)", "($number | abs)", "($number | float)", "($number | round)", "($number | round(1))",
        ],
    },
    Symbol {
        name: "text",
        leaves: &["'a'", "'order'", "id", "type", "createdAt", "workspaceId", "data.name", "data.blank"],
        branches: &[
            "($text ~ $text)", "($text ~ $number)", "($text + $text)", "$text[1:]", "$text[:-2]", "$text[::-1]",
            "($text | upper)", "($text | lower)", "($text | title)", "($text | capitalize)", "($text | trim)",
            "($text | replace('a', $text))", "($number | string)", "($list | join)", "(data.tags | join($text))",
            "($text | default('x', true))", "($text or $text)",
        ],
    },
    Symbol {
        name: "list",
        leaves: &["[2, 3]", "data.sizes", "data.none"],
        branches: &["[$int, $int]", "($list + $list)", "$list[1:]", "$list[:data.qty:2]", "($list or $list)"],
    },
    Symbol { name: "map", leaves: &["{'a': 1}", "data.stock"], branches: &["{'a': $int, 'order': $any }"] },
    Symbol {
        name: "bool",
        leaves: &["true", "false", "data.yes", "data.no"],
        branches: &[
            "($number == $number)", "($number != $number)", "($number < $number)", "($number <= $number)",
            "($number > $number)", "($number >= $number)", "($int < data.qty)", "($int <= data.qty)",
            "($int > data.qty)", "($int >= data.qty)", "($int < $int <= $int)", "($text == $text)", "($text < $text)",
            "($int in $list)", "($int not in $list)", "($text in $text)", "($text in data.tags)", "($text in $map)",
            "(not $any)", "($bool and $bool)", "($bool or $bool)", "($any is defined)", "($any is undefined)",
            "($any is none)", "($any is boolean)", "($any is number)", "($any is not string)", "($any is mapping)",
            "(data.sizes is sequence)", "($number is sequence)", "($text is startingwith($text))",
            "($text is endingwith($text))",
        ],
    },
    Symbol {
        name: "any",
        leaves: &["none", "data.null", "data.missing", "$int", "$number", "$text", "$list", "$map", "$bool"],
        branches: &["($any, $any)", "($any if $bool)", "($any | default($any))", "($map | items)", "$map[$text]"],
    },
];

/// Each writes JSON values with a comma after each.
const BLOCK: Symbol = Symbol {
    name: "block",
    leaves: &["{{ $any }},", "1,"],
    branches: &[
        "$block $block",
        "{% if $any %}$block{% endif %}",
        "{% if $bool %}$block{% elif $bool %}$block{% else %}$block{% endif %}",
        "{% for n in $list %}{{ [n, loop.index, loop.first, loop.last] }},$block{% endfor %}",
        "{% for n in $list %}$block{% else %}$block{% endfor %}",
        "{% for n in $list if n > $int %}{{ n }},{% endfor %}",
        "{% for key in $map %}{{ key }},{% endfor %}",
        "{% for key, value in $map | items %}{{ [key, value] }},{% endfor %}",
        "{% set one = $any %}$block{{ one }},",
        "{% set one, other = $any, $any %}{{ [other, one] }},",
        "{% with one = $int, other = $text %}$block{{ other ~ one }},{% endwith %}",
        "{# a comment #} {%- if $bool -%} $block {%- endif %}",
        "{% raw %}\"{{ as written }}\",{% endraw %}",
    ],
};

impl Symbol {
    fn rules(&self) -> Vec<&'static str> {
        [self.leaves, self.branches].concat()
    }
}

fn expand(rule: &str, depth: usize, random: &mut StdRng) -> String {
    let mut pieces = rule.split('$');
    let mut source = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let symbol = EXPRESSIONS.iter().chain([&BLOCK]).find(|symbol| piece.starts_with(symbol.name)).unwrap();
        let rules = if depth == 0 { symbol.leaves.to_vec() } else { symbol.rules() };
        source += &expand(rules.choose(random).unwrap(), depth.saturating_sub(1), random);
        source += &piece[symbol.name.len()..];
    }
    source
}

/// Each rule some times over, at every depth.
fn samples(symbol: &Symbol) -> Vec<String> {
    let mut random = StdRng::seed_from_u64(7);
    let mut samples = Vec::new();
    for rule in symbol.rules() {
        samples.extend((0..SAMPLES_OF_EACH_RULE).map(|number| expand(rule, number % (DEPTH + 1), &mut random)));
    }
    samples
}

fn stock_event() -> minijinja::Value {
    serde_json::from_str(EVENT).unwrap()
}

#[test]
fn templates_render_as_in_stock_minijinja() {
    let mut stock = Environment::new();
    stock.set_formatter(|output, _, value| Ok(output.write_str(&serde_json::to_string(value).unwrap())?));
    let expressions = EXPRESSIONS.iter().flat_map(samples).map(|expression| format!("{{{{ {expression} }}}},"));
    for block in expressions.chain(samples(&BLOCK)) {
        let source = format!("[{block} 0]");
        let theirs = stock.render_str(&source, stock_event()).expect(&source);
        let ours = Template::compile(&source).expect(&source).render(&EVENT.into(), Origin::Published).expect(&source);
        let read = |body| serde_json::from_str::<Value>(body).unwrap();
        assert_eq!(read(&ours), read(&theirs), "{source}");
    }
}

#[test]
fn filters_decide_as_in_stock_minijinja() {
    let mut stock = Environment::new();
    stock.set_undefined_behavior(UndefinedBehavior::Chainable);
    for source in EXPRESSIONS.iter().flat_map(samples) {
        let theirs = stock.compile_expression(&source).expect(&source).eval(stock_event()).expect(&source).is_true();
        let ours = Filter::compile(&source).expect(&source).passes(&Envelope::new(EVENT.into()));
        assert_eq!(ours, Ok(theirs), "{source}");
    }
}

#[test]
fn every_filter_and_test_that_we_allow_is_compared_unless_it_is_our_own() {
    let rules = EXPRESSIONS.iter().flat_map(Symbol::rules).collect::<String>().replace(" is not ", " is ");
    for name in FILTERS.into_iter().filter(|name| !name.starts_with('_')) {
        assert_ne!(rules.contains(&format!("| {name}")), OUR_OWN_FILTERS.contains(&name), "{name}");
    }
    for name in TESTS {
        assert!(rules.contains(&format!(" is {name}")), "{name}");
    }
}

/// The refusal reads the syntax tree by the names of its nodes and fields. If one is renamed, its case compiles.
#[test]
fn repeating_a_list_is_refused_however_it_is_written() {
    for (names, source) in [
        ("op, Mul, left, expr or List", "[1] * 2"),
        ("right", "2 * [1]"),
        ("Tuple", "(1,) * 2"),
        ("inner or Add", "([1] + [2]) * 2"),
        ("ScAnd", "(1 and [1]) * 2"),
        ("ScOr", "(0 or [1]) * 2"),
    ] {
        let template = |source: &str| Template::compile(&format!("{{% if {source} %}}1{{% endif %}}"));
        assert!(Filter::compile(source).is_err() && template(source).is_err(), "has {names} been renamed?");
        let harmless = source.replace('*', "==");
        assert!(Filter::compile(&harmless).is_ok() && template(&harmless).is_ok(), "{harmless}");
    }
}
