//! With two workspaces used in turn in one session, every page and form stays in its own.
//!
//! The routes come from the server's own table, so a new one is tried without being listed here. One with a new kind
//! of placeholder fails until [`Tab::path`] can fill it in.

use regex::Regex;
use steel_webhooks::domain::installation::urls;

use crate::support::api::Answer;
use crate::support::person::{Person, find, handover};
use crate::support::{Recorder, Server, json, text};

/// Enough for most forms to be taken. The others are refused, and their answer is checked all the same.
const FIELDS: [(&str, &str); 8] = [
    ("email", "invited@example.com"),
    ("role", "ADMIN"),
    ("kind", "publish"),
    ("url", "http://127.0.0.1:1/"),
    ("events", "*"),
    ("type", "new.thing"),
    ("module", "Vendas"),
    ("addresses", "ti@example.com"),
];

/// What a form can change, by the tables that name a workspace.
const STATE: &str = "SELECT json_array(
    w.name,
    (SELECT count(*) FROM audit_entries WHERE workspace = w.id),
    (SELECT count(*) FROM events WHERE workspace = w.id),
    (SELECT count(*) FROM alerts WHERE workspace = w.id),
    (SELECT count(*) FROM tokens WHERE workspace = w.id),
    (SELECT count(*) FROM links WHERE workspace = w.id),
    (SELECT count(*) FROM event_types WHERE workspace = w.id AND listed),
    (SELECT group_concat(role) FROM members WHERE workspace = w.id),
    (SELECT sum(updated_at) FROM endpoints WHERE workspace = w.id))
FROM workspaces w";

/// A workspace with one of everything.
struct Tab {
    slug: &'static str,
    /// What fills the placeholder of the paths that start so.
    ids: Vec<(&'static str, String)>,
}

impl Tab {
    async fn fill(server: &Server, owner: &Person, slug: &'static str, receiver: &Recorder) -> Self {
        let at = |path: &str| format!("/w/{slug}{path}");
        let token = owner.post(&at("/ajustes/integracoes/novo"), &[("name", "API"), ("kind", "write")]).await;
        let api = server.with_token(&handover(&token));
        api.post("/webhooks/endpoints", json!({ "url": receiver.url, "events": ["*"] })).await.data(201);
        api.post("/events", json!({ "type": "own.thing", "data": {} })).await.data(202);
        server.until_all_have_succeeded().await;
        owner.welcome(&format!("{slug}@example.com"), "MEMBER").await;
        owner.invitation("waiting@example.com", "MEMBER").await;

        let erasure = api.post("/events/erasures", json!({ "text": "nobody@example.com", "dryRun": true })).await;
        let mut ids = vec![("/atividade/eventos/apagamentos", text(&erasure.data(202)["id"]).to_owned())];
        for (start, page, pattern) in [
            ("/atividade/eventos", "/atividade/eventos", r"/(evt_\w+)"),
            ("/atividade/entregas", "/atividade/entregas", r"/(dlv_\w+)"),
            ("/ajustes/integracoes", "/ajustes/integracoes", r"/(tok_\w+)"),
            ("/ajustes/webhooks", "/ajustes/webhooks", r"/(ep_\w+)"),
            ("/ajustes/catalogo", "/ajustes/catalogo", r"/(own\.thing)"),
            ("/ajustes/membros/convites", "/ajustes/membros", r"/(lnk_\w+)"),
        ] {
            ids.push((start, find(pattern, &owner.get(&at(page)).await.text)));
        }
        ids.push(("/ajustes/membros", find(r"(usr_\w+)", &owner.member(&format!("{slug}@example.com")).await)));
        let other_browser = Person::owner(&server.origin).await.get("/conta").await.text;
        ids.push(("/conta/sessoes", find(r"(?s)Esta sessão.*?(ses_\w+)", &other_browser)));
        Self { slug, ids }
    }

    fn path(&self, pattern: &str) -> String {
        let placeholder = Regex::new(r"\{\w+\}").unwrap();
        let path = placeholder.replace(pattern, |_: &regex::Captures| {
            let known = self.ids.iter().find(|(start, _)| pattern.starts_with(start));
            known.unwrap_or_else(|| panic!("nothing fills in {pattern}")).1.clone()
        });
        format!("/w/{}{path}", self.slug)
    }

    fn state(&self, server: &Server) -> Vec<String> {
        server.column(&format!("{STATE} WHERE slug = '{}'", self.slug))
    }

    /// Every address in the answer is in this workspace or in none, but for the switcher's links to the others.
    fn assert_holds(&self, answer: &Answer) {
        let attribute = Regex::new(r#"(?:href|action|hx-get|hx-post)="(/[^"]*)""#).unwrap();
        let switcher = Regex::new(r#"(?s)<details class="menu switcher">.*?<hr>"#).unwrap();
        let page = switcher.replace(&answer.text, "");
        let links = attribute.captures_iter(&page).map(|found| found[1].to_owned());
        let redirects = ["location", "hx-redirect"].map(|name| answer.header(name).to_owned());
        for address in links.chain(redirects).filter(|address| !address.is_empty()) {
            let is_own = address.starts_with(&format!("/w/{}/", self.slug));
            let belongs_to_none = !address.starts_with("/w/") && !urls::lacks_workspace(&address);
            let is_no_page = address.ends_with("/openapi.json");
            assert!(is_own || belongs_to_none || is_no_page, "{address} leaves {}", self.slug);
        }
    }
}

#[tokio::test]
async fn every_page_and_form_stays_in_its_own_workspace() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let owner = Person::owner(&server.origin).await;
    let alfa = Tab::fill(&server, &owner, "acme-ltda", &receiver).await;
    owner.post("/workspaces/novo", &[("name", "Beta")]).await;
    let beta = Tab::fill(&server, &owner, "beta", &receiver).await;

    let mut routes = steel_webhooks::web::routes();
    routes.retain(|route| urls::lacks_workspace(route.path));
    // What takes something away goes last, so that every other route still finds it.
    let takes_away = |path: &str| ["/remover", "/apagar", "/limpar"].iter().any(|end| path.ends_with(end));
    routes.sort_by_key(|route| (route.method == "POST", takes_away(route.path)));
    for route in routes {
        for (tab, other) in [(&alfa, &beta), (&beta, &alfa)] {
            let path = tab.path(route.path);
            eprintln!("{} {path}", route.method);
            // The form's token comes from this tab, and then the other tab is used.
            let csrf = find(r#"name="csrf" value="(\w+)""#, &owner.get(&tab.path("/conta")).await.text);
            owner.get(&other.path("/conta")).await;
            let before = other.state(&server);

            let name = format!("Nome de {}", tab.slug);
            // Creating or deleting a workspace must lead elsewhere, so those two get no name and are refused.
            let leads_elsewhere = ["/workspaces/novo", "/workspaces/excluir"].contains(&route.path);
            let name = if leads_elsewhere { "" } else { &name };
            let fields = [&FIELDS[..], &[("name", name), ("csrf", &csrf)]].concat();
            let answer = if route.method == "GET" {
                owner.get(&path).await
            } else {
                owner.send(owner.form(&path, &fields)).await
            };

            assert!([200, 303, 422].contains(&answer.status), "{answer:?}");
            tab.assert_holds(&answer);
            // A type's name is in both workspaces, and a session in neither.
            let shows = |id: &str| id != "own.thing" && !id.starts_with("ses_") && answer.text.contains(id);
            assert!(!other.ids.iter().any(|(_, id)| shows(id)), "{answer:?}");
            assert_eq!(other.state(&server), before);
        }
    }
    let acted = "SELECT count(DISTINCT workspace) FROM audit_entries WHERE action = 'endpoint.removed'";
    assert_eq!(server.column::<i64>(acted), [2]);
}
