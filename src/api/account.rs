//! `/me` and `/auth`

use actix_web::HttpResponse;
use serde::Serialize;

use super::call::Call;
use super::reply;
use crate::app::{Result, catalogue, tokens};
use crate::domain::access::{Actor, Browse, Grant, Role, Scope, User, Workspace};
use crate::domain::id::TokenId;
use crate::domain::time::Timestamp;

#[derive(Serialize)]
struct Me<'a> {
    user: Option<&'a User>,
    workspace: &'a Workspace,
    role: Option<Role>,
    scopes: &'a [Scope],
    modules: Vec<String>,
    token: Option<TokenView>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TokenView {
    id: TokenId,
    expires_at: Option<Timestamp>,
}

pub async fn me(call: Call, grant: Grant<Browse>) -> Result<HttpResponse> {
    let Actor { workspace, member, token } = grant.actor();
    Ok(reply::ok(Me {
        user: member.as_ref().map(|member| &member.user),
        workspace,
        role: member.as_ref().map(|member| member.role),
        scopes: token.as_ref().map_or(&[], |token| token.kind.scopes()),
        modules: catalogue::modules(&call.app, grant.clone()).await?,
        token: token.as_ref().map(|token| TokenView { id: token.id, expires_at: token.expires_at }),
    }))
}

pub async fn revoke(call: Call, grant: Grant<Browse>) -> Result<HttpResponse> {
    tokens::revoke_current(&call.app, grant).await?;
    Ok(HttpResponse::NoContent().finish())
}
