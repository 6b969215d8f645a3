//! `/instalar`: the first owner.

use crate::app::identity::account::NewAccount;
use crate::app::installation::setup::{self, Setup};
use crate::web::pages::prelude::*;

#[derive(Template)]
#[template(path = "entry/setup.html")]
struct SetupForm<'a> {
    ui: &'a Ui,
    form: &'a Form,
}

pub(in crate::web::pages) fn new_account(visit: &Visit) -> NewAccount {
    let time_zone = visit.fields.get("timeZone").map(str::to_owned);
    NewAccount {
        email: visit.field("email"),
        name: visit.field("name"),
        password: visit.secret_field("password"),
        time_zone,
    }
}

async fn render(visit: &Visit, form: &Form) -> Result<HttpResponse> {
    setup::check_link(&visit.app, visit.link_token()).await?;
    visit.form_dialog(msg!("setup-title"), form, SetupForm { ui: &visit.ui, form })
}

pub async fn form(visit: &Visit) -> Result<HttpResponse> {
    render(visit, &Form::default()).await
}

pub async fn claim(visit: &Visit) -> Result<HttpResponse> {
    let input = Setup { owner: new_account(visit), workspace: visit.field("workspace") };
    match setup::claim(&visit.app, visit.link_token(), input, visit.client()).await {
        Ok(entry) => Ok(visit.enter(visit.go(urls::ENDPOINTS), &entry)),
        Err(error) => render(visit, &visit.refused(error)?).await,
    }
}
