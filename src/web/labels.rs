//! What pages call the domain's values.

use super::ui::{Say, Ui};
use crate::domain::deliveries::attempt::AttemptKind;
use crate::domain::deliveries::bulk::BulkKind;
use crate::domain::deliveries::delivery::Status;
use crate::domain::deliveries::figures::Range;
use crate::domain::endpoints::signature::Scheme;
use crate::domain::events::event::Unsent;
use crate::domain::identity::access::Role;
use crate::domain::identity::audit::Action;
use crate::domain::identity::token::TokenKind;
use crate::msg;

macro_rules! labels {
    ($($type:ty { $($variant:ident => $message:expr,)+ })+) => {$(
        impl Say for $type {
            fn say(&self, ui: &Ui) -> String {
                ui.say(match self { $(Self::$variant => $message,)+ })
            }
        }
    )+};
}

labels! {
    Status {
        Pending => msg!("status-pending"),
        Succeeded => msg!("status-succeeded"),
        Retrying => msg!("status-retrying"),
        Failed => msg!("status-failed"),
        Skipped => msg!("status-skipped"),
        Discarded => msg!("status-discarded"),
        Filtered => msg!("status-filtered"),
    }
    Unsent {
        NoSubscribers => msg!("no-subscribers"),
        KeptOutByFilters => msg!("unsent-filtered"),
        ForListeners => msg!("unsent-listeners"),
        Unknown => msg!("unsent-unknown"),
    }
    Scheme {
        StandardWebhooks => msg!("scheme-standard"),
        Plain => msg!("scheme-plain"),
        Timestamped => msg!("scheme-timestamped"),
    }
    AttemptKind {
        Automatic => msg!("attempt-automatic"),
        Manual => msg!("manual"),
        Probe => msg!("attempt-probe"),
        Late => msg!("attempt-late"),
    }
    BulkKind {
        Recover => msg!("bulk-recover"),
        Replay => msg!("bulk-replay"),
    }
    Role {
        Member => msg!("role-member"),
        Admin => msg!("role-admin"),
        Owner => msg!("role-owner"),
    }
    Range {
        Day => msg!("range-day"),
        Week => msg!("range-week"),
        Month => msg!("range-month"),
    }
    TokenKind {
        Read => msg!("token-kind-read"),
        Write => msg!("token-kind-write"),
        Publish => msg!("token-kind-publish"),
        Feed => msg!("token-kind-feed"),
    }
    Action {
        WorkspaceCreated => msg!("audit-workspace-created"),
        WorkspaceDeleted => msg!("audit-workspace-deleted"),
        WorkspaceRenamed => msg!("audit-workspace-renamed"),
        MemberInvited => msg!("audit-member-invited"),
        InvitationRevoked => msg!("audit-invitation-revoked"),
        MemberJoined => msg!("audit-member-joined"),
        RoleChanged => msg!("audit-role-changed"),
        MemberRemoved => msg!("audit-member-removed"),
        PasswordReset => msg!("audit-password-reset"),
        PasswordChanged => msg!("audit-password-changed"),
        ResetLinkCreated => msg!("audit-reset-link-created"),
        EndpointCreated => msg!("audit-endpoint-created"),
        EndpointUpdated => msg!("audit-endpoint-updated"),
        EndpointEnabled => msg!("audit-endpoint-enabled"),
        EndpointDisabled => msg!("audit-endpoint-disabled"),
        EndpointRemoved => msg!("audit-endpoint-removed"),
        Recovered => msg!("audit-recovered"),
        Replayed => msg!("audit-replayed"),
        EventSent => msg!("audit-event-sent"),
        BulkCancelled => msg!("audit-bulk-cancelled"),
        DeliveryDiscarded => msg!("audit-discarded"),
        DeliveriesExpired => msg!("audit-expired"),
        EventErased => msg!("audit-erased"),
        EventsErased => msg!("audit-events-erased"),
        SendingResumed => msg!("audit-resumed"),
        SecondFactorOn => msg!("audit-second-factor-on"),
        SecondFactorOff => msg!("audit-second-factor-off"),
        RecoveryCodesRenewed => msg!("audit-codes-renewed"),
        RecoveryCodeUsed => msg!("audit-code-used"),
        AlertsChanged => msg!("audit-alerts-changed"),
        SecretRevealed => msg!("audit-secret-revealed"),
        SecretRotated => msg!("audit-secret-rotated"),
        TokenCreated => msg!("audit-token-created"),
        TokenRevoked => msg!("audit-token-revoked"),
        TypeCreated => msg!("audit-type-created"),
        TypeUpdated => msg!("audit-type-updated"),
        TypeRemoved => msg!("audit-type-removed"),
    }
}

/// The sentence that goes under an [`Unsent`]'s label.
pub fn why_unsent(ui: &Ui, unsent: &Unsent) -> String {
    ui.say(match unsent {
        Unsent::NoSubscribers => msg!("no-subscribers-help"),
        Unsent::KeptOutByFilters => msg!("unsent-filtered-help"),
        Unsent::ForListeners => msg!("unsent-listeners-help"),
        Unsent::Unknown => msg!("unsent-unknown-help"),
    })
}

/// A company's own modules are shown as they were named.
pub fn module(ui: &Ui, module: &str) -> String {
    match module {
        "" => ui.say(msg!("no-module")),
        "SERVICE_DESK" => "ServiceDesk".to_owned(),
        "AGENTS" => "Steel Agents".to_owned(),
        "COMMUNICATION" => ui.say(msg!("module-communication")),
        "PLATFORM" => ui.say(msg!("module-platform")),
        own => own.to_owned(),
    }
}

/// `Firefox, Windows`: enough for someone to recognise her own session.
pub fn browser(ui: &Ui, user_agent: &str) -> String {
    const BROWSERS: [(&str, &str); 5] =
        [("Edg", "Edge"), ("OPR/", "Opera"), ("Firefox/", "Firefox"), ("Chrome/", "Chrome"), ("Safari/", "Safari")];
    const SYSTEMS: [(&str, &str); 6] = [
        ("Android", "Android"),
        ("iPhone", "iPhone"),
        ("iPad", "iPad"),
        ("Windows", "Windows"),
        ("Mac OS", "macOS"),
        ("Linux", "Linux"),
    ];
    let first = |names: &[(&str, &'static str)]| {
        names.iter().find(|(mark, _)| user_agent.contains(mark)).map(|(_, name)| *name)
    };
    match (first(&BROWSERS), first(&SYSTEMS)) {
        (Some(browser), Some(system)) => format!("{browser}, {system}"),
        _ => ui.say(msg!("other-browser")),
    }
}
