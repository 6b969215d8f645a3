//! What an alert says: the same on the page, in mail and in chat.

use jiff::tz::TimeZone;

use crate::domain::alerts::alert::{Alert, AlertKind};
use crate::domain::deliveries::explain;
use crate::domain::i18n::{Language, Message};
use crate::domain::identity::access::Workspace;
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
        let (title, what) = messages(alert.kind);
        let label = text::one_line(&alert.label);
        let title = title.with("name", label.clone()).with("count", alert.count).text(language);

        let time_format = msg!("format-moment").text(language);
        let time = jiff::Timestamp::from(alert.at).to_zoned_datetime(zone.clone()).strftime(&time_format).to_string();
        let mut lines = vec![what.with("time", time).with("detail", label).text(language)];
        if let Some(failure) = &alert.failure {
            let why = explain::failure(failure);
            lines.push(format!("{}. {}", why.cause.text(language), why.remedy.text(language)));
        }
        lines.extend(backlog(alert).iter().map(|line| line.text(language)));
        Self { title, text: lines.join("\n"), page: page(alert) }
    }

    /// For mail and chat, where nothing around the alert says which workspace it is from.
    /// The title says so only if there is another that it could be from.
    pub fn naming(self, workspace: &Workspace, has_others: bool, language: Language) -> Self {
        let name = text::one_line(&workspace.name);
        let line = msg!("alert-workspace", name = name.as_str()).text(language);
        Self {
            title: if has_others { format!("[{name}] {}", self.title) } else { self.title },
            text: format!("{}\n{line}", self.text),
            page: urls::in_workspace(&workspace.slug, self.page),
        }
    }
}

/// What becomes of the deliveries that have not arrived.
fn backlog(alert: &Alert) -> Vec<Message> {
    let mut lines = Vec::new();
    if alert.under_way > 0 {
        lines.push(msg!("alert-under-way", count = alert.under_way));
    }
    let rest = alert.count - alert.under_way;
    if rest > 0 && alert.kind == AlertKind::Back {
        lines.push(msg!("alert-left-behind", count = rest));
    } else if rest > 0 && !is_about_dead_letters(alert.kind) {
        lines.push(msg!("alert-kept", count = rest));
    }
    lines
}

/// The title, and the first line of the text.
fn messages(kind: AlertKind) -> (Message, Message) {
    match kind {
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
    }
}

fn page(alert: &Alert) -> PageUrl {
    match (alert.kind, alert.endpoint) {
        (_, Some(id)) if is_about_dead_letters(alert.kind) => urls::dead_letters_of(&id),
        (_, Some(id)) => urls::ENDPOINT.of(&id),
        (AlertKind::Silent | AlertKind::PublishingAgain, _) => urls::TOKENS.url(),
        (AlertKind::StricterTypes, _) => urls::CATALOGUE.url(),
        (_, None) => urls::ALERTS.url(),
    }
}

fn is_about_dead_letters(kind: AlertKind) -> bool {
    matches!(kind, AlertKind::Digest | AlertKind::Expiring)
}
