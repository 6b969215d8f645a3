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
    exposed: Vec<&'a Exposure>,
}

impl MemberList<'_> {
    fn has_something_to_replace(&self) -> bool {
        self.exposed.iter().any(|exposure| exposure.until.is_none())
    }
}

/// Asks for a role and, for an invitation, an address.
#[derive(Template)]
#[template(path = "members/form.html")]
struct RoleForm<'a> {
    ui: &'a Ui,
    form: &'a Form,
    is_invitation: bool,
    /// The secrets and keys that she would go on knowing as a plain member.
    seen: &'a [Exposure],
}

pub async fn list(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    let team = &members::team(&visit.app, grant.clone()).await?;
    let content = MemberList { ui: &visit.ui, me: grant.member()?, team, exposed: team.exposed() };
    visit.page(msg!("members"), content)
}

fn role(form: &Params) -> Result<Role> {
    Ok(Role::from_name(form.raw("role")).ok_or_else(|| text::missing().at("role"))?)
}

/// The member that the path names, with the secrets and keys that she has seen.
async fn member(visit: &Visit, grant: Grant<Administer>) -> Result<(Member, Vec<Exposure>)> {
    let id: UserId = visit.id()?;
    let Team { members, mut exposures, .. } = members::team(&visit.app, grant).await?;
    let member = members.into_iter().find(|member| member.user.id == id).ok_or_else(Error::not_found)?;
    exposures.retain(|exposure| exposure.user == id);
    Ok((member, exposures))
}

fn render_invitation(visit: &Visit, form: &Form) -> Result<HttpResponse> {
    visit.form_dialog(msg!("invite"), form, RoleForm { ui: &visit.ui, form, is_invitation: true, seen: &[] })
}

pub async fn invitation_form(visit: &Visit, _: Grant<Administer>) -> Result<HttpResponse> {
    render_invitation(visit, &Form::filled(Params::default().with("role", Role::Member.name())))
}

pub async fn invite(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    let email = visit.field("email");
    let created = async { invitations::create(&visit.app, grant.clone(), &email, role(&visit.fields)?).await };
    let secret = match created.await {
        Ok(secret) => secret,
        Err(error) => return render_invitation(visit, &visit.refused(error)?),
    };
    let link = visit.site.invitation_link(visit.host(), &secret);
    let letter = Letter::Invitation { workspace: &grant.actor().workspace.name };
    let advice = mail(visit, &email, letter, &link).await.unwrap_or(msg!("invitation-advice", email = email.trim()));
    visit.hand_over(&Handover { title: msg!("invitation-link"), advice, value: &link, back: urls::MEMBERS.url() })
}

pub async fn revoke_invitation(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    invitations::revoke(&visit.app, grant, visit.id()?).await?;
    visit.done(urls::MEMBERS, Notice::Revoked)
}

fn render_role(visit: &Visit, member: Member, seen: &[Exposure], form: &Form) -> Result<HttpResponse> {
    let content = RoleForm { ui: &visit.ui, form, is_invitation: false, seen };
    visit.form_dialog(msg!("role-of", name = member.user.name), form, content)
}

fn stored_role(visit: &Visit, member: &Member) -> Stored {
    Stored::new(Params::default().with("role", member.role.name())).described("role", visit.ui.say(member.role))
}

pub async fn role_form(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    let (member, seen) = member(visit, grant).await?;
    let form = stored_role(visit, &member).form();
    render_role(visit, member, &seen, &form)
}

pub async fn change_role(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    let _turn = turn::take(visit).await;
    let (member, seen) = member(visit, grant.clone()).await?;
    let edit = Edit::new(&visit.fields, stored_role(visit, &member));
    let save = async { members::change_role(&visit.app, grant.clone(), member.user.id, role(&edit.values)?).await };
    if let Err(error) = edit.apply(save).await {
        return render_role(visit, member, &seen, &edit.refused(error)?);
    }
    // An admin who has demoted herself may no longer see the list.
    let has_demoted_herself = role(&edit.values)? == Role::Member && grant.user() == Some(member.user.id);
    visit.done(if has_demoted_herself { urls::HOME } else { urls::MEMBERS }, edit.notice())
}

pub async fn reset_link(visit: &Visit, grant: Grant<Administer>) -> Result<HttpResponse> {
    let (member, _) = member(visit, grant.clone()).await?;
    let secret = resets::create(&visit.app, grant, member.user.id).await?;
    let value = &visit.site.reset_link(visit.host(), &secret);
    let advice = mail(visit, &member.user.email, Letter::Reset, value).await.unwrap_or(msg!("reset-advice"));
    visit.hand_over(&Handover { title: msg!("reset-link"), advice, value, back: urls::MEMBERS.url() })
}

/// Mails a link if there is a mail server, and says how that went.
async fn mail(visit: &Visit, to: &str, letter: Letter<'_>, link: &str) -> Option<Message> {
    Some(match letters::send(&visit.app, to, letter, link, visit.ui.language).await? {
        Ok(()) => msg!("link-mailed", email = to.trim()),
        Err(error) => msg!("link-not-mailed", error = error.message()),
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
