//! What an alert says: the same on the page, in mail and in chat.

use itertools::Itertools;
use jiff::tz::TimeZone;

use crate::domain::alerts::alert::{Alert, AlertKind};
use crate::domain::deliveries::explain;
use crate::domain::i18n::Language;
use crate::domain::installation::page_url::{PageUrl, ToUrl};
use crate::domain::installation::urls;
use crate::domain::text;
use crate::msg;

/// Plain text; whoever shows it escapes it.
pub struct Wording {
    pub title: String,
    pub text: String,
    /// The page to go to.
    pub page: PageUrl,
}

impl Wording {
    pub fn of(alert: &Alert, language: Language, zone: &TimeZone) -> Self {
        let (title, what) = match alert.kind {
            AlertKind::Failing => (msg!("alert-failing"), msg!("alert-failing-text")),
            AlertKind::AboutToBeDisabled => (msg!("alert-warning"), msg!("alert-warning-text")),
            AlertKind::Disabled => (msg!("alert-disabled"), msg!("alert-disabled-text")),
            AlertKind::Back => (msg!("alert-back"), msg!("alert-back-text")),
            AlertKind::Digest => (msg!("alert-digest"), msg!("alert-digest-text")),
            AlertKind::Expiring => (msg!("alert-expiring"), msg!("alert-expiring-text")),
            AlertKind::Silent => (msg!("alert-silent"), msg!("alert-silent-text")),
            AlertKind::PublishingAgain => (msg!("alert-publishing"), msg!("alert-publishing-text")),
            AlertKind::DiskLow => (msg!("alert-disk-low"), msg!("alert-disk-low-text")),
            AlertKind::DiskFull => (msg!("alert-disk-full"), msg!("alert-disk-full-text")),
            AlertKind::DiskFree => (msg!("alert-disk-free"), msg!("alert-disk-free-text")),
            AlertKind::BackupFailed => (msg!("alert-backup"), msg!("alert-backup-text")),
            AlertKind::CertificateFailed => (msg!("alert-certificate"), msg!("alert-certificate-text")),
            AlertKind::StricterTypes => (msg!("alert-stricter"), msg!("alert-stricter-text")),
            AlertKind::Test => (msg!("alert-test"), msg!("alert-test-text")),
        };
        let time = jiff::Timestamp::from(alert.at)
            .to_zoned_datetime(zone.clone())
            .strftime(&msg!("format-moment").text(language))
            .to_string();
        let why = alert
            .failure
            .as_ref()
            .map(explain::failure)
            .map(|why| format!("{}. {}", why.cause.text(language), why.remedy.text(language)));
        let is_about_dead_letters = matches!(alert.kind, AlertKind::Digest | AlertKind::Expiring);
        let kept =
            (alert.count > 0 && !is_about_dead_letters).then(|| msg!("alert-kept", count = alert.count).text(language));
        let page = match (alert.kind, alert.endpoint) {
            (_, Some(id)) if is_about_dead_letters => urls::dead_letters_of(&id),
            (_, Some(id)) => urls::ENDPOINT.of(&id),
            (AlertKind::Silent | AlertKind::PublishingAgain, _) => urls::TOKENS.url(),
            (AlertKind::StricterTypes, _) => urls::CATALOGUE.url(),
            (_, None) => urls::ALERTS.url(),
        };
        Self {
            title: title.with("name", text::one_line(&alert.label)).with("count", alert.count).text(language),
            text: [
                Some(what.with("time", time).with("detail", text::one_line(&alert.label)).text(language)),
                why,
                kept,
            ]
            .into_iter()
            .flatten()
            .join("\n"),
            page,
        }
    }
}
