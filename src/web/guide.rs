//! The guides of `docs/`, as pages. A paragraph that is only a link to an example shows that file.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};

use crate::domain::i18n::Language;

macro_rules! docs {
    ($($path:literal),+) => { [$(($path, include_str!(concat!("../../docs/", $path)))),+] };
}

const FILES: [(&str, &str); 9] = docs![
    "receiving.md",
    "receiving.pt-BR.md",
    "publishing.md",
    "publishing.pt-BR.md",
    "examples/steel-signature.mjs",
    "examples/receiver.mjs",
    "examples/receiver.py",
    "examples/receiver.php",
    "examples/outbox.py"
];
/// How the guides write the installation's own address.
const PLACEHOLDER: &str = "https://webhooks.example.com";

pub enum Block {
    Html(String),
    Code(String),
    Example { name: &'static str, text: &'static str },
}

fn file(path: &str) -> Option<(&'static str, &'static str)> {
    FILES.into_iter().find(|(known, _)| *known == path)
}

/// All but the title, with this installation's `url` in the code.
pub fn blocks(name: &str, language: Language, url: &str) -> Vec<Block> {
    let suffix = if language == Language::English { "md" } else { "pt-BR.md" };
    let (_, markdown) = file(&format!("{name}.{suffix}")).expect("every guide is in both languages");
    let (_title, body) = markdown.split_once('\n').unwrap_or_default();

    let mut blocks = Vec::new();
    let mut events = Vec::new();
    let mut depth = 0;
    for event in Parser::new_ext(body, Options::ENABLE_TABLES) {
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
        events.push(event);
        if depth == 0 {
            blocks.push(block(&events, url));
            events.clear();
        }
    }
    blocks
}

fn block(events: &[Event<'_>], url: &str) -> Block {
    match events {
        [Event::Start(Tag::CodeBlock(_)), Event::Text(code), Event::End(_)] => {
            Block::Code(code.trim_end().replace(PLACEHOLDER, url))
        }
        [_, Event::Start(Tag::Link { dest_url, .. }), _, Event::End(TagEnd::Link), _]
            if let Some((path, text)) = file(dest_url) =>
        {
            Block::Example { name: path.trim_start_matches("examples/"), text }
        }
        _ => {
            let mut text = String::new();
            html::push_html(&mut text, events.iter().cloned());
            Block::Html(text)
        }
    }
}
