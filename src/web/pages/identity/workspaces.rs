//! The workspace switcher's actions, and the way into a workspace.

use crate::app::identity::sessions::{self, Visitor};
use crate::app::identity::workspaces;
use crate::domain::i18n::Message;
use crate::domain::identity::access::User;
use crate::web::pages::prelude::*;

#[derive(Template)]
#[template(path = "workspace.html")]
struct NameForm<'a> {
    ui: &'a Ui,
    form: &'a Form,
}

#[derive(Template)]
#[template(path = "account/delete_workspace.html")]
struct DeleteForm<'a> {
    ui: &'a Ui,
    form: &'a Form,
    name: &'a str,
    stranded: Vec<User>,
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
            sessions::move_to(&visit.app, visit.visitor()?, workspace.id).await?;
            Ok(visit.go(urls::in_workspace(&workspace.slug, urls::HOME)))
        }
        Err(error) => render(visit, msg!("new-workspace"), &visit.refused(error)?),
    }
}

fn stored(grant: &Grant<Administer>) -> Stored {
    Stored::new(Params::default().with("name", &grant.actor().workspace.name))
}

pub async fn rename_form(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    render(visit, msg!("rename-workspace"), &stored(&grant).form())
}

pub async fn rename(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    let edit = Edit::new(&visit.fields, stored(&grant));
    match edit.apply(workspaces::rename(&visit.app, grant, edit.values.raw("name"))).await {
        Ok(()) => visit.done(urls::HOME, edit.notice()),
        Err(error) => render(visit, msg!("rename-workspace"), &edit.refused(error)?),
    }
}

async fn render_delete(visit: &Visit, grant: Grant<Own>, form: &Form) -> Result<HttpResponse> {
    let visitor = visit.visitor()?;
    let name = &visitor.actor.workspace.name;
    let title = msg!("delete-workspace-title", name = name.as_str());
    if visitor.is_last_workspace {
        return Err(Error::new(app::Code::Validation, msg!("last-workspace")));
    }
    let stranded = workspaces::stranded_by_deletion(&visit.app, grant).await?;
    visit.form_dialog(title, form, DeleteForm { ui: &visit.ui, form, name, stranded })
}

pub async fn confirm_delete(visit: &Visit, grant: Grant<Own>) -> Result<HttpResponse> {
    render_delete(visit, grant, &Form::default()).await
}

pub async fn delete(visit: &Visit, grant: Grant<Own>) -> Result<HttpResponse> {
    if let Err(error) = workspaces::delete(&visit.app, grant.clone(), &visit.field("name")).await {
        return render_delete(visit, grant, &visit.refused(error)?).await;
    }
    let next = match visit.visitor()?.others().first() {
        Some(other) => urls::in_workspace(&other.slug, urls::HOME),
        None => urls::LOGIN.url(),
    };
    visit.done(next, Notice::WorkspaceDeleted)
}

/// An address with no workspace leads to the last one used, unless it is about something in another of hers.
pub async fn lead_into_one(visit: &Visit, visitor: &Visitor) -> Result<HttpResponse> {
    let id = visit.query.get("endpointId").or(visit.query.get("eventId")).unwrap_or(visit.segment("id"));
    let holder = workspaces::holding(&visit.app, visitor, id).await?;
    let workspace = holder.unwrap_or(&visitor.actor.workspace);
    Ok(visit.go(urls::in_workspace(&workspace.slug, &visit.ui.here)))
}
