//! The workspace switcher's actions.

use crate::app::identity::{sessions, workspaces};
use crate::domain::i18n::Message;
use crate::web::pages::prelude::*;

#[derive(Template)]
#[template(path = "workspace.html")]
struct NameForm<'a> {
    ui: &'a Ui,
    form: &'a Form,
}

fn render(visit: &Visit, title: Message, form: &Form) -> Result<HttpResponse> {
    visit.form_dialog(title, form, NameForm { ui: &visit.ui, form })
}

pub async fn new(visit: &Visit, _: Grant<Own>) -> Result<HttpResponse> {
    render(visit, msg!("new-workspace"), &Form::default())
}

pub async fn create(visit: &Visit, grant: Grant<Own>) -> Result<HttpResponse> {
    match workspaces::create(&visit.app, grant, &visit.field("name")).await {
        Ok(workspace) => {
            sessions::switch_workspace(&visit.app, visit.visitor()?, workspace.id).await?;
            Ok(visit.go(urls::HOME))
        }
        Err(error) => render(visit, msg!("new-workspace"), &visit.refused(error)?),
    }
}

pub async fn rename_form(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    let values = Params::default().with("name", &grant.actor().workspace.name);
    render(visit, msg!("rename-workspace"), &Form::filled(values))
}

pub async fn rename(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    match workspaces::rename(&visit.app, grant, &visit.field("name")).await {
        Ok(()) => visit.done(urls::HOME, Notice::Saved),
        Err(error) => render(visit, msg!("rename-workspace"), &visit.refused(error)?),
    }
}

pub async fn switch(visit: &Visit, _: Grant<Personal>) -> Result<HttpResponse> {
    sessions::switch_workspace(&visit.app, visit.visitor()?, visit.id()?).await?;
    Ok(visit.go(urls::HOME))
}
