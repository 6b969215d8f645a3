//! Ajustes › Membros

use crate::app::identity::letters::{self, Letter};
use crate::app::identity::members::{self, Team};
use crate::app::identity::{invitations, resets};
use crate::domain::i18n::Message;
use crate::domain::id::UserId;
use crate::domain::identity::access::{Member, Role};
use crate::domain::identity::account::Exposure;
use crate::domain::text;
use crate::web::pages::prelude::*;

#[derive(Template)]
#[template(path = "members/list.html")]
struct MemberList<'a> {
    ui: &'a Ui,
    me: &'a Member,
    team: &'a Team,
    /// Seen by people who have left.
    exposed: Vec<&'a Exposure>,
}

/// Asks for a role and, for an invitation, an address.
#[derive(Template)]
#[template(path = "members/form.html")]
struct RoleForm<'a> {
    ui: &'a Ui,
    form: &'a Form,
    is_invitation: bool,
}

pub async fn list(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    let team = &members::team(&visit.app, grant.clone()).await?;
    let has_left = |exposure: &&Exposure| team.members.iter().all(|member| member.user.id != exposure.user);
    visit.page(
        msg!("members"),
        MemberList {
            ui: &visit.ui,
            me: grant.member()?,
            team,
            exposed: team.exposures.iter().filter(has_left).collect(),
        },
    )
}

fn role(visit: &Visit) -> Result<Role> {
    Ok(Role::from_name(visit.fields.raw("role")).ok_or_else(|| text::missing().at("role"))?)
}

/// The member that the path names, with the secrets and keys that she has seen.
async fn member(visit: &Visit, grant: Grant<Administer>) -> Result<(Member, Vec<Exposure>)> {
    let (id, Team { members, mut exposures, .. }): (UserId, _) = (visit.id()?, members::team(&visit.app, grant).await?);
    exposures.retain(|exposure| exposure.user == id);
    Ok((members.into_iter().find(|member| member.user.id == id).ok_or_else(Error::not_found)?, exposures))
}

fn render_invitation(visit: &Visit, form: &Form) -> Result<HttpResponse> {
    visit.form_dialog(msg!("invite"), form, RoleForm { ui: &visit.ui, form, is_invitation: true })
}

pub async fn invitation_form(visit: &Visit, _: Grant<Administer>) -> Result<HttpResponse> {
    render_invitation(visit, &Form::filled(Params::default().with("role", Role::Member.name())))
}

pub async fn invite(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    let email = visit.field("email");
    match async { invitations::create(&visit.app, grant.clone(), &email, role(visit)?).await }.await {
        Ok(secret) => {
            let (value, letter) = (
                &visit.site.invitation_link(visit.host(), &secret),
                Letter::Invitation { workspace: &grant.actor().workspace.name },
            );
            let advice =
                mail(visit, &email, letter, value).await.unwrap_or(msg!("invitation-advice", email = email.trim()));
            visit.hand_over(&Handover { title: msg!("invitation-link"), advice, value, back: urls::MEMBERS.url() })
        }
        Err(error) => render_invitation(visit, &visit.refused(error)?),
    }
}

pub async fn revoke_invitation(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    invitations::revoke(&visit.app, grant, visit.id()?).await?;
    visit.done(urls::MEMBERS, Notice::Revoked)
}

fn render_role(visit: &Visit, member: Member, form: &Form) -> Result<HttpResponse> {
    visit.form_dialog(
        msg!("role-of", name = member.user.name),
        form,
        RoleForm { ui: &visit.ui, form, is_invitation: false },
    )
}

pub async fn role_form(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    let (member, _) = member(visit, grant).await?;
    let form = Form::filled(Params::default().with("role", member.role.name()));
    render_role(visit, member, &form)
}

pub async fn change_role(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    let (member, _) = member(visit, grant.clone()).await?;
    let stays_admin = |role| role != Role::Member || grant.user() != Some(member.user.id);
    match async { members::change_role(&visit.app, grant.clone(), member.user.id, role(visit)?).await }.await {
        Ok(()) => visit.done(if stays_admin(role(visit)?) { urls::MEMBERS } else { urls::HOME }, Notice::Saved),
        Err(error) => render_role(visit, member, &visit.refused(error)?),
    }
}

pub async fn reset_link(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    let (member, _) = member(visit, grant.clone()).await?;
    let value = &visit.site.reset_link(visit.host(), &resets::create(&visit.app, grant, member.user.id).await?);
    let advice = mail(visit, &member.user.email, Letter::Reset, value).await.unwrap_or(msg!("reset-advice"));
    visit.hand_over(&Handover { title: msg!("reset-link"), advice, value, back: urls::MEMBERS.url() })
}

/// Mails a link if there is a mail server, and says how that went.
async fn mail(visit: &Visit, to: &str, letter: Letter<'_>, link: &str) -> Option<Message> {
    Some(match letters::send(&visit.app, to, letter, link, visit.ui.language).await? {
        Ok(()) => msg!("link-mailed", email = to.trim()),
        Err(error) => msg!("link-not-mailed", error = error),
    })
}

pub async fn confirm_remove(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    let (member, seen) = member(visit, grant).await?;
    let consequence =
        if seen.is_empty() { msg!("remove-member-consequence") } else { msg!("remove-member-with-secrets") };
    let items = seen.iter().map(|exposure| format!("{} ({})", exposure.label, exposure.hint)).collect();
    visit.confirm(&Question {
        title: msg!("remove-named", name = member.user.email),
        consequence,
        items,
        button: msg!("remove"),
        back: urls::MEMBERS.url(),
    })
}

pub async fn remove(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    members::remove(&visit.app, grant, visit.id()?).await?;
    visit.done(urls::MEMBERS, Notice::Removed)
}
