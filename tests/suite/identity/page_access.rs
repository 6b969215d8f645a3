//! Who may open which page.

use std::collections::BTreeSet;

use crate::support::person::{Person, find};
use crate::support::process::{EMAIL, PASSWORD};
use crate::support::{Recorder, Server, text};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Needs {
    Nobody,
    Member,
    Admin,
    Owner,
}
use Needs::*;

/// Each path with its methods, in an order in which the owner finds everything still there.
const PAGES: &[(&str, &str, Needs)] = &[
    ("GET POST", "/instalar", Nobody),
    ("GET POST", "/entrar", Nobody),
    ("GET POST", "/entrar/codigo", Nobody),
    ("GET POST", "/convite", Nobody),
    ("GET POST", "/nova-senha", Nobody),
    ("GET", "/demo", Nobody),
    ("POST", "/esqueci", Nobody),
    ("GET", "/", Member),
    ("GET POST", "/device", Member),
    ("GET", "/ajuda/receber", Member),
    ("GET", "/ajuda/publicar", Member),
    ("GET POST", "/ajuda/assinatura", Member),
    ("GET", "/ajuda/api", Member),
    ("GET", "/atividade", Admin),
    ("GET", "/atividade/eventos", Admin),
    ("GET POST", "/atividade/eventos/apagamentos", Admin),
    ("GET POST", "/atividade/eventos/apagamentos/{id}", Admin),
    ("GET", "/atividade/eventos/{id}", Admin),
    ("GET", "/atividade/eventos/{id}/corpo", Admin),
    ("GET POST", "/atividade/eventos/{id}/enviar", Admin),
    ("GET", "/atividade/entregas", Admin),
    ("GET", "/atividade/entregas/{id}", Admin),
    ("GET POST", "/atividade/entregas/{id}/reenviar", Admin),
    ("GET POST", "/atividade/nao-entregues", Admin),
    ("GET", "/ajustes/alertas", Admin),
    ("GET POST", "/ajustes/alertas/editar", Admin),
    ("POST", "/ajustes/alertas/teste", Admin),
    ("GET", "/ajustes/integracoes", Member),
    ("GET POST", "/ajustes/integracoes/novo", Member),
    ("GET POST", "/ajustes/integracoes/{id}/revogar", Member),
    ("GET", "/ajustes/webhooks", Admin),
    ("GET POST", "/ajustes/webhooks/novo", Admin),
    ("POST", "/ajustes/webhooks/previa", Admin),
    ("GET", "/atividade/entregas/{id}/corpo", Admin),
    ("GET", "/ajustes/webhooks/{id}", Admin),
    ("GET POST", "/ajustes/webhooks/{id}/editar", Admin),
    ("POST", "/ajustes/webhooks/{id}/teste", Admin),
    ("POST", "/ajustes/webhooks/{id}/ativo", Admin),
    ("POST", "/ajustes/webhooks/{id}/revelar", Admin),
    ("GET POST", "/ajustes/webhooks/{id}/recuperar", Admin),
    ("GET POST", "/ajustes/webhooks/{id}/repetir", Admin),
    ("POST", "/ajustes/webhooks/{id}/cancelar", Admin),
    ("GET POST", "/ajustes/webhooks/{id}/trocar", Admin),
    ("GET POST", "/ajustes/webhooks/{id}/remover", Admin),
    ("GET", "/ajustes/catalogo", Member),
    ("GET POST", "/ajustes/catalogo/novo", Admin),
    ("GET POST", "/ajustes/catalogo/limpar", Admin),
    ("GET POST", "/ajustes/catalogo/tipos/{type}/editar", Admin),
    ("GET", "/ajustes/catalogo/tipos/{type}", Member),
    ("GET POST", "/ajustes/catalogo/tipos/{type}/disparar", Admin),
    ("GET POST", "/ajustes/catalogo/tipos/{type}/remover", Admin),
    ("GET", "/ajustes/membros", Admin),
    ("GET POST", "/ajustes/membros/convidar", Admin),
    ("POST", "/ajustes/membros/convites/{id}/cancelar", Admin),
    ("GET POST", "/ajustes/membros/{id}/papel", Admin),
    ("POST", "/ajustes/membros/{id}/senha", Admin),
    ("GET POST", "/ajustes/membros/{id}/remover", Admin),
    ("GET", "/ajustes/auditoria", Admin),
    ("GET POST", "/atividade/eventos/{id}/apagar", Admin),
    ("GET", "/ajustes/servidor", Owner),
    ("POST", "/ajustes/servidor/retomar", Owner),
    ("POST", "/ajustes/servidor/chave", Owner),
    ("GET POST", "/conta/segundo-fator", Member),
    ("GET POST", "/conta/segundo-fator/codigos", Member),
    ("GET POST", "/conta/segundo-fator/desligar", Member),
    ("GET POST", "/conta", Member),
    ("GET POST", "/conta/senha", Member),
    ("POST", "/conta/sessoes/{id}/encerrar", Member),
    ("GET POST", "/workspaces/novo", Owner),
    ("GET POST", "/workspaces/renomear", Admin),
    ("GET POST", "/workspaces/excluir", Owner),
    ("POST", "/sair", Member),
];

fn each_route() -> impl Iterator<Item = (&'static str, &'static str, Needs)> {
    PAGES.iter().flat_map(|&(methods, path, needs)| methods.split(' ').map(move |method| (method, path, needs)))
}

#[test]
fn the_table_covers_every_page() {
    let served: BTreeSet<_> =
        steel_webhooks::web::routes().iter().map(|route| (route.method.to_string(), route.path)).collect();
    assert_eq!(served, each_route().map(|(method, path, _)| (method.to_owned(), path)).collect());
}

#[tokio::test]
async fn every_page_refuses_a_stranger_a_member_another_workspace_and_a_cross_site_form() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let endpoint = server.endpoint(&receiver.url).await;
    let event = server.publish_as("private.thing", "{}").await;
    let delivery = server.delivery_when(&event, "SUCCEEDED", 1).await;
    let owner = Person::owner(&server.origin).await;
    let stranger = Person::new(&server.origin);
    let founder = Person::owner(&server.origin).await;
    let member = owner.welcome("member@example.com", "MEMBER").await;
    let admin = owner.welcome("admin@example.com", "ADMIN").await;
    owner.welcome("target@example.com", "MEMBER").await;
    owner.invitation("invited@example.com", "MEMBER").await;
    founder.post("/workspaces/novo", &[("name", "Outra")]).await;
    let foreigner = founder.welcome("foreigner@example.com", "OWNER").await;
    let id_on = async |page, pattern| find(pattern, &owner.get(page).await.text);
    let erasure = server.post("/events/erasures", r#"{"text":"nobody@example.com","dryRun":true}"#).await.data(202);
    let ids = [
        ("/atividade/eventos/apagamentos", text(&erasure["id"]).to_owned()),
        ("/atividade/eventos", event.clone()),
        ("/atividade/entregas", text(&delivery["id"]).to_owned()),
        ("/ajustes/integracoes", id_on("/ajustes/integracoes", r"(tok_\w+)").await),
        ("/ajustes/webhooks", endpoint.id),
        ("/ajustes/membros/convites", id_on("/ajustes/membros", r"(lnk_\w+)").await),
        ("/ajustes/membros", find(r"(usr_\w+)", &owner.member("target@example.com").await)),
        ("/conta", id_on("/conta", r"(ses_\w+)").await),
        ("/", "private.thing".to_owned()),
    ];

    for (method, pattern, needs) in each_route() {
        let path = &pattern
            .replace("{id}", &ids.iter().find(|(prefix, _)| pattern.starts_with(prefix)).unwrap().1)
            .replace("{type}", "private.thing");
        let call =
            async |person: &Person| if method == "GET" { person.get(path).await } else { person.post(path, &[]).await };
        eprintln!("{method} {path}");
        if method == "POST" {
            for header in
                [("Sec-Fetch-Site", "cross-site"), ("Sec-Fetch-Site", "same-site"), ("Origin", "https://evil.example")]
            {
                let forged =
                    owner.send(owner.form(path, &[("csrf", &owner.csrf().await)]).header(header.0, header.1)).await;
                assert!(forged.status == 403 && forged.text.contains("veio de outro site"));
            }
        }
        if needs == Nobody {
            continue;
        }
        assert!(call(&stranger).await.header("location").starts_with("/entrar"));
        if method == "POST" {
            assert_eq!(owner.send(owner.form(path, &[("csrf", &member.csrf().await)])).await.status, 403);
        }
        assert_eq!(call(&member).await.status == 403, needs > Member);
        assert!(needs < Owner || call(&admin).await.status == 403);
        let foreign = call(&foreigner).await;
        assert_eq!(foreign.status == 404, pattern.contains('{'));
        assert!(pattern.contains('{') || !ids.iter().any(|(_, id)| foreign.text.contains(id)));

        let own = call(&owner).await;
        assert!([200, 303, 422].contains(&own.status), "{own:?}");
        assert!(
            own.header("content-security-policy").starts_with("default-src 'none'")
                && own.header("cache-control") == "no-store"
        );
        if !owner.is_logged_in().await {
            owner.log_in(EMAIL, PASSWORD).await;
        }
    }
    assert_eq!(owner.get("/api/v1/me").await.status, 401, "a cookie never counts in the API");
}
