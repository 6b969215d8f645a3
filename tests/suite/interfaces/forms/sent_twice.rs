//! Every form, sent twice.

use std::io::Write;
use std::net::TcpStream;

use crate::support::form::Form;
use crate::support::person::{Person, handover};
use crate::support::{Server, eventually};

async fn rotation(server: &Server, owner: &Person) -> Form {
    let endpoint = server.endpoint("http://127.0.0.1:1/").await;
    Form::open(owner, &format!("/ajustes/webhooks/{}/trocar", endpoint.id)).await
}

fn rotations(server: &Server) -> usize {
    server.column::<usize>("SELECT count(*) FROM secrets WHERE purpose = 'signing' AND expires_at IS NOT NULL")[0]
}

#[tokio::test]
async fn two_sendings_at_once_get_the_same_secret_even_if_the_first_hangs_up() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let form = rotation(&server, &owner).await;
    let (first, second) = tokio::join!(form.send(&owner), form.send(&owner));
    assert_eq!(handover(&first), handover(&second));
    assert_eq!(rotations(&server), 1);

    let form = rotation(&server, &owner).await;
    let request = form.request(&owner).build().unwrap();
    let body = request.body().unwrap().as_bytes().unwrap();
    let cookie = request.headers()["cookie"].to_str().unwrap();
    let head = format!("POST {} HTTP/1.1\r\nCookie: {cookie}\r\nContent-Length: {}\r\n", form.action, body.len());
    let mut connection = TcpStream::connect(&server.process.address).unwrap();
    connection.write_all(&[head.as_bytes(), b"Host: steel\r\n\r\n", body].concat()).unwrap();
    drop(connection);
    let secret = handover(&form.send(&owner).await);
    assert_eq!(rotations(&server), 2);
    assert_eq!(handover(&owner.post(&form.action.replace("trocar", "revelar"), &[]).await), secret);
}

#[tokio::test]
async fn a_form_that_has_acted_is_refused_after_a_restart() {
    let mut server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let form =
        Form::open(&owner, "/ajustes/webhooks/novo").await.with("url", "http://127.0.0.1:1/").with("events", "*");
    handover(&form.send(&owner).await);
    eventually(async || server.column::<i64>("SELECT session FROM sent_forms").pop()).await;
    server.process.kill_and_restart();

    assert!(form.send(&owner).await.text.contains("já foi enviado"));
    assert_eq!(server.column::<i64>("SELECT id FROM endpoints").len(), 1);
}

#[tokio::test]
async fn a_refused_form_can_be_sent_again_and_an_answer_goes_to_no_other_browser() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let form = Form::open(&owner, "/ajustes/webhooks/novo").await.with("url", "http://127.0.0.1:1/");
    let form = form.with("events", "order.paid");
    assert_eq!(form.send(&owner).await.status, 422);
    server.put("/webhooks/events/order.paid", "{}").await.data(200);
    let secret = handover(&form.send(&owner).await);

    for other in [Person::new(&server.origin), Person::owner(&server.origin).await] {
        assert!(!form.send(&other).await.text.contains(&secret));
    }
}
