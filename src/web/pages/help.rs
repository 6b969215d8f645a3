//! Ajuda: the two guides and the API's reference.

use super::prelude::*;
use crate::domain::i18n::Message;
use crate::http::{API_PREFIX, OPENAPI_PATH};
use crate::web::DescribeApi;
use crate::web::guide::{self, Block};
use crate::web::reference::{self, Operation};

#[derive(Template)]
#[template(path = "help/guide.html")]
struct Guide<'a> {
    ui: &'a Ui,
    title: &'a Message,
    blocks: Vec<Block>,
    for_receivers: bool,
    egress_ips: String,
}

#[derive(Template)]
#[template(path = "help/api.html")]
struct Reference<'a> {
    ui: &'a Ui,
    url: String,
    document_path: String,
    operations: Vec<Operation>,
}

fn guide(visit: &Visit, name: &str, title: &Message) -> Result<HttpResponse> {
    let blocks = guide::blocks(name, visit.ui.language, &visit.site.url(visit.host(), ""));
    let content = Guide {
        ui: &visit.ui,
        title,
        blocks,
        egress_ips: visit.site.egress_ips.join(", "),
        for_receivers: name == "receiving",
    };
    visit.page(title, content)
}

pub async fn receiving(visit: &Visit, _: Grant<Browse>) -> Result<HttpResponse> {
    guide(visit, "receiving", &msg!("guide-receiving"))
}

pub async fn publishing(visit: &Visit, _: Grant<Browse>) -> Result<HttpResponse> {
    guide(visit, "publishing", &msg!("guide-publishing"))
}

pub async fn api(visit: &Visit, _: Grant<Browse>) -> Result<HttpResponse> {
    let url = visit.site.url(visit.host(), API_PREFIX);
    let DescribeApi(describe) = visit.request.app_data().expect("the server provides the description");
    let operations = reference::operations(&describe(&url, visit.ui.language));
    let document_path = visit.site.path(OPENAPI_PATH);
    visit.page("API".to_owned(), Reference { ui: &visit.ui, url, document_path, operations })
}
