//! `/me` and `/auth`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::call::Call;
use crate::api::reply::Data;
use crate::app::events::catalogue;
use crate::app::identity::{devices, tokens};
use crate::app::{Error, Result};
use crate::domain::id::TokenId;
use crate::domain::identity::access::{Actor, Browse, Grant, Role, User, Workspace};
use crate::domain::identity::token::Scope;
use crate::domain::secret::Secret;
use crate::domain::time::Timestamp;
use crate::http;

#[derive(Serialize, JsonSchema)]
pub struct Me {
    user: User,
    workspace: Workspace,
    role: Role,
    scopes: &'static [Scope],
    modules: Vec<String>,
    token: TokenView,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Token")]
struct TokenView {
    id: TokenId,
    expires_at: Option<Timestamp>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeviceCodes {
    device_code: Secret,
    user_code: String,
    verification_uri: String,
    verification_uri_complete: String,
    /// Seconds to wait between polls.
    interval: u64,
    expires_in: u64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct DevicePoll {
    device_code: Secret,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeviceToken {
    token: Secret,
    token_id: TokenId,
    expires_at: Option<Timestamp>,
    workspace: Workspace,
    scopes: &'static [Scope],
    modules: Vec<String>,
}

pub async fn me(call: Call, grant: Grant<Browse>) -> Result<Data<Me>> {
    let member = grant.member()?;
    let Actor { workspace, token, .. } = grant.actor();
    let token = token.as_ref().ok_or_else(Error::not_found)?;
    Ok(Data(Me {
        user: member.user.clone(),
        workspace: workspace.clone(),
        role: member.role,
        scopes: token.kind.scopes(),
        modules: catalogue::modules(&call.app, grant.clone()).await?,
        token: TokenView { id: token.id, expires_at: token.expires_at },
    }))
}

pub async fn revoke(call: Call, grant: Grant<Browse>) -> Result<()> {
    tokens::revoke_current(&call.app, grant).await
}

pub async fn start_login(mut call: Call) -> Result<Data<DeviceCodes>> {
    let new = call.input().await?;
    let (device_code, user_code) = devices::ask(&call.app, &new, http::client_address(&call.request))?;
    Ok(Data(DeviceCodes {
        verification_uri: call.link("/device"),
        verification_uri_complete: call.link(&format!("/device?code={user_code}")),
        device_code,
        user_code,
        interval: devices::INTERVAL.as_secs(),
        expires_in: devices::LIFETIME.as_secs(),
    }))
}

pub async fn finish_login(mut call: Call) -> Result<Data<DeviceToken>> {
    let DevicePoll { device_code } = call.input().await?;
    let secret = devices::collect(&call.app, &device_code).await?;
    let grant = tokens::authenticate(&call.app, &secret).await?.may()?;
    let Data(Me { token, workspace, scopes, modules, .. }) = me(call, grant).await?;
    Ok(Data(DeviceToken {
        token: secret,
        token_id: token.id,
        expires_at: token.expires_at,
        workspace,
        scopes,
        modules,
    }))
}
