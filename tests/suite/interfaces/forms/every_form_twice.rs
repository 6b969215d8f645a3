//! A tour of every form, each taken from its page and sent twice.

use std::collections::BTreeSet;

use regex::Regex;

use crate::support::api::{Answer, Api};
use crate::support::form::Form;
use crate::support::person::{Person, find, handover};
use crate::support::process::{EMAIL, PASSWORD, Process};
use crate::support::program::free_port;
use crate::support::{Recorder, Server, json, mail, text};

/// Forms that post only to keep what was typed out of the address. They change nothing that anyone sees.
const ONLY_READ: [&str; 3] = ["/ajustes/webhooks/previa", "/ajuda/assinatura", "/atividade/eventos/apagamentos"];

/// Every action adds a row to one of these, or else has an answer that a second run would change.
const TABLES: [&str; 7] = ["audit_entries", "events", "sessions", "links", "tokens", "secrets", "bulk_sends"];

/// How the form is filled in.
type Typed<'a> = &'a [(&'a str, &'a str)];

struct Tour<'a> {
    server: &'a Server,
    /// The paths that forms were sent to, without their workspace.
    sent: Vec<String>,
}

impl Tour<'_> {
    fn newest_rows(&self) -> [i64; TABLES.len()] {
        TABLES.map(|table| self.server.column(&format!("SELECT coalesce(max(id), 0) FROM {table}"))[0])
    }

    /// For a form that posts to its own page.
    async fn page(&mut self, person: &Person, path: &str, typed: Typed<'_>) -> Answer {
        self.send_twice(person, Form::open(person, path).await, typed).await
    }

    /// For the first form on a page whose action ends so.
    async fn button(&mut self, person: &Person, path: &str, action: &str, typed: Typed<'_>) -> Answer {
        self.send_twice(person, Form::on(&person.get(path).await, action), typed).await
    }

    async fn send_twice(&mut self, person: &Person, mut form: Form, typed: Typed<'_>) -> Answer {
        eprintln!("{}", form.action);
        for (name, value) in typed {
            form = form.with(name, value);
        }
        // The second click comes before the first answer, and so has the same cookies.
        let again = form.request(person);
        let first = form.send(person).await;
        assert!([200, 303].contains(&first.status), "{first:?}");
        let after_first = self.newest_rows();

        let second = Answer::to(again).await;
        assert_eq!((second.status, &second.text), (first.status, &first.text));
        assert_eq!(second.header("location"), first.header("location"));
        let is_any_newer = self.newest_rows().iter().zip(after_first).any(|(now, before)| *now > before);
        assert!(!is_any_newer);
        assert!(!form.value("once").is_empty());
        self.sent.push(find(r"^(?:/w/[^/]+)?([^?]*)", &form.action));
        first
    }

    fn assert_is_complete(&self) {
        let placeholder = Regex::new(r"\{\w+\}").unwrap();
        let mut missed = BTreeSet::new();
        for route in steel_webhooks::web::routes().iter().filter(|route| route.method == "POST") {
            let pattern = placeholder.replace(route.path, "[^/]+");
            let pattern = Regex::new(&format!("^{pattern}$")).unwrap();
            if !self.sent.iter().any(|path| pattern.is_match(path)) {
                missed.insert(route.path);
            }
        }
        assert_eq!(missed, ONLY_READ.into());
    }
}

fn at(path: &str) -> String {
    format!("/w/acme-ltda{path}")
}

#[tokio::test]
async fn every_form_sent_twice_acts_once_and_answers_the_same() {
    // Nothing listens there, but a mail server's address is enough to offer "Esqueci a senha".
    let server = Server::with(&[
        ("STEEL_SMTP_URL", &mail::url(free_port())),
        mail::FROM,
        ("STEEL_PUBLIC_URL", "http://127.0.0.1"),
    ]);
    let mut tour = Tour { server: &server, sent: Vec::new() };
    let owner = Person::new(&server.origin);
    tour.button(&owner, "/entrar", "/esqueci", &[("email", EMAIL)]).await;
    tour.page(&owner, "/entrar", &[("email", EMAIL), ("password", PASSWORD)]).await;

    through_erasures(&mut tour, &owner).await;
    through_endpoints(&mut tour, &owner).await;
    through_settings(&mut tour, &owner).await;
    through_members(&mut tour, &owner).await;
    through_account(&mut tour, &owner).await;

    let mut new = Process::new(&[]);
    new.start();
    let founder = Person::new(&format!("http://{}", new.address));
    let link = find(r"(/instalar\S+)", &new.log());
    tour.page(&founder, &link, &[("email", EMAIL), ("password", PASSWORD), ("workspace", "Acme")]).await;
    tour.assert_is_complete();
}

async fn through_erasures(tour: &mut Tour<'_>, owner: &Person) {
    let server = tour.server;
    server.publish_as("order.paid", r#"{"email":"ana@example.com"}"#).await;
    let counted = owner.post(&at("/atividade/eventos/apagamentos"), &[("text", "ana@example.com")]).await;
    let confirmation = find(r#"action="([^"]*/apagamentos/\w+)""#, &counted.text);
    tour.send_twice(owner, Form::on(&counted, &confirmation), &[]).await;
    tour.page(owner, &at(&format!("/atividade/eventos/{}/apagar", server.publish().await)), &[]).await;
}

async fn through_endpoints(tour: &mut Tour<'_>, owner: &Person) {
    let server = tour.server;
    let receiver = Recorder::answering(400).await;
    let earlier = server.publish_many(3_000).await.remove(0);
    let typed = [("url", &*receiver.url), ("events", "*"), ("finalClientErrors", "true")];
    tour.page(owner, &at("/ajustes/webhooks/novo"), &typed).await;
    let id = find(r"/(ep_\w+)", &owner.get("/ajustes/webhooks").await.text);
    let endpoint = at(&format!("/ajustes/webhooks/{id}"));
    tour.page(owner, &format!("{endpoint}/editar"), &[("description", "ERP")]).await;
    tour.button(owner, &endpoint, "/teste", &[]).await;
    tour.button(owner, &endpoint, "/revelar", &[]).await;
    tour.page(owner, &format!("{endpoint}/trocar"), &[]).await;

    let event = at(&format!("/atividade/eventos/{earlier}"));
    tour.page(owner, &format!("{event}/enviar"), &[("endpointId", &id)]).await;
    let failed = server.delivery_when(&earlier, "FAILED", 1).await;
    let failed = text(&failed["id"]);
    tour.button(owner, &at(&format!("/atividade/entregas/{failed}")), "/reenviar", &[]).await;
    server.delivery_when(&earlier, "FAILED", 2).await;
    tour.page(owner, &at("/atividade/nao-entregues"), &[("id", failed), ("action", "resend")]).await;
    server.delivery_when(&earlier, "FAILED", 3).await;
    assert_eq!(receiver.count(), 4, "the test, the event and two resends");

    // At this rate the replay is still there to be stopped.
    server.patch(&format!("/webhooks/endpoints/{id}"), json!({ "rateLimit": 0.01 })).await.data(200);
    tour.page(owner, &format!("{endpoint}/recuperar"), &[]).await;
    tour.page(owner, &format!("{endpoint}/repetir"), &[]).await;
    tour.button(owner, &endpoint, "/cancelar", &[]).await;
    tour.button(owner, &endpoint, "/ativo", &[]).await;
    tour.page(owner, &format!("{endpoint}/remover"), &[]).await;
}

async fn through_settings(tour: &mut Tour<'_>, owner: &Person) {
    let server = tour.server;
    tour.page(owner, &at("/ajustes/catalogo/novo"), &[("type", "order.sent")]).await;
    tour.page(owner, &at("/ajustes/catalogo/tipos/order.sent/editar"), &[("description", "Enviado")]).await;
    tour.page(owner, &at("/ajustes/catalogo/tipos/order.sent/disparar"), &[]).await;
    tour.page(owner, &at("/ajustes/catalogo/tipos/order.sent/remover"), &[]).await;
    tour.page(owner, &at("/ajustes/catalogo/limpar"), &[]).await;

    tour.page(owner, &at("/ajustes/alertas/editar"), &[("silence", "600")]).await;
    tour.button(owner, &at("/ajustes/alertas"), "/teste", &[]).await;
    assert_eq!(server.alerts().iter().filter(|kind| *kind == "test").count(), 1);

    let created = tour.page(owner, &at("/ajustes/integracoes/novo"), &[("name", "CI")]).await;
    assert_eq!(server.with_token(&handover(&created)).get("/me").await.status, 200);
    let token = find(r"(?s)>\s*CI\b.*?(tok_\w+)", &owner.get("/ajustes/integracoes").await.text);
    tour.page(owner, &at(&format!("/ajustes/integracoes/{token}/revogar")), &[]).await;
    let device = Api::new(server.origin.clone(), None).post("/auth/device", "").await.data(200);
    tour.page(owner, &at(&format!("/device?code={}", text(&device["userCode"]))), &[]).await;

    // As after a restore, and as on a new installation.
    server.database().execute("UPDATE installation SET held = true, saved_key = 0", []).unwrap();
    tour.button(owner, &at("/ajustes/servidor"), "/retomar", &[]).await;
    tour.button(owner, &at("/ajustes/servidor"), "/chave", &[]).await;

    tour.page(owner, &at("/workspaces/novo"), &[("name", "Beta")]).await;
    tour.page(owner, "/w/beta/workspaces/renomear", &[("name", "Gama")]).await;
    tour.page(owner, "/w/beta/workspaces/excluir", &[("name", "Gama")]).await;
}

async fn through_members(tour: &mut Tour<'_>, owner: &Person) {
    let members = at("/ajustes/membros");
    let guest = Person::new(&tour.server.origin);
    let link = tour.page(owner, &format!("{members}/convidar"), &[("email", "ana@example.com")]).await;
    tour.page(&guest, &find(r"(/convite.*)", &handover(&link)), &[("password", PASSWORD)]).await;
    owner.invitation("bia@example.com", "MEMBER").await;
    tour.button(owner, &members, "/cancelar", &[]).await;

    let member = at(&owner.member("ana@example.com").await);
    tour.page(owner, &format!("{member}/papel"), &[("role", "ADMIN")]).await;
    let link = tour.button(owner, &members, &format!("{member}/senha"), &[]).await;
    tour.page(&guest, &find(r"(/nova-senha.*)", &handover(&link)), &[("password", PASSWORD)]).await;
    tour.page(owner, &format!("{member}/remover"), &[]).await;
}

async fn through_account(tour: &mut Tour<'_>, owner: &Person) {
    let password = ("password", PASSWORD);
    tour.page(owner, &at("/conta"), &[("name", "Dona Ana")]).await;
    tour.page(owner, &at("/conta/senha"), &[("current", PASSWORD), password]).await;
    Person::owner(&tour.server.origin).await;
    tour.button(owner, &at("/conta"), "/encerrar", &[]).await;

    let form = Form::open(owner, &at("/conta/segundo-fator")).await;
    let code = totp_rs::Totp::from_url(form.value("authenticator")).unwrap().generate_current().to_string();
    tour.send_twice(owner, form, &[("code", &code), password]).await;
    let codes = handover(&tour.page(owner, &at("/conta/segundo-fator/codigos"), &[password]).await);
    tour.button(owner, &at("/conta"), "/sair", &[]).await;
    let asked = owner.log_in(EMAIL, PASSWORD).await;
    tour.page(owner, asked.header("location"), &[("code", codes.lines().next().unwrap())]).await;
    tour.page(owner, &at("/conta/segundo-fator/desligar"), &[password]).await;
}
