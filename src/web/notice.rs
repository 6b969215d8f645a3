//! How an action ended, told on the page that follows it.

use crate::domain::i18n::Message;
use crate::domain::named_enum;
use crate::msg;

named_enum! {
    pub enum Notice {
        Saved = "saved",
        NothingChanged = "unchanged",
        Removed = "removed",
        WorkspaceDeleted = "workspace-deleted",
        Revoked = "revoked",
        SwitchedOn = "on",
        SwitchedOff = "off",
        PasswordChanged = "password",
        PasswordChangedCodeNext = "password-then-code",
        CodeTooLate = "code-too-late",
        SessionEnded = "session",
        SomeTypesKept = "types-kept",
        Triggered = "triggered",
        EventQueued = "event-queued",
        BulkStarted = "sending",
        BulkCancelled = "cancelled",
        NothingNew = "nothing-new",
        NothingSelected = "nothing-selected",
        Discarded = "discarded",
        ResetAsked = "reset-asked",
    }
}

impl Notice {
    pub fn message(self) -> Message {
        match self {
            Self::SomeTypesKept => msg!("notice-types-kept"),
            Self::EventQueued => msg!("notice-event-queued"),
            Self::Triggered => msg!("notice-triggered"),
            Self::BulkStarted => msg!("notice-sending"),
            Self::BulkCancelled => msg!("notice-cancelled"),
            Self::NothingNew => msg!("notice-nothing-new"),
            Self::NothingSelected => msg!("notice-nothing-selected"),
            Self::Discarded => msg!("notice-discarded"),
            Self::ResetAsked => msg!("notice-reset-asked"),
            Self::Saved => msg!("notice-saved"),
            Self::NothingChanged => msg!("notice-nothing-changed"),
            Self::Removed => msg!("notice-removed"),
            Self::WorkspaceDeleted => msg!("notice-workspace-deleted"),
            Self::Revoked => msg!("notice-revoked"),
            Self::SwitchedOn => msg!("notice-switched-on"),
            Self::SwitchedOff => msg!("notice-switched-off"),
            Self::PasswordChanged => msg!("notice-password-changed"),
            Self::PasswordChangedCodeNext => msg!("notice-password-then-code"),
            Self::CodeTooLate => msg!("notice-code-too-late"),
            Self::SessionEnded => msg!("notice-session-ended"),
        }
    }
}
