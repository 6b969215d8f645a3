//! What the audit log records.

use super::named_enum;

named_enum! {
    pub enum Action {
        WorkspaceCreated = "workspace.created",
        EndpointCreated = "endpoint.created",
        EndpointUpdated = "endpoint.updated",
        EndpointEnabled = "endpoint.enabled",
        EndpointDisabled = "endpoint.disabled",
        EndpointRemoved = "endpoint.removed",
        SecretRevealed = "secret.revealed",
        SecretRotated = "secret.rotated",
        TokenCreated = "token.created",
        TokenRevoked = "token.revoked",
        TypeCreated = "type.created",
        TypeUpdated = "type.updated",
        TypeRemoved = "type.removed",
    }
}
