//! Every edit form, sent from a copy that was opened before someone else saved.

use std::collections::BTreeSet;

use crate::support::Server;
use crate::support::form::Form;
use crate::support::person::{Person, find};

/// A field, with two values that it does not have at first.
type Field = (&'static str, &'static str, &'static str);

const SCHEMA: &str = "{\r\n  \"type\": \"object\"\r\n}";
const OTHER_SCHEMA: &str = "{\r\n  \"title\": \"Pedido\"\r\n}";

const EDIT_FORMS: &[(&str, &[Field])] = &[
    (
        "/ajustes/webhooks/{id}/editar",
        &[
            ("url", "http://127.0.0.1:1/theirs", "http://127.0.0.1:1/mine"),
            ("description", "ERP", "Loja"),
            ("events", "order.paid", "order.sent"),
            ("filter", "data.total > 1", "data.total > 2"),
            // Not beside the events, with which it makes one setting.
            ("patterns", "crm.*", "sales.*"),
            ("template", "{\r\n\"a\": 1}", "{\r\n\"a\": 2}"),
            ("rateLimit", "5", "6"),
            ("retrySchedule", "5, 60", "0"),
            ("signature", "x-signature", "standard-webhooks"),
        ],
    ),
    (
        "/ajustes/catalogo/tipos/{type}/editar",
        &[
            ("description", "Pago", "Quitado"),
            ("module", "LOJA", "CAIXA"),
            ("schema", SCHEMA, OTHER_SCHEMA),
            ("example", "{\r\n  \"a\": 1\r\n}", "{\r\n  \"a\": 2\r\n}"),
        ],
    ),
    ("/ajustes/alertas/editar", &[("addresses", "a@example.com", "b@example.com"), ("silence", "30", "60")]),
    ("/conta", &[("name", "Ana", "Bia"), ("timeZone", "Europe/Lisbon", "Asia/Tokyo")]),
    ("/ajustes/membros/{id}/papel", &[("role", "ADMIN", "OWNER")]),
    ("/workspaces/renomear", &[("name", "Alfa", "Beta")]),
];

#[test]
fn the_table_has_every_edit_form() {
    let is_edit = |path: &&str| ["/editar", "/renomear", "/papel", "/conta"].iter().any(|end| path.ends_with(end));
    let served: BTreeSet<_> = steel_webhooks::web::routes().iter().map(|route| route.path).filter(is_edit).collect();
    assert_eq!(served, EDIT_FORMS.iter().map(|(path, _)| *path).collect());
}

#[tokio::test]
async fn a_stale_form_saves_only_what_she_changed_and_tells_of_a_conflict() {
    let server = Server::start();
    let endpoint = server.endpoint("http://127.0.0.1:1/").await;
    server.put("/webhooks/events/order.paid", "{}").await.data(200);
    server.put("/webhooks/events/order.sent", "{}").await.data(200);
    server.put("/webhooks/events/order.made", "{}").await.data(200);
    server.patch(&endpoint.path, r#"{"events":["order.made"]}"#).await.data(200);
    let owner = Person::owner(&server.origin).await;
    owner.welcome("ana@example.com", "MEMBER").await;
    let member = find(r"(usr_\w+)", &owner.member("ana@example.com").await);

    for (pattern, fields) in EDIT_FORMS {
        let id = if pattern.contains("membros") { &member } else { &endpoint.id };
        let path = pattern.replace("{id}", id).replace("{type}", "order.paid");
        let open = async || Form::open(&owner, &path).await;
        for (index, &(name, theirs, mine)) in fields.iter().enumerate() {
            eprintln!("{path}: {name}");
            let stale = open().await;
            let first = stale.value(name);
            assert_eq!(open().await.with(name, theirs).send(&owner).await.status, 303);

            // She changes nothing, and then another field.
            assert_eq!(stale.send(&owner).await.status, 303);
            assert_eq!(open().await.value(name), theirs);
            if fields.len() > 1 {
                let (other, value, _) = fields[(index + 1) % fields.len()];
                assert_eq!(stale.clone().with(other, value).send(&owner).await.status, 303);
                let saved = open().await;
                assert_eq!([saved.value(name), saved.value(other)], [theirs, value]);
                assert_eq!(saved.with(other, &stale.value(other)).send(&owner).await.status, 303);
            }

            // She changes the same field: to the same value, and then to another.
            assert_eq!(stale.clone().with(name, theirs).send(&owner).await.status, 303);
            let refusal = stale.with(name, mine).send(&owner).await;
            assert_eq!(refusal.status, 422);
            let note = find(&format!(r#"(?s)id="note-{name}"(.*?)</div>"#), &refusal.text);
            assert!(note.contains("foi alterado depois que você abriu"), "{note}");
            assert_eq!(open().await.value(name), theirs);

            // Now that she knows, saving again is her choice.
            let redrawn = Form::on(&refusal, &path);
            assert_eq!(redrawn.value(name), mine);
            assert_eq!(redrawn.send(&owner).await.status, 303);
            assert_eq!(open().await.value(name), mine);
            assert_eq!(open().await.with(name, &first).send(&owner).await.status, 303);
        }
    }
}

#[tokio::test]
async fn a_box_that_someone_else_ticked_stays_ticked_and_no_change_is_not_called_saved() {
    let server = Server::start();
    server.put("/webhooks/events/order.paid", "{}").await.data(200);
    let owner = Person::owner(&server.origin).await;
    let page = "/ajustes/catalogo/tipos/order.paid";
    let stale = Form::open(&owner, &format!("{page}/editar")).await;
    let enforced = r#"{"schema":{"required":["total"]},"enforceSchema":true}"#;
    server.put("/webhooks/events/order.paid", enforced).await.data(200);

    stale.send(&owner).await;
    assert!(owner.get(page).await.text.contains("Nada foi alterado"));
    stale.with("description", "Pago").send(&owner).await;
    assert!(owner.get(page).await.text.contains("Alterações salvas"));
    assert_eq!(server.post("/events", r#"{"type":"order.paid","data":{}}"#).await.status, 422);
}

#[tokio::test]
async fn a_stale_form_does_not_remove_a_chat_that_she_never_saw() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let open = async || Form::open(&owner, "/ajustes/alertas/editar").await;
    let with_none = open().await;
    open().await.with("chatService", "slack").with("url", "http://127.0.0.1:1/first").send(&owner).await;
    let with_first = open().await;
    open().await.with("url", "http://127.0.0.1:1/second").send(&owner).await;

    assert_eq!(with_none.with("silence", "30").send(&owner).await.status, 303);
    assert_eq!(with_first.with("chatService", "").send(&owner).await.status, 422);
    assert!(owner.get("/ajustes/alertas/editar").await.text.contains("/…cond"));
}

#[tokio::test]
async fn of_two_saves_at_the_same_instant_one_is_told_of_the_other() {
    let server = Server::start();
    let endpoint = server.endpoint("http://127.0.0.1:1/").await;
    let owner = Person::owner(&server.origin).await;
    let form = Form::open(&owner, &format!("/w/acme-ltda/ajustes/webhooks/{}/editar", endpoint.id)).await;
    let hers = form.clone().with("description", "ERP");
    let his = form.with("description", "Loja");
    let (hers, his) = tokio::join!(hers.send(&owner), his.send(&owner));
    assert_eq!(BTreeSet::from([hers.status, his.status]), BTreeSet::from([303, 422]));
}
