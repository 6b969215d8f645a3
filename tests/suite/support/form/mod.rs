//! A form as a browser would hold it: drawn once, typed into, and sent whenever the test likes.

use regex::Regex;

use super::api::Answer;
use super::person::{Person, find};

#[derive(Clone)]
pub struct Form {
    pub action: String,
    fields: Vec<(String, String)>,
}

fn unescape(html: &str) -> String {
    let entity = Regex::new(r"&#(\d+);").unwrap();
    let character = |found: &regex::Captures| char::from_u32(found[1].parse().unwrap()).unwrap().to_string();
    entity.replace_all(html, character).into_owned()
}

fn attribute(tag: &str, name: &str) -> Option<String> {
    Some(unescape(&Regex::new(&format!(r#"\s{name}="([^"]*)""#)).unwrap().captures(tag)?[1]))
}

/// The selected option's value, or else the first one's.
fn selected(options: &str) -> String {
    let option = Regex::new(r"<option([^>]*)>([^<]*)").unwrap();
    let all: Vec<_> = option.captures_iter(options).collect();
    let chosen = all.iter().find(|option| option[1].contains(" selected")).unwrap_or(&all[0]);
    attribute(&chosen[1], "value").unwrap_or_else(|| unescape(&chosen[2]))
}

/// A browser drops a text area's first line end, and sends the others as CRLF.
fn typed_in(text_area: &str) -> String {
    unescape(&text_area[1..]).replace("\r\n", "\n").replace('\n', "\r\n")
}

impl Form {
    /// The one that is on the page at `path`, and posts back to it.
    pub async fn open(person: &Person, path: &str) -> Self {
        Self::on(&person.get(path).await, path)
    }

    /// The first on a page whose action, without its query, ends in `action`.
    #[track_caller]
    pub fn on(page: &Answer, action: &str) -> Self {
        let action = regex::escape(action.split('?').next().unwrap());
        let start = format!(r#"<form[^>]* method="post"\s+action="[^"?]*{action}(?:\?[^"]*)?""#);
        let html = find(&format!(r"(?s)({start}.*?</form>)"), &page.text);
        let control = Regex::new(r"(?s)<(input|select|textarea)([^>]*)>").unwrap();
        let mut fields = Vec::new();
        for found in control.captures_iter(&html) {
            let tag = &found[2];
            let Some(name) = attribute(tag, "name") else { continue };
            let after = &html[found.get(0).unwrap().end()..];
            let is_box = attribute(tag, "type").is_some_and(|kind| kind == "checkbox" || kind == "radio");
            let value = match &found[1] {
                "select" => selected(after.split("</select>").next().unwrap()),
                "textarea" => typed_in(after.split("</textarea>").next().unwrap()),
                _ if is_box && !tag.contains(" checked") => continue,
                _ => attribute(tag, "value").unwrap_or_default(),
            };
            fields.push((name, value));
        }
        Self { action: attribute(&html, "action").unwrap(), fields }
    }

    /// Blank for a box that is not ticked. Several ticked ones are joined by commas.
    pub fn value(&self, name: &str) -> String {
        let values = self.fields.iter().filter(|(field, _)| field == name).map(|(_, value)| value.as_str());
        values.collect::<Vec<_>>().join(",")
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.fields.retain(|(field, _)| field != name);
        self.fields.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn request(&self, person: &Person) -> reqwest::RequestBuilder {
        let fields: Vec<_> = self.fields.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        person.form(&self.action, &fields)
    }

    pub async fn send(&self, person: &Person) -> Answer {
        person.send(self.request(person)).await
    }
}
