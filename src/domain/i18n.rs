//! What people read, in Brazilian Portuguese or English. The texts are in `locales/`.

use std::sync::LazyLock;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    Portuguese,
    English,
}

static PORTUGUESE: LazyLock<FluentBundle<FluentResource>> = LazyLock::new(|| {
    bundle(
        Language::Portuguese,
        &[include_str!("../../locales/pt-BR/api.ftl"), include_str!("../../locales/pt-BR/pages.ftl")],
    )
});
static ENGLISH: LazyLock<FluentBundle<FluentResource>> = LazyLock::new(|| {
    bundle(Language::English, &[include_str!("../../locales/en/api.ftl"), include_str!("../../locales/en/pages.ftl")])
});

fn bundle(language: Language, files: &[&str]) -> FluentBundle<FluentResource> {
    let mut bundle = FluentBundle::new_concurrent(vec![language.tag().parse().expect("a valid language tag")]);
    // Isolation marks are invisible, and would travel with every copied id.
    bundle.set_use_isolating(false);
    for file in files {
        let resource = FluentResource::try_new((*file).to_owned()).expect("valid Fluent syntax");
        bundle.add_resource(resource).expect("no message defined twice");
    }
    bundle
}

impl Language {
    pub fn tag(self) -> &'static str {
        match self {
            Self::Portuguese => "pt-BR",
            Self::English => "en",
        }
    }

    /// Any regional variant counts: `pt-PT` reads Portuguese, `en-GB` English.
    pub fn from_tag(tag: &str) -> Option<Self> {
        match tag.split('-').next()?.to_ascii_lowercase().as_str() {
            "pt" => Some(Self::Portuguese),
            "en" => Some(Self::English),
            _ => None,
        }
    }

    /// A whole number with its thousands marked: `1.204` or `1,204`.
    pub fn number(self, number: i64) -> String {
        let separator = if self == Self::Portuguese { '.' } else { ',' };
        let mut text = number.to_string();
        let first_digit = usize::from(number < 0);
        for at in (first_digit + 1..text.len().saturating_sub(2)).rev().step_by(3) {
            text.insert(at, separator);
        }
        text
    }
}

/// A text whose language is chosen later, by whoever shows it. Build one with [`msg!`](crate::msg).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    id: &'static str,
    arguments: Vec<(&'static str, Argument)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    Text(String),
    /// Shown with separators. One named `count` also sets `$n`, which selects the plural.
    Number(i64),
    /// Shown in the same language.
    Message(Message),
}

impl Message {
    pub fn new(id: &'static str) -> Self {
        Self { id, arguments: Vec::new() }
    }

    pub fn with(mut self, name: &'static str, value: impl Into<Argument>) -> Self {
        self.arguments.push((name, value.into()));
        self
    }

    pub fn text(&self, language: Language) -> String {
        let bundle = if language == Language::Portuguese { &*PORTUGUESE } else { &*ENGLISH };
        let Some(pattern) = bundle.get_message(self.id).and_then(|message| message.value()) else {
            return self.id.to_owned();
        };
        let mut arguments = FluentArgs::new();
        for (name, argument) in &self.arguments {
            match argument {
                Argument::Text(text) => arguments.set(*name, text.as_str()),
                Argument::Message(message) => arguments.set(*name, message.text(language)),
                Argument::Number(number) => {
                    arguments.set(*name, language.number(*number));
                    if *name == "count" {
                        arguments.set("n", FluentValue::from(*number));
                    }
                }
            }
        }
        bundle.format_pattern(pattern, Some(&arguments), &mut Vec::new()).into_owned()
    }
}

impl From<String> for Argument {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<Message> for Argument {
    fn from(message: Message) -> Self {
        Self::Message(message)
    }
}

impl From<&str> for Argument {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

macro_rules! number_arguments {
    ($($number:ty),*) => {$(
        impl From<$number> for Argument {
            fn from(number: $number) -> Self {
                Self::Number(i64::try_from(number).unwrap_or(i64::MAX))
            }
        }
    )*};
}
number_arguments!(i64, u64, u32, u16, usize);

/// `msg!("too-long", max = 200)`: a [`Message`] with its arguments.
#[macro_export]
macro_rules! msg {
    ($id:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::domain::i18n::Message::new($id)$(.with(stringify!($name), $value))*
    };
}
