//! Ajustes › Integrações

use crate::app::identity::tokens::{self, Listed, NewToken};
use crate::domain::id::TokenId;
use crate::domain::identity::token::{DEFAULT_DAYS, TokenKind};
use crate::web::pages::prelude::*;

#[derive(Template)]
#[template(path = "tokens/list.html")]
struct TokenList<'a> {
    ui: &'a Ui,
    personal: Vec<Listed>,
    keys: Vec<Listed>,
}

#[derive(Template)]
#[template(path = "tokens/form.html")]
struct TokenForm<'a> {
    ui: &'a Ui,
    form: &'a Form,
    kind: TokenKind,
}

pub async fn list(visit: &Visit, grant: Grant<Personal>) -> Result<HttpResponse> {
    let all = tokens::list(&visit.app, grant, visit.ui.language).await?;
    let (personal, keys) = all.into_iter().partition(|listed| listed.token.kind.is_personal());
    visit.page(msg!("integrations"), TokenList { ui: &visit.ui, personal, keys })
}

fn kind(form: &Params) -> TokenKind {
    form.get("kind").and_then(TokenKind::from_name).unwrap_or(TokenKind::Read)
}

fn render(visit: &Visit, form: &Form) -> Result<HttpResponse> {
    let kind = kind(&form.values);
    let content = TokenForm { ui: &visit.ui, form, kind };
    visit.form_dialog(if kind.is_personal() { msg!("new-token") } else { msg!("new-key") }, form, content)
}

pub async fn form(visit: &Visit, grant: Grant<Personal>) -> Result<HttpResponse> {
    let kind = kind(&visit.query);
    tokens::check_may_create(&grant, kind)?;
    let values = Params::default().with("kind", kind.name()).with("days", DEFAULT_DAYS.to_string());
    render(visit, &Form::filled(values))
}

pub async fn create(visit: &Visit, grant: Grant<Personal>) -> Result<HttpResponse> {
    // What is not a number becomes zero, which is then refused as out of range.
    let days = visit.fields.get("days").map(|days| days.parse().unwrap_or(0));
    let new = NewToken { name: visit.field("name"), kind: kind(&visit.fields), days, types: visit.field("types") };
    match tokens::create(&visit.app, grant, new).await {
        Ok((token, secret)) => {
            let title = msg!("token-created", name = token.name);
            visit.hand_over(&Handover {
                title,
                advice: msg!("token-advice"),
                value: secret.expose(),
                back: urls::TOKENS.url(),
            })
        }
        Err(error) => render(visit, &visit.refused(error)?),
    }
}

pub async fn confirm_revoke(visit: &Visit, grant: Grant<Personal>) -> Result<HttpResponse> {
    let id: TokenId = visit.id()?;
    let all = tokens::list(&visit.app, grant, visit.ui.language).await?;
    let name = all.into_iter().find(|listed| listed.token.id == id).ok_or_else(Error::not_found)?.token.name;
    visit.confirm(&Question {
        title: msg!("revoke-named", name = name),
        consequence: msg!("revoke-consequence"),
        items: Vec::new(),
        button: msg!("revoke"),
        back: urls::TOKENS.url(),
    })
}

pub async fn revoke(visit: &Visit, grant: Grant<Personal>) -> Result<HttpResponse> {
    tokens::revoke(&visit.app, grant, visit.id()?).await?;
    visit.done(urls::TOKENS, Notice::Revoked)
}
