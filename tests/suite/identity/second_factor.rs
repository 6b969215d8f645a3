//! The second factor, against oathtool.

use std::process::Command;

use crate::support::Server;
use crate::support::children::output_of;
use crate::support::person::{Person, find, handover};
use crate::support::process::{EMAIL, PASSWORD};

fn code(key: &str, when: &str) -> String {
    let output = output_of(Command::new("oathtool").args(["--totp", "--base32", "--now", when, key]), b"");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

#[tokio::test]
#[ignore = "needs oathtool"]
async fn a_login_takes_a_fresh_code_or_a_recovery_code_until_the_operator_resets_it() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let url = find(r#"value="(otpauth:[^"]+)""#, &owner.get("/conta/segundo-fator").await.text).replace("&#38;", "&");
    let key = find(r"secret=(\w+)", &url);
    let enrol = async |code: &str| {
        owner.post("/conta/segundo-fator", &[("authenticator", &url), ("code", code), ("password", PASSWORD)]).await
    };
    assert_eq!(enrol(&code(&key, "10 minutes ago")).await.status, 422);
    let recovery = handover(&enrol(&code(&key, "now")).await);
    let recovery = recovery.lines().next().unwrap();
    assert!(!server.files().contains(&key) && !server.files().contains(recovery));

    let gets_in = async |code: &str| {
        let person = Person::new(&server.origin);
        let next = person.log_in(EMAIL, PASSWORD).await.header("location").to_owned();
        assert!(!person.is_logged_in().await);
        person.send(person.form(&next, &[("code", code)])).await;
        person.is_logged_in().await
    };
    for once in [code(&key, "30 seconds"), format!(" {} ", recovery.to_uppercase())] {
        assert!(gets_in(&once).await && !gets_in(&once).await);
    }
    server.process.says(&["admin", "reset-second-factor", "--email", EMAIL], true);
    assert!(Person::owner(&server.origin).await.is_logged_in().await);
}

#[tokio::test]
#[ignore = "needs oathtool"]
async fn an_invitee_with_a_second_factor_starts_in_the_workspace_that_invited_her() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let guest = owner.welcome("ana@example.com", "MEMBER").await;
    let key = "A".repeat(32);
    let enrol = async |account: &str| {
        let url = format!("otpauth://totp/{account}?secret={key}");
        let fields = [("authenticator", &*url), ("code", &code(&key, "now")), ("password", PASSWORD)];
        guest.post("/conta/segundo-fator", &fields).await
    };
    assert!(enrol("").await.text.contains("otpauth:"), "an authenticator with no name is replaced");
    let recovery = handover(&enrol("ana").await);

    owner.post("/workspaces/novo", &[("name", "Filial Sul")]).await;
    let browser = Person::new(&server.origin);
    let asked = browser.post(&owner.invitation("ana@example.com", "ADMIN").await, &[("password", PASSWORD)]).await;
    browser.post(asked.header("location"), &[("code", recovery.lines().next().unwrap())]).await;
    assert_eq!(browser.get("/ajustes/webhooks").await.status, 200, "only there is she an admin");
}

/// Where her password leads.
async fn code_page(person: &Person, login: &str) -> String {
    person.post(login, &[("email", EMAIL), ("password", PASSWORD)]).await.header("location").to_owned()
}

#[tokio::test]
async fn an_expired_code_page_says_so_and_keeps_where_she_was_going() {
    let server = Server::start();
    Person::owner(&server.origin).await.add_second_factor().await;
    let person = Person::new(&server.origin);
    let page = code_page(&person, "/entrar?next=/conta").await;
    assert!(person.get(&page).await.text.contains(&format!("reset-second-factor --email {EMAIL}")));

    server.database().execute("UPDATE links SET expires_at = 0", []).unwrap();
    for request in [person.request(reqwest::Method::GET, &page), person.form(&page, &[("code", "123456")])] {
        let login = person.send(request).await.header("location").to_owned();
        assert!(login.starts_with("/entrar?next=") && login.ends_with("conta"), "{login}");
        assert!(person.get(&login).await.text.contains("O pedido do código venceu"));
    }
}

#[tokio::test]
async fn a_reset_says_that_the_password_has_changed_and_still_asks_for_the_code() {
    let server = Server::start();
    let codes = Person::owner(&server.origin).await.add_second_factor().await;
    let printed = server.process.says(&["admin", "reset-password", "--email", EMAIL], true);
    let person = Person::new(&server.origin);
    let reset = person.post(&find(r"(http://\S+)", &printed), &[("password", "another password")]).await;
    assert!(person.get(reset.header("location")).await.text.contains("Senha alterada"));
    assert!(!person.is_logged_in().await);
    person.post(reset.header("location"), &[("code", &codes[0])]).await;
    assert!(person.is_logged_in().await);
}

#[tokio::test]
async fn new_recovery_codes_take_her_password_and_end_the_old_ones() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let renew = async |password| owner.post("/conta/segundo-fator/codigos", &[("password", password)]).await;
    assert!(renew(PASSWORD).await.text.contains("está desligado"));
    let old = owner.add_second_factor().await;
    assert_eq!(renew("a wrong password").await.status, 422);
    let new = handover(&renew(PASSWORD).await);

    for (code, gets_in) in [(old[0].as_str(), false), (new.lines().next().unwrap(), true)] {
        let person = Person::new(&server.origin);
        person.post(&code_page(&person, "/entrar").await, &[("code", code)]).await;
        assert_eq!(person.is_logged_in().await, gets_in);
    }
    assert!(owner.get("/conta").await.text.contains("Restam 9"));
    let audit = owner.get("/ajustes/auditoria").await.text;
    assert!(audit.contains("Gerou novos códigos") && audit.contains("Entrou com um código de recuperação"));
}
