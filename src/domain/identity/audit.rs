//! What the audit log records.

use crate::domain::id::AuditId;
use crate::domain::named_enum;
use crate::domain::time::Timestamp;

pub struct Entry {
    pub id: AuditId,
    /// Absent where the server, its operator or a key acted.
    pub email: Option<String>,
    pub token_name: Option<String>,
    pub action: Action,
    pub label: String,
    pub detail: Option<String>,
    pub created_at: Timestamp,
}

named_enum! {
    pub enum Action {
        WorkspaceCreated = "workspace.created",
        WorkspaceRenamed = "workspace.renamed",
        WorkspaceDeleted = "workspace.deleted",
        MemberInvited = "member.invited",
        InvitationRevoked = "invitation.revoked",
        MemberJoined = "member.joined",
        RoleChanged = "member.role_changed",
        MemberRemoved = "member.removed",
        ResetLinkCreated = "member.reset_link_created",
        PasswordReset = "member.password_reset",
        PasswordChanged = "member.password_changed",
        EndpointCreated = "endpoint.created",
        EndpointUpdated = "endpoint.updated",
        EndpointEnabled = "endpoint.enabled",
        EndpointDisabled = "endpoint.disabled",
        EndpointRemoved = "endpoint.removed",
        Recovered = "endpoint.recovered",
        Replayed = "endpoint.replayed",
        EventSent = "endpoint.event_sent",
        BulkCancelled = "endpoint.bulk_send_cancelled",
        DeliveryDiscarded = "delivery.discarded",
        DeliveriesExpired = "deliveries.expired",
        EventErased = "event.erased",
        EventsErased = "events.erased",
        SendingResumed = "sending.resumed",
        SecondFactorOn = "second_factor.enabled",
        SecondFactorOff = "second_factor.removed",
        RecoveryCodesRenewed = "second_factor.codes_renewed",
        RecoveryCodeUsed = "second_factor.recovery_code_used",
        AlertsChanged = "alerts.changed",
        SecretRevealed = "secret.revealed",
        SecretRotated = "secret.rotated",
        TokenCreated = "token.created",
        TokenRevoked = "token.revoked",
        TypeCreated = "type.created",
        TypeUpdated = "type.updated",
        TypeRemoved = "type.removed",
    }
}
