//! Pages offer each person only what she may do, and say what her rights are.

use std::collections::BTreeSet;

use regex::Regex;

use crate::support::person::{Person, find, handover};
use crate::support::process::PASSWORD;
use crate::support::server::QUICK_RETRIES;
use crate::support::{Recorder, Server, text};

fn addresses(pattern: &str, page: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(page).map(|found| found[1].replace("&#38;", "&")).collect()
}

/// Follows every link, and returns the address of every form that posts.
async fn open_every_link(person: &Person) -> BTreeSet<String> {
    let mut opened = BTreeSet::new();
    let mut forms = BTreeSet::new();
    let mut links = vec!["/conta".to_owned()];
    while let Some(link) = links.pop() {
        let path = link.split(['?', '#']).next().unwrap().to_owned();
        if !opened.insert(path) {
            continue;
        }
        let page = person.get(&link).await;
        assert!(page.status < 400, "{link} is offered, and answers {}", page.status);
        links.extend(addresses(r#"<a [^>]*href="(/[^"]*)""#, &page.text));
        forms.extend(addresses(r#"method="post"\s+action="([^"]+)""#, &page.text));
    }
    forms
}

#[tokio::test]
async fn no_role_is_offered_a_link_or_a_form_that_is_forbidden_to_it() {
    for role in ["MEMBER", "ADMIN", "OWNER"] {
        let server = Server::start();
        let receiver = Recorder::answering(204).await;
        server.endpoint(&receiver.url).await;
        server.publish().await;
        let owner = Person::owner(&server.origin).await;
        let person = owner.welcome("person@example.com", role).await;
        owner.welcome("shared@example.com", "MEMBER").await;
        owner.invitation("partner@example.com", "OWNER").await;
        // One member is also in a workspace where the person is nobody, so her password is not the person's to reset.
        owner.post("/workspaces/novo", &[("name", "Outra")]).await;
        let invitation = owner.invitation("shared@example.com", "MEMBER").await;
        Person::new(&server.origin).post(&invitation, &[("password", PASSWORD)]).await;

        let forms = open_every_link(&person).await;
        assert!(forms.len() > 4, "{forms:?}");
        let ends_her_access = |form: &&String| ["/sair", "/encerrar", "/remover"].iter().any(|end| form.ends_with(end));
        for form in forms.iter().filter(|form| !ends_her_access(form)) {
            assert_ne!(person.post(form, &[]).await.status, 403, "{form} is offered to {role}");
        }
    }
}

#[tokio::test]
async fn the_only_owner_is_not_offered_to_leave_or_step_down() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let offers = async || owner.get("/ajustes/membros").await.text.matches("Mudar papel").count();
    assert_eq!(offers().await, 0);
    owner.welcome("partner@example.com", "OWNER").await;
    assert_eq!(offers().await, 2);
}

#[tokio::test]
async fn a_member_is_told_what_her_token_really_does_and_an_admin_that_it_takes_an_owner() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let person = owner.welcome("person@example.com", "ADMIN").await;
    let refused = person.get("/ajustes/servidor").await;
    assert!(refused.status == 403 && refused.text.contains("Só um dono"), "{}", refused.text);
    handover(&person.post("/ajustes/integracoes/novo", &[("name", "script"), ("kind", "write")]).await);

    owner.post(&format!("{}/papel", owner.member("person@example.com").await), &[("role", "MEMBER")]).await;
    let form = person.get("/ajustes/integracoes/novo").await.text;
    assert!(form.contains("só consulta o catálogo") && !form.contains("revela segredos"), "{form}");
    let list = person.get("/ajustes/integracoes").await.text;
    assert!(list.contains("Só o catálogo") && !list.contains("Leitura e escrita"), "{list}");
    assert_eq!(person.get("/ajustes/integracoes/novo?kind=publish").await.status, 403);
}

#[tokio::test]
async fn what_an_admin_saw_is_listed_once_she_is_a_plain_member_however_she_became_one() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let endpoint = server.endpoint("http://127.0.0.1:1/").await;
    let admin = owner.welcome("ana@example.com", "ADMIN").await;
    admin.post(&format!("/ajustes/webhooks/{}/revelar", endpoint.id), &[]).await;
    let her = owner.member("ana@example.com").await;
    let page = async || owner.get("/ajustes/membros").await.text;
    assert!(!page().await.contains(&endpoint.id));
    assert!(owner.get(&format!("{her}/papel")).await.text.contains("já viu estes segredos"));

    owner.post(&format!("{her}/papel"), &[("role", "MEMBER")]).await;
    assert!(page().await.contains(&endpoint.id), "demoted");
    owner.post(&format!("{her}/remover"), &[]).await;
    owner.welcome("ana@example.com", "MEMBER").await;
    assert!(page().await.contains(&endpoint.id), "removed, and back as a member");

    server.post(&format!("{}/secret", endpoint.path), "").await.data(200);
    let rotated = page().await;
    let hint = format!("whsec_…{}", &endpoint.secret[endpoint.secret.len() - 4..]);
    assert!(rotated.contains("ainda assina até") && rotated.contains(&hint), "{rotated}");
    assert!(!rotated.contains("Trocar segredo") && !rotated.contains("Troque cada"), "{rotated}");
    server.post(&format!("{}/secret", endpoint.path), r#"{"overlapSeconds":0}"#).await.data(200);
    assert!(!page().await.contains(&hint));
}

#[tokio::test]
async fn during_a_hold_nothing_is_offered_that_would_send_at_once() {
    let server = Server::with(&[QUICK_RETRIES]);
    let receiver = Recorder::answering(500).await;
    server.endpoint(&receiver.url).await;
    let delivery = server.delivery_when(&server.publish().await, "FAILED", 6).await;
    let admin = Person::owner(&server.origin).await.welcome("admin@example.com", "ADMIN").await;
    let of_delivery = format!("/atividade/entregas/{}", text(&delivery["id"]));

    for is_held in [false, true] {
        server.database().execute("UPDATE installation SET held = ?", [is_held]).unwrap();
        for path in ["/ajustes/webhooks", "/atividade/entregas", "/atividade/nao-entregues", &of_delivery] {
            let page = admin.get(path).await.text;
            let button = find(r"<button([^>]*)>(?:Reenviar|Enviar teste)", &page);
            assert_eq!(button.contains("disabled"), is_held, "{path}");
            assert_eq!(page.contains("só um dono pode retomá-los"), is_held, "{path}");
        }
    }
}
