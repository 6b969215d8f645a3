//! A page's address names its workspace, and one that names none leads into one.

use regex::Regex;
use reqwest::Method;

use crate::support::person::Person;
use crate::support::process::{EMAIL, PASSWORD};
use crate::support::{Server, text};

/// The owner of Acme Ltda, who has just made Beta.
async fn owner_of_two(server: &Server) -> Person {
    let owner = Person::owner(&server.origin).await;
    let created = owner.post("/w/acme-ltda/workspaces/novo", &[("name", "Beta")]).await;
    assert!(created.header("location").ends_with("/w/beta/"));
    owner
}

async fn leads_to(person: &Person, path: &str) -> String {
    person.send_as_it_is(person.request(Method::GET, path)).await.header("location").to_owned()
}

#[tokio::test]
async fn a_path_without_a_workspace_leads_to_the_last_one_used_also_after_logging_in_again() {
    let server = Server::start();
    let owner = owner_of_two(&server).await;
    let path = "/atividade/entregas?status=FAILED";
    assert_eq!(leads_to(&owner, path).await, format!("/w/beta{path}"));
    assert_eq!(leads_to(&Person::owner(&server.origin).await, "/").await, "/w/beta/");

    let refresh = owner.request(Method::GET, "/w/acme-ltda/atividade").header("HX-Request", "true");
    assert_eq!(owner.send(refresh).await.status, 200);
    assert_eq!(leads_to(&owner, "/").await, "/w/beta/", "a page that refreshes itself is not in use");
    assert_eq!(leads_to(&owner, "/w/acme-ltda").await, "/w/acme-ltda/ajustes/webhooks");
    assert_eq!(leads_to(&owner, path).await, format!("/w/acme-ltda{path}"));
}

#[tokio::test]
async fn a_form_that_names_no_workspace_acts_on_none() {
    let server = Server::start();
    let owner = owner_of_two(&server).await;
    let fields = [("email", "ana@example.com"), ("role", "ADMIN"), ("csrf", &owner.csrf().await)];
    assert_eq!(owner.send_as_it_is(owner.form("/ajustes/membros/convidar", &fields)).await.status, 403);
    assert_eq!(server.column::<i64>("SELECT count(*) FROM links WHERE purpose = 'invitation'"), [0]);
}

#[tokio::test]
async fn an_old_link_to_a_record_leads_to_its_workspace_only_for_a_member_of_it() {
    let server = Server::start();
    let endpoint = server.endpoint("http://127.0.0.1:1/").await.id;
    let event = server.publish().await;
    let delivery = text(&server.deliveries("").await[0]["id"]).to_owned();
    let owner = owner_of_two(&server).await;
    let outsider = owner.welcome("ana@example.com", "ADMIN").await;
    for path in [
        format!("/ajustes/webhooks/{endpoint}"),
        format!("/atividade/nao-entregues?endpointId={endpoint}"),
        format!("/atividade/eventos/{event}"),
        format!("/atividade/entregas/{delivery}"),
    ] {
        assert_eq!(leads_to(&owner, &path).await, format!("/w/acme-ltda{path}"));
        assert_eq!(leads_to(&outsider, &path).await, format!("/w/beta{path}"));
    }
}

#[tokio::test]
async fn a_link_into_a_workspace_outlasts_a_login_a_rename_and_a_public_prefix() {
    let server = Server::with(&[("STEEL_PUBLIC_URL", "https://example.com/steel/")]);
    let owner = owner_of_two(&server).await;
    owner.post("/w/acme-ltda/workspaces/renomear", &[("name", "Alfa")]).await;
    assert_eq!(leads_to(&owner, "/ajustes/alertas").await, "/steel/w/acme-ltda/ajustes/alertas");

    let reader = Person::new(&server.origin);
    let login = leads_to(&reader, "/steel/w/beta/atividade?grafico=30d").await;
    let entered = reader.post(&login, &[("email", EMAIL), ("password", PASSWORD)]).await;
    assert_eq!(entered.header("location"), "/steel/w/beta/atividade?grafico=30d");
    let page = reader.get(entered.header("location")).await.text;
    assert!(page.contains(r#"href="/steel/w/beta/ajustes/membros""#));
    assert!(page.contains(r#"href="/steel/w/acme-ltda/">Alfa"#));
}

#[tokio::test]
async fn a_workspace_that_is_not_hers_looks_like_one_that_does_not_exist() {
    let server = Server::start();
    let outsider = owner_of_two(&server).await.welcome("ana@example.com", "OWNER").await;
    let missing = outsider.get("/w/nothing/ajustes/membros").await;
    let foreign = outsider.get("/w/acme-ltda/ajustes/membros").await;
    assert_eq!((missing.status, foreign.status), (404, 404));
    // Each drawing of a form has a random value.
    let once = Regex::new(r#"name="once" value="\w+""#).unwrap();
    assert_eq!(once.replace_all(&missing.text, ""), once.replace_all(&foreign.text, ""));

    let fields = [("email", "bia@example.com"), ("role", "ADMIN")];
    assert_eq!(outsider.post("/w/acme-ltda/ajustes/membros/convidar", &fields).await.status, 404);
    assert_eq!(server.column::<i64>("SELECT count(*) FROM links WHERE purpose = 'invitation'"), [0]);
}

#[tokio::test]
async fn joining_one_workspace_opens_it_and_being_removed_from_it_leaves_her_in_the_other() {
    let server = Server::start();
    let ana = Person::owner(&server.origin).await.welcome("ana@example.com", "ADMIN").await;
    let owner = owner_of_two(&server).await;
    let joined = ana.post(&owner.invitation("ana@example.com", "ADMIN").await, &[("password", PASSWORD)]).await;
    assert_eq!(leads_to(&ana, joined.header("location")).await, "/w/beta/");

    owner.post(&format!("{}/remover", owner.member("ana@example.com").await), &[]).await;
    assert_eq!(ana.get("/w/beta/ajustes/membros").await.status, 404);
    assert_eq!(leads_to(&ana, "/").await, "/w/acme-ltda/");
}
