//! The messages that chat services take at their incoming webhooks.

use serde_json::{Value, json};

use crate::domain::named_enum;

named_enum! {
    pub enum ChatService {
        Slack = "slack",
        Discord = "discord",
        Teams = "teams",
        GoogleChat = "google-chat",
    }
}

impl ChatService {
    pub fn label(self) -> &'static str {
        match self {
            Self::Slack => "Slack",
            Self::Discord => "Discord",
            Self::Teams => "Microsoft Teams",
            Self::GoogleChat => "Google Chat",
        }
    }

    /// Escapes plain text for a [`message`](Self::message), so that it formats nothing and mentions nobody.
    pub fn escape(self, text: &str) -> String {
        let entities = || text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        match self {
            Self::Slack => entities(),
            Self::GoogleChat => entities().replace('\n', "<br>"),
            Self::Discord => {
                let mut escaped = String::with_capacity(text.len());
                for character in text.chars() {
                    if r"\*_~`|<>[]#@".contains(character) {
                        escaped.push('\\');
                    }
                    escaped.push(character);
                }
                escaped
            }
            Self::Teams => text.to_owned(),
        }
    }

    /// The service whose webhooks have such a URL.
    pub fn of_url(url: &str) -> Option<Self> {
        let url = url::Url::parse(url).ok()?;
        let is_under =
            |domain: &str| url.domain().is_some_and(|host| host == domain || host.ends_with(&format!(".{domain}")));
        let domains = [
            ("hooks.slack.com", Self::Slack),
            ("discord.com", Self::Discord),
            ("discordapp.com", Self::Discord),
            ("chat.googleapis.com", Self::GoogleChat),
            ("webhook.office.com", Self::Teams),
            ("logic.azure.com", Self::Teams),
            ("api.powerplatform.com", Self::Teams),
        ];
        domains.into_iter().find(|(domain, _)| is_under(domain)).map(|(_, service)| service)
    }

    /// The name of the template filter that does [`escape`](Self::escape).
    pub fn filter_name(self) -> &'static str {
        if self == Self::GoogleChat { "google_chat" } else { self.name() }
    }

    /// A template that posts an event's type and data. Escaped, it still fits Discord's 2,000 characters.
    pub fn preset(self) -> String {
        let text = format!(r#"{{{{ (type ~ "\n" ~ (data | pretty | truncate(850))) | {} }}}}"#, self.filter_name());
        format!("{:#}", self.message("TEXT", None)).replace("\"TEXT\"", &text)
    }

    /// A URL as it must be written in a message for the service to show it as a link.
    pub fn link(self, url: &str) -> String {
        match self {
            Self::Slack => format!("<{}>", self.escape(url)),
            Self::Discord => format!("<{url}>"),
            Self::GoogleChat => format!("<a href=\"{0}\">{0}</a>", self.escape(url)),
            Self::Teams => url.to_owned(),
        }
    }

    pub fn message(self, escaped: &str, link: Option<&str>) -> Value {
        match self {
            Self::Slack => json!({ "text": escaped, "mrkdwn": false }),
            Self::Discord => json!({ "content": escaped, "allowed_mentions": { "parse": [] } }),
            // A card, since the plain `text` has mentions and no way to escape them.
            Self::GoogleChat => {
                let card = json!({ "sections": [{ "widgets": [{ "textParagraph": { "text": escaped } }] }] });
                json!({ "cardsV2": [{ "cardId": "steel", "card": card }] })
            }
            // A `TextRun`, since a `TextBlock` reads Markdown.
            Self::Teams => {
                let body = json!([{ "type": "RichTextBlock", "inlines": [{ "type": "TextRun", "text": escaped }] }]);
                let actions = match link {
                    Some(url) => json!([{ "type": "Action.OpenUrl", "title": "Steel", "url": url }]),
                    None => json!([]),
                };
                let card = json!({ "type": "AdaptiveCard", "version": "1.2", "body": body, "actions": actions });
                let attachment = json!({ "contentType": "application/vnd.microsoft.card.adaptive", "content": card });
                json!({ "type": "message", "attachments": [attachment] })
            }
        }
    }
}
