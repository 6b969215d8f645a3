//! What the guides tell a newcomer.

use reqwest::Method;

use crate::support::Server;
use crate::support::person::Person;

#[tokio::test]
async fn the_guide_for_receivers_says_to_register_where_steel_comes_from_and_who_may_listen() {
    let server = Server::start();
    let member = Person::owner(&server.origin).await.welcome("member@example.com", "MEMBER").await;
    for (language, said) in [
        ("pt-BR", ["Ajustes › Webhooks › Novo webhook", "cargo install", "administrador ou dono"]),
        ("en", ["Settings › Webhooks › New webhook", "cargo install", "an admin or an owner"]),
    ] {
        let page = member.send(member.request(Method::GET, "/ajuda/receber").header("Accept-Language", language)).await;
        assert!(said.iter().all(|words| page.text.contains(words)), "{}", page.text);
    }
}
