//! An endpoint's buttons. Each returns to the page that it was pressed on.

use crate::app::deliveries::bulk::Recover;
use crate::app::endpoints::signing_secrets::{self, Overlap, Rotation};
use crate::app::endpoints::{self, EndpointFields};
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::secret::Secret;
use crate::web::pages::prelude::*;

#[derive(Template)]
#[template(path = "endpoints/rotate.html")]
struct RotateForm<'a> {
    ui: &'a Ui,
    form: &'a Form,
    endpoint: Endpoint,
    overlaps: Vec<Overlap>,
    back: PageUrl,
}

#[derive(Template)]
#[template(path = "endpoints/switch_on.html")]
struct SwitchOnQuestion<'a> {
    ui: &'a Ui,
    missed: i64,
    back: PageUrl,
}

pub fn hand_over_secret(visit: &Visit, secret: &Secret) -> Result<HttpResponse> {
    visit.hand_over(&Handover {
        title: msg!("signing-secret"),
        advice: msg!("signing-secret-advice"),
        value: secret.expose(),
        back: visit.next_or(urls::ENDPOINTS),
    })
}

pub async fn test(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let delivery = app::deliveries::ping(&visit.app, grant, visit.id()?).await?.delivery;
    Ok(visit.go(urls::test_outcome(&visit.next_or(urls::ENDPOINTS), &delivery.endpoint, &delivery.id)))
}

/// Switching on an endpoint that has missed something first asks whether to send that.
pub async fn switch(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let id = visit.id()?;
    let back = visit.next_or(urls::ENDPOINTS);
    let active = visit.fields.get("active") == Some("true");
    let send_missed = visit.fields.get("sendMissed").map(|answer| answer == "true");
    if active && send_missed.is_none() {
        let trial = Recover { dry_run: true, ..Recover::default() };
        let missed = app::deliveries::bulk::recover(&visit.app, grant.clone(), id, trial).await?.queued;
        if missed > 0 {
            let name = endpoints::get(&visit.app, grant.also()?, id).await?.label();
            let question = SwitchOnQuestion { ui: &visit.ui, missed, back };
            return visit.dialog(msg!("switch-on-named", name = name), question);
        }
    }
    let change = EndpointFields { active: Some(active), send_missed, ..EndpointFields::default() };
    endpoints::update(&visit.app, grant, id, change).await?;
    visit.done(back, if active { Notice::SwitchedOn } else { Notice::SwitchedOff })
}

pub async fn reveal(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let revealed = signing_secrets::reveal(&visit.app, grant, visit.id()?).await?;
    hand_over_secret(visit, &revealed.secret)
}

async fn render_rotation(visit: &Visit, grant: Grant<Manage>, form: &Form) -> Result<HttpResponse> {
    let content = RotateForm {
        ui: &visit.ui,
        form,
        endpoint: endpoints::get(&visit.app, grant.also()?, visit.id()?).await?,
        overlaps: signing_secrets::overlaps(&visit.app, grant.also()?, visit.id()?).await?,
        back: visit.next_or(urls::ENDPOINTS),
    };
    visit.form_dialog(msg!("rotate-secret"), form, content)
}

pub async fn confirm_rotate(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    render_rotation(visit, grant, &Form::filled(Params::default().with("when", "overlap"))).await
}

pub async fn rotate(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let is_immediate = visit.fields.get("when") == Some("now");
    let rotation = Rotation {
        overlap_seconds: if is_immediate { Some(0) } else { None },
        replaces: visit.fields.get("replaces").map(str::to_owned),
    };
    match signing_secrets::rotate(&visit.app, grant.clone(), visit.id()?, rotation).await {
        Ok(rotated) => hand_over_secret(visit, &rotated.secret),
        Err(error) => render_rotation(visit, grant, &visit.refused(error)?).await,
    }
}

pub async fn confirm_remove(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let name = endpoints::get(&visit.app, grant.also()?, visit.id()?).await?.label();
    visit.confirm(&Question {
        title: msg!("remove-named", name = name),
        consequence: msg!("remove-webhook-consequence"),
        items: Vec::new(),
        button: msg!("remove"),
        back: visit.next_or(urls::ENDPOINTS),
    })
}

pub async fn remove(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    endpoints::remove(&visit.app, grant, visit.id()?).await?;
    visit.done(urls::ENDPOINTS, Notice::Removed)
}
