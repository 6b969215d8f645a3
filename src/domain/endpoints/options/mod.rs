//! An endpoint's options. One that has none behaves as `docs/delivery.md` says.
//!
//! Each is defined once, in the table below. The stored form, the API's field, its check, the OpenAPI document and the
//! command line's flag all follow from that. A new one also needs its field in the form, its texts, its use and its
//! row in the manual: `docs/architecture.md` has the steps.

mod authentication;
mod generate;
mod kinds;

use std::time::Duration;

pub use self::authentication::{ClientCertificate, OAuth2Client, OAuth2Fields};
use self::generate::options;
use self::kinds::{Choice, Rate, Source, Switch, Waits, Whole};
pub use self::kinds::{Section, Shape};
use super::chat::ChatService;
use super::signature::Scheme;
use super::template::{Filter, Template};
use crate::domain::limits;
use crate::domain::problem::Problem;

// Each entry is `name: section, kind;`, in the order of the form. Its comment is its help on the command line and in
// the OpenAPI document. The kinds are in `kinds.rs`.
options! {
    /// A scheme to sign with too
    signature: Authentication, Choice<Scheme>(Scheme::ALL, Scheme::name);
    /// Hide all of the URL but its origin, for a key in its path; clearing this needs the URL again
    url_is_secret: Authentication, Switch(false);

    /// Requests a second
    rate_limit: Pacing, Rate();
    /// Requests at once
    max_concurrency: Pacing, Whole(limits::CONCURRENCY);
    /// How long an attempt may take
    timeout_seconds: Pacing, Whole(limits::TIMEOUT_SECONDS);
    /// The waits between attempts, in seconds
    retry_schedule: Pacing, Waits();
    /// One at a time, in publishing order
    ordered: Pacing, Switch(false);
    /// false makes a 4xx final, 408 and 429 aside
    retry_client_errors: Pacing, Switch(true);
    /// false leaves what ran out of attempts to be sent by hand
    auto_recover: Pacing, Switch(true);

    /// An expression such as 'data.total > 1000'
    filter: Body, Source(|source| Filter::compile(source).map(drop));
    /// Post to a chat
    preset: Body, Choice<ChatService>(ChatService::ALL, ChatService::name);
    /// What makes the JSON body
    template: Body, Source(|source| Template::check(source).map(drop));
}

impl Options {
    pub fn timeout(&self) -> Duration {
        self.timeout_seconds.map_or(limits::ATTEMPT_TIME, |seconds| Duration::from_secs(seconds.into()))
    }

    /// The least time between the starts of two requests.
    pub fn spacing(&self) -> Option<Duration> {
        Some(Duration::from_secs_f64(1.0 / self.rate_limit.as_ref()?.as_f64()?))
    }

    pub fn compiled_filter(&self) -> Option<Filter> {
        self.filter.as_deref().map(Filter::of_stored)
    }

    /// Checks the options that `fields` gives, and takes them. The credentials are left to the caller.
    pub fn change(&mut self, fields: &EndpointFields) -> Result<(), Problem> {
        let old_preset_template = self.preset.map(ChatService::preset);
        self.check_and_take(fields)?;
        // A preset's template follows the preset until someone edits it.
        if self.template.is_none() || self.template == old_preset_template {
            self.template = self.preset.map(ChatService::preset);
        }
        Ok(())
    }
}

impl EndpointFields {
    /// Whether it holds a secret that will be sent to the receiver, or to its token URL.
    pub fn gives_credentials(&self) -> bool {
        let has_client_secret = matches!(&self.oauth2, Some(Some(client)) if client.client_secret.is_some());
        let has_certificate = matches!(self.client_certificate, Some(Some(_)));
        let has_headers = matches!(self.headers, Some(Some(_))) || self.header_changes.values().any(Option::is_some);
        has_client_secret || has_certificate || has_headers
    }

    /// Whether it replaces or removes the stored header of this name.
    pub fn changes_header(&self, name: &str) -> bool {
        self.headers.is_some() || self.header_changes.keys().any(|changed| changed.eq_ignore_ascii_case(name))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn changed(options: &Options, fields: Value) -> Result<Options, Problem> {
        let mut options = options.clone();
        options.change(&serde_json::from_value(fields).unwrap())?;
        Ok(options)
    }

    #[test]
    fn what_is_absent_stays_and_null_brings_the_default_back() {
        let fields = json!({ "timeoutSeconds": 30, "autoRecover": false, "ordered": true });
        let options = changed(&Options::default(), fields).unwrap();
        let options = changed(&options, json!({ "timeoutSeconds": null, "autoRecover": null })).unwrap();
        assert_eq!(options, Options { ordered: true, ..Options::default() });
    }

    #[test]
    fn a_change_is_sent_with_only_what_it_gives() {
        let mut fields = EndpointFields::default();
        fields.set(OptionName::RateLimit, Value::Null).unwrap();
        fields.set(OptionName::Ordered, json!(true)).unwrap();
        assert_eq!(json!(fields), json!({ "rateLimit": null, "ordered": true }));
    }

    #[test]
    fn a_refusal_names_the_option_as_the_api_does() {
        let problem = changed(&Options::default(), json!({ "retrySchedule": [5, 0] })).unwrap_err();
        assert_eq!(json!(problem.path), json!(["retrySchedule", 1]));
    }

    #[test]
    fn a_presets_template_follows_it_until_it_is_edited() {
        let slack = changed(&Options::default(), json!({ "preset": " Slack " })).unwrap();
        let discord = changed(&slack, json!({ "preset": "discord" })).unwrap();
        assert_eq!(discord.template, Some(ChatService::Discord.preset()));

        let edited = changed(&slack, json!({ "template": "{}" })).unwrap();
        assert_eq!(changed(&edited, json!({ "preset": "discord" })).unwrap().template.as_deref(), Some("{}"));
    }

    #[test]
    fn every_option_has_its_row_in_the_manual() {
        let manual = include_str!("../../../../docs/options.md");
        for option in OptionName::ALL {
            assert!(manual.contains(&format!("`{}`", option.name())), "docs/options.md lacks `{}`", option.name());
        }
    }
}
