//! How the pages tell one delivery, and one endpoint, from another.

use crate::support::person::Person;
use crate::support::{Server, json, text};

#[tokio::test]
async fn every_list_of_deliveries_shows_the_start_of_the_data_until_it_is_erased() {
    let server = Server::start();
    let endpoint = server.endpoint_having("http://127.0.0.1:1/", json!({ "active": false })).await;
    let data = format!(r#"{{ "order": 4812, "name": "Jo\u00e3o <b>", "pad": "{}" }}"#, "ç".repeat(450_000));
    let event = server.publish_as("order.paid", &data).await;
    let owner = Person::owner(&server.origin).await;
    let lists = [
        "/atividade/entregas".to_owned(),
        "/atividade/nao-entregues".to_owned(),
        "/atividade/eventos".to_owned(),
        format!("/ajustes/webhooks/{}", endpoint.id),
    ];
    for path in &lists {
        let page = owner.get(path).await.text;
        assert!(page.contains(":4812,") && page.contains("João") && page.contains("çç…"), "{page}");
        assert!(!page.contains("<b>") && page.matches('ç').count() < 300);
    }

    server.delete(&format!("/events/{event}")).await.data(200);
    for path in &lists {
        let page = owner.get(path).await.text;
        assert!(!page.contains("João") && !page.contains("start-of-data"), "{page}");
    }
}

#[tokio::test]
async fn an_endpoint_with_no_description_is_named_by_host_and_path_but_by_nothing_secret() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let names = [
        ("/", false, ""),
        ("/erp/cobranças/?apikey=hidden", false, "/erp/cobranças"),
        ("/services/hidden0123456789AB/in", false, "/services/…89AB/in"),
        ("/hidden/and-more-wxyz", true, "/…wxyz"),
    ];
    for (path, is_secret, _) in names {
        let options = json!({ "active": false, "urlIsSecret": is_secret });
        server.endpoint_having(&format!("http://127.0.0.1:1{path}"), options).await;
    }
    server.publish().await;
    for list in ["/atividade/entregas", "/atividade/nao-entregues"] {
        let page = owner.get(list).await.text;
        for (_, _, name) in names {
            assert!(page.contains(&format!(">127.0.0.1:1{name}<")), "{name} in {page}");
        }
        assert!(!page.contains("hidden0") && !page.contains("=hidden") && !page.contains("/hidden"));
    }
}

#[tokio::test]
async fn marking_a_url_as_secret_takes_its_path_out_of_the_audit_log() {
    let server = Server::start();
    let endpoint = server.endpoint("http://127.0.0.1:1/catch/k3y/now").await;
    let owner = Person::owner(&server.origin).await;
    assert!(owner.get("/ajustes/auditoria").await.text.contains("127.0.0.1:1/catch/k3y"));
    server.patch(&endpoint.path, json!({ "urlIsSecret": true })).await.data(200);
    assert!(!owner.get("/ajustes/auditoria").await.text.contains("/k3y"));
}

#[tokio::test]
async fn a_deliverys_id_in_the_search_box_leads_to_that_delivery() {
    let server = Server::start();
    let endpoint = server.endpoint_having("http://127.0.0.1:1/", json!({ "active": false })).await;
    server.publish().await;
    let delivery = &server.deliveries("").await[0];
    let id = text(&delivery["id"]);
    let owner = Person::owner(&server.origin).await;
    for log in ["/atividade/entregas".to_owned(), format!("/ajustes/webhooks/{}", endpoint.id)] {
        let found = owner.get(&format!("{log}?eventId=+{id}+&status=FAILED")).await;
        assert!(found.header("location").ends_with(&format!("/atividade/entregas/{id}")));
        let unknown = text(&delivery["eventId"]).replace("evt_", "dlv_0");
        assert!(owner.get(&format!("{log}?eventId={unknown}")).await.text.contains("Limpar filtros"));
    }
}
