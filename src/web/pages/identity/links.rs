//! `/convite` and `/nova-senha`: where invitation and reset links lead.

use crate::app::identity::invitations::{self, Invitation};
use crate::app::identity::resets;
use crate::app::identity::sessions::Entry;
use crate::web::pages::installation::setup::new_account;
use crate::web::pages::prelude::*;

#[derive(Template)]
#[template(path = "entry/invitation.html")]
struct InvitationForm<'a> {
    ui: &'a Ui,
    form: &'a Form,
    invitation: &'a Invitation,
}

#[derive(Template)]
#[template(path = "entry/reset.html")]
struct ResetForm<'a> {
    ui: &'a Ui,
    form: &'a Form,
    email: &'a str,
}

async fn invitation_form(visit: &Visit, form: &Form) -> Result<HttpResponse> {
    let invitation = &invitations::open(&visit.app, visit.link_token()).await?;
    let title = msg!("invitation-title", workspace = invitation.workspace.name.as_str());
    visit.form_dialog(title, form, InvitationForm { ui: &visit.ui, form, invitation })
}

pub async fn invitation(visit: &Visit) -> Result<HttpResponse> {
    invitation_form(visit, &Form::default()).await
}

pub async fn accept(visit: &Visit) -> Result<HttpResponse> {
    match invitations::accept(&visit.app, visit.link_token(), new_account(visit), visit.client()).await {
        Ok(entry) => Ok(visit.enter(visit.go(urls::HOME), &entry)),
        Err(error) => invitation_form(visit, &visit.refused(error)?).await,
    }
}

async fn reset_form(visit: &Visit, form: &Form) -> Result<HttpResponse> {
    let user = resets::open(&visit.app, visit.link_token()).await?;
    visit.form_dialog(msg!("new-password"), form, ResetForm { ui: &visit.ui, form, email: &user.email })
}

pub async fn reset(visit: &Visit) -> Result<HttpResponse> {
    reset_form(visit, &Form::default()).await
}

pub async fn choose_password(visit: &Visit) -> Result<HttpResponse> {
    match resets::complete(&visit.app, visit.link_token(), visit.secret_field("password"), visit.client()).await {
        Ok(Some(Entry::NeedsCode(ticket))) => {
            visit.done(urls::LOGIN_CODE.url().with_token(&ticket), Notice::PasswordChangedCodeNext)
        }
        Ok(Some(entry)) => Ok(visit.enter(visit.done(urls::HOME, Notice::PasswordChanged)?, &entry)),
        Ok(None) => visit.done(urls::LOGIN, Notice::PasswordChanged),
        Err(error) => reset_form(visit, &visit.refused(error)?).await,
    }
}
