//! How the pages tell one delivery, and one endpoint, from another.

use crate::support::person::Person;
use crate::support::{Server, json};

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
