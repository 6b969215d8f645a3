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
use crate::domain::installation::urls;
use crate::domain::secret::Secret;
use crate::domain::time::Timestamp;
use crate::http;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Me {
    pub user: User,
    pub workspace: Workspace,
    pub role: Role,
    // Names, so that a scope which is newer than a command line does not keep it from logging in.
    #[schemars(with = "Vec<Scope>")]
    pub scopes: Vec<String>,
    pub modules: Vec<String>,
    pub token: TokenView,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Token")]
pub struct TokenView {
    pub id: TokenId,
    pub expires_at: Option<Timestamp>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeviceCodes {
    pub device_code: Secret,
    pub user_code: String,
    pub verification_uri: String,
    pub verification_uri_complete: String,
    /// Seconds to wait between polls.
    pub interval: u64,
    pub expires_in: u64,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct DevicePoll {
    pub device_code: Secret,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeviceToken {
    pub token: Secret,
    pub token_id: TokenId,
    pub expires_at: Option<Timestamp>,
    pub workspace: Workspace,
    #[schemars(with = "Vec<Scope>")]
    pub scopes: Vec<String>,
    pub modules: Vec<String>,
}

pub async fn me(call: Call, grant: Grant<Browse>) -> Result<Data<Me>> {
    let member = grant.member()?;
    let Actor { workspace, token, .. } = grant.actor();
    let token = token.as_ref().ok_or_else(Error::not_found)?;
    Ok(Data(Me {
        user: member.user.clone(),
        workspace: workspace.clone(),
        role: member.role,
        scopes: token.kind.scopes().iter().map(|scope| scope.name().to_owned()).collect(),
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
        verification_uri: call.link(urls::DEVICE),
        verification_uri_complete: call.link(urls::device_with_code(&user_code)),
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
