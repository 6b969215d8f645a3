//! The credentials as an admin gives them, and what may be shown of them afterwards.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::secret::Secret;

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ClientCertificate {
    pub certificate_pem: String,
    pub key_pem: Secret,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct OAuth2Fields {
    pub token_url: String,
    pub client_id: String,
    /// Absent keeps the stored one.
    pub client_secret: Option<Secret>,
    pub scope: Option<String>,
}

/// All of OAuth2's client credentials but the secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OAuth2Client {
    pub token_url: String,
    pub client_id: String,
    pub scope: Option<String>,
}
