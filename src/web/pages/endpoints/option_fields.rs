//! How each of an endpoint's options looks in the form, and on the endpoint's page.

use itertools::Itertools;

use crate::domain::endpoints::chat::ChatService;
use crate::domain::endpoints::options::{OptionName, Options, Section};
use crate::domain::endpoints::signature::Scheme;
use crate::msg;
use crate::web::ui::{Say, Ui};

const TEMPLATE_EXAMPLE: &str = r#"{"text": {{ type ~ ": " ~ data.name }}}"#;

pub fn field(ui: &Ui, option: OptionName) -> Field {
    let new = |label, control| Field::new(ui, option, label, control);
    let line = |placeholder: &str| Control::Line { placeholder: placeholder.to_owned() };
    match option {
        OptionName::Signature => {
            let choices = Scheme::ALL.iter().map(|scheme| (scheme.name(), ui.say(scheme))).collect();
            new(msg!("extra-signature"), Control::Select { choices }).with_help(ui, msg!("extra-signature-help"))
        }
        OptionName::UrlIsSecret => {
            new(msg!("url-is-secret"), Control::Checkbox).with_help(ui, msg!("url-is-secret-help"))
        }
        OptionName::RateLimit => new(msg!("rate-limit"), line(&ui.say(msg!("no-limit")))).half_width(),
        OptionName::MaxConcurrency => new(msg!("max-concurrency"), line(&ui.say(msg!("no-limit")))).half_width(),
        OptionName::TimeoutSeconds => new(msg!("timeout-seconds"), line("10")),
        OptionName::RetrySchedule => {
            new(msg!("retry-schedule"), line("60, 120, 240, 480, 960")).with_help(ui, msg!("retry-schedule-help"))
        }
        OptionName::Ordered => new(msg!("ordered"), Control::Checkbox).with_help(ui, msg!("ordered-help")),
        OptionName::RetryClientErrors => new(msg!("final-client-errors"), Control::Checkbox)
            .with_help(ui, msg!("final-client-errors-help"))
            .named("finalClientErrors"),
        OptionName::AutoRecover => new(msg!("no-auto-recover"), Control::Checkbox)
            .with_help(ui, msg!("no-auto-recover-help"))
            .named("noAutoRecover"),
        OptionName::Filter => {
            new(msg!("event-filter"), Control::Lines { rows: 2 }).with_help(ui, msg!("event-filter-help"))
        }
        OptionName::Preset => {
            let choices = ChatService::ALL.iter().map(|chat| (chat.name(), chat.label().to_owned())).collect();
            new(msg!("chat-preset"), Control::Select { choices }).with_help(ui, msg!("chat-preset-help"))
        }
        OptionName::Template => new(msg!("body-template"), Control::Lines { rows: 5 })
            .with_help(ui, msg!("body-template-help", example = TEMPLATE_EXAMPLE)),
    }
}

pub struct Field {
    /// In the form. It is the API's name, unless [`named`](Self::named) gives another.
    pub name: &'static str,
    pub label: String,
    pub help: String,
    pub control: Control,
    is_half_width: bool,
}

pub enum Control {
    Line {
        placeholder: String,
    },
    Lines {
        rows: u32,
    },
    /// Ticking it gives a switch the opposite of its default, so for one that is on the label says what turns off.
    Checkbox,
    /// Each choice is a name with its label.
    Select {
        choices: Vec<(&'static str, String)>,
    },
}

impl Field {
    fn new(ui: &Ui, option: OptionName, label: impl Say, control: Control) -> Self {
        Self { name: option.name(), label: ui.say(label), help: String::new(), control, is_half_width: false }
    }

    fn with_help(self, ui: &Ui, help: impl Say) -> Self {
        Self { help: ui.say(help), ..self }
    }

    fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// It shares a row with its neighbour, if that is half as wide too.
    fn half_width(self) -> Self {
        Self { is_half_width: true, ..self }
    }
}

/// A section's fields, in rows of one or two.
pub fn rows(ui: &Ui, section: &Section) -> Vec<Vec<Field>> {
    let mut rows: Vec<Vec<Field>> = Vec::new();
    for option in OptionName::ALL.iter().filter(|option| option.section() == *section) {
        let field = field(ui, *option);
        match rows.last_mut() {
            Some(row) if field.is_half_width && row.len() == 1 && row[0].is_half_width => row.push(field),
            _ => rows.push(vec![field]),
        }
    }
    rows
}

/// What an endpoint has set, as labels with their values.
pub fn in_use(ui: &Ui, options: &Options) -> Vec<(String, String)> {
    let of_section = |section| {
        let all = OptionName::ALL.iter().filter(move |option| option.section() == section);
        all.filter_map(|option| describe(ui, options, *option))
    };
    let mut facts = of_section(Section::Authentication).collect_vec();
    if !options.header_names.is_empty() {
        facts.push((ui.say(msg!("fixed-headers")), options.header_names.join(", ")));
    }
    if let Some(client) = &options.oauth2 {
        facts.push((ui.say(msg!("oauth2-url")), client.token_url.clone()));
    }
    if options.has_client_certificate {
        facts.push((ui.say(msg!("client-certificate")), ui.say(msg!("yes"))));
    }
    facts.extend(of_section(Section::Pacing));
    facts.extend(of_section(Section::Body));
    facts
}

/// `None` for an option that has its default.
fn describe(ui: &Ui, options: &Options, option: OptionName) -> Option<(String, String)> {
    /// A text whose field is taller than this is too long for a summary.
    const MOST_ROWS: u32 = 2;

    let value = options.get(option);
    if value == Options::default().get(option) {
        return None;
    }
    let Field { label, control, .. } = field(ui, option);
    let shown = match (control, &value) {
        (Control::Checkbox, _) => ui.say(msg!("yes")),
        (Control::Lines { rows }, _) if rows > MOST_ROWS => ui.say(msg!("yes")),
        (Control::Select { choices }, _) => choices.into_iter().find(|(name, _)| value == *name)?.1,
        (_, serde_json::Value::String(text)) => text.clone(),
        (_, serde_json::Value::Array(waits)) if waits.is_empty() => ui.say(msg!("one-attempt-only")),
        (_, serde_json::Value::Array(waits)) => waits.iter().join(", "),
        _ => match value.as_u64() {
            Some(whole) => ui.number(whole),
            None => value.to_string().replace('.', &ui.say(msg!("decimal-mark"))),
        },
    };
    Some((label, shown))
}
