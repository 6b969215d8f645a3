//! Ajustes › Catálogo de eventos

use crate::app::events::catalogue::{self, TypeChange};
use crate::domain::events::catalogue::{TypeDefinition, TypeSummary};
use crate::domain::events::event_type::EventType;
use crate::domain::json;
use crate::domain::problem::Problem;
use crate::http::grouping::grouped;
use crate::web::labels;
use crate::web::pages::prelude::*;

pub struct Module {
    pub label: String,
    pub types: Vec<TypeSummary>,
}

/// Modules come in the order of their first type, so the company's own are first.
pub fn by_module(ui: &Ui, types: Vec<TypeSummary>) -> Vec<Module> {
    let groups = grouped(types, |summary| summary.module.clone());
    groups.into_iter().map(|(module, types)| Module { label: labels::module(ui, &module), types }).collect()
}

#[derive(Template)]
#[template(path = "catalogue/list.html")]
struct TypeList<'a> {
    ui: &'a Ui,
    can_tidy: bool,
    modules: Vec<Module>,
}

#[derive(Template)]
#[template(path = "catalogue/show.html")]
struct TypePage<'a> {
    ui: &'a Ui,
    summary: &'a TypeSummary,
    example: Option<String>,
    schema: Option<String>,
}

#[derive(Template)]
#[template(path = "catalogue/form.html")]
struct TypeForm<'a> {
    ui: &'a Ui,
    form: &'a Form,
    is_new: bool,
}

/// JSON with indentation, or as it is if indenting would make it too large to send back.
fn indented(text: Option<String>) -> Option<String> {
    let text = text?;
    let (pretty, is_whole) = json::pretty(&text, 64 * 1024);
    Some(if is_whole { pretty } else { text })
}

pub async fn list(visit: &Visit, grant: Grant<Browse>) -> Result<HttpResponse> {
    let can_tidy = match grant.also() {
        Ok(manage) => !catalogue::unused_starters(&visit.app, manage).await?.is_empty(),
        Err(_) => false,
    };
    let types = catalogue::list(&visit.app, grant).await?;
    visit.page(msg!("catalogue"), TypeList { ui: &visit.ui, can_tidy, modules: by_module(&visit.ui, types) })
}

pub async fn show(visit: &Visit, grant: Grant<Browse>) -> Result<HttpResponse> {
    let TypeDefinition { summary, example, schema } = catalogue::get(&visit.app, grant, visit.segment("type")).await?;
    let content = TypePage { ui: &visit.ui, summary: &summary, example: indented(example), schema: indented(schema) };
    visit.page(summary.name.to_string(), content)
}

fn render(visit: &Visit, form: &Form) -> Result<HttpResponse> {
    let name = visit.segment("type");
    let title = if name.is_empty() { msg!("new-type") } else { msg!("edit-named", name = name) };
    visit.form_dialog(title, form, TypeForm { ui: &visit.ui, form, is_new: name.is_empty() })
}

pub async fn new(visit: &Visit, _: Grant<Manage>) -> Result<HttpResponse> {
    render(visit, &Form::default())
}

async fn stored(visit: &Visit, grant: &Grant<Manage>) -> Result<Stored> {
    let TypeDefinition { summary, example, schema } =
        catalogue::get(&visit.app, grant.also()?, visit.segment("type")).await?;
    let values = Params::default()
        .with("module", &summary.module)
        .with("description", summary.description_in(visit.ui.language))
        .with("example", indented(example).unwrap_or_default())
        .with("schema", indented(schema).unwrap_or_default())
        .with("enforceSchema", if summary.enforce_schema { "true" } else { "" });
    Ok(Stored::new(values))
}

pub async fn edit(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    render(visit, &stored(visit, &grant).await?.form())
}

pub async fn create(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let name = visit.field("type");
    // Saving would silently change the existing type.
    if catalogue::get(&visit.app, grant.also()?, &name).await.is_ok() {
        let problem = Problem::new("taken", msg!("type-exists")).at("type");
        return render(visit, &visit.refused(problem.into())?);
    }
    save(visit, grant, &name, Stored::default()).await
}

pub async fn update(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let _turn = turn::take(visit).await;
    let stored = stored(visit, &grant).await?;
    save(visit, grant, visit.segment("type"), stored).await
}

async fn save(visit: &Visit, grant: Grant<Manage>, name: &str, stored: Stored) -> Result<HttpResponse> {
    let edit = Edit::new(&visit.fields, stored);
    let json_field = |field| {
        if !edit.has_changed(field) {
            return Ok(None);
        }
        edit.values.parsed(field, |text| json::raw(text.to_owned())).map(Some)
    };
    let saved = async {
        edit.check()?;
        let change = TypeChange {
            module: edit.typed("module").map(Some),
            description: edit.typed("description").map(Some),
            example: json_field("example")?,
            schema: json_field("schema")?,
            enforce_schema: edit.typed("enforceSchema").map(|ticked| !ticked.is_empty()),
        };
        // She means to enforce the schema that she saw.
        if change.enforce_schema == Some(true) {
            edit.check_still_holds("schema")?;
        }
        catalogue::put(&visit.app, grant, name, change).await
    };
    match saved.await {
        Ok(definition) => visit.done(urls::TYPE.of(&definition.summary.name), edit.notice()),
        Err(error) => render(visit, &edit.refused(error)?),
    }
}

pub async fn confirm_remove(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let name = catalogue::get(&visit.app, grant.also()?, visit.segment("type")).await?.summary.name;
    visit.confirm(&Question {
        title: msg!("remove-named", name = name.as_str()),
        consequence: msg!("remove-type-consequence"),
        items: Vec::new(),
        button: msg!("remove"),
        back: urls::CATALOGUE.url(),
    })
}

pub async fn remove(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    catalogue::remove(&visit.app, grant, visit.segment("type")).await?;
    visit.done(urls::CATALOGUE, Notice::Removed)
}

pub async fn confirm_tidy(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let items: Vec<_> = catalogue::unused_starters(&visit.app, grant).await?.iter().map(ToString::to_string).collect();
    visit.confirm(&Question {
        title: msg!("tidy-title", count = items.len()),
        consequence: msg!("tidy-consequence"),
        items,
        button: msg!("remove"),
        back: urls::CATALOGUE.url(),
    })
}

pub async fn tidy(visit: &Visit, grant: Grant<Manage>) -> Result<HttpResponse> {
    let listed = visit.fields.all("item").filter_map(|name| EventType::parse(name).ok()).collect();
    let all_are_gone = catalogue::remove_unused_starters(&visit.app, grant, listed).await?;
    visit.done(urls::CATALOGUE, if all_are_gone { Notice::Removed } else { Notice::SomeTypesKept })
}
