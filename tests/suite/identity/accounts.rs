//! Setting up, logging in, invitations, resets and members.

use crate::support::api::Api;
use crate::support::person::{Person, find, handover};
use crate::support::process::{EMAIL, PASSWORD, Process};
use crate::support::waiting::outlast;
use crate::support::{Server, Value, eventually, in_time};

fn printed(process: &Process, arguments: &[&str], input: &str) -> String {
    let output = process.run(arguments, input.as_bytes());
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// The page offers none on the only owner.
async fn actions_of_owner(server: &Server) -> String {
    format!("/ajustes/membros/{}", server.get("/me").await.data(200)["user"]["id"].as_str().unwrap())
}

#[tokio::test]
async fn only_the_newest_unexpired_setup_link_claims_the_installation_and_only_once() {
    let mut process = Process::new(&[]);
    process.start();
    let person = Person::new(&format!("http://{}", process.address));
    let claim = async |link: &str| {
        person.post(link, &[("email", EMAIL), ("password", PASSWORD), ("workspace", "Acme")]).await.status
    };
    let first = find(r"(http://\S+/instalar\S+)", &process.log());
    assert_eq!(person.get(&first).await.status, 200);
    let expired = printed(&process, &["admin", "setup-link"], "");
    rusqlite::Connection::open(process.data_dir().join("steel.db"))
        .unwrap()
        .execute("UPDATE links SET expires_at = 0", [])
        .unwrap();
    assert_eq!([claim("/instalar").await, claim(&first).await, claim(&expired).await], [404; 3]);

    let newest = printed(&process, &["admin", "setup-link"], "");
    assert_eq!([claim(&newest).await, claim(&newest).await], [303, 403]);
    assert!(person.is_logged_in().await && !process.run(&["admin", "setup-link"], b"").status.success());
}

#[tokio::test]
async fn logging_in_returns_to_the_page_that_was_asked_for_and_never_to_another_site() {
    let server = Server::start();
    let person = Person::new(&server.origin);
    let login = person.get("/atividade/entregas?status=FAILED").await.header("location").to_owned();
    let fields = [("email", " DONA@example.com "), ("password", PASSWORD)];
    let entered = person.post(&login, &fields).await;
    assert_eq!(entered.header("location"), "/atividade/entregas?status=FAILED");
    assert!(entered.header("set-cookie").contains("HttpOnly; SameSite=Lax"));
    for next in ["//evil.example", "/%5Cevil.example", "https://evil.example", "/%09/evil.example"] {
        assert_eq!(person.post(&format!("/entrar?next={next}"), &fields).await.header("location"), "/");
    }
    let session = person.cookies.lock()["steel_session"].clone();
    assert_eq!(
        server.column::<i64>(&format!("SELECT count(*) FROM sessions WHERE instr(CAST(hash AS TEXT), '{session}')")),
        [0]
    );
}

#[tokio::test]
async fn guessing_is_throttled_but_cannot_lock_the_owner_out() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let guesser = Person::new(&server.origin);
    owner.post("/sair", &[]).await;
    for _ in 0..8 {
        assert_eq!(guesser.log_in(EMAIL, "wrong").await.status, 401);
    }
    let throttled = guesser.log_in(EMAIL, PASSWORD).await;
    assert!(throttled.status == 429 && !throttled.header("retry-after").is_empty());
    assert_eq!(owner.log_in(EMAIL, PASSWORD).await.status, 303, "her own browser, at the guesser's address");

    let mut elsewhere = Person::new(&server.origin);
    elsewhere.api.client = Api::client().local_address("127.0.0.9".parse().ok()).build().unwrap();
    assert_eq!(elsewhere.log_in(EMAIL, PASSWORD).await.status, 303, "a new browser, at another address");
}

#[tokio::test]
async fn sessions_end_when_revoked_and_when_the_password_changes_in_any_way() {
    let server = Server::start();
    let laptop = Person::owner(&server.origin).await;
    let phone = Person::owner(&server.origin).await;
    let tablet = Person::owner(&server.origin).await;
    laptop.post(&find(r#"(?s)Esta sessão.*?action="(.*?)""#, &tablet.get("/conta").await.text), &[]).await;
    assert!(!tablet.is_logged_in().await && phone.is_logged_in().await);

    assert_eq!(laptop.post("/conta/senha", &[("current", "wrong"), ("password", "second password")]).await.status, 422);
    laptop.post("/conta/senha", &[("current", PASSWORD), ("password", "second password")]).await;
    assert!(laptop.is_logged_in().await && !phone.is_logged_in().await);

    let link = printed(&server.process, &["admin", "reset-password", "--email", EMAIL], "");
    assert_eq!(phone.post(&link, &[("password", "third password")]).await.status, 303);
    assert!(phone.is_logged_in().await && !laptop.is_logged_in().await && phone.get(&link).await.status == 404);

    printed(
        &server.process,
        &["admin", "reset-password", "--email", EMAIL, "--password-stdin"],
        "\u{feff}fourth password\r\n",
    );
    assert!(!phone.is_logged_in().await && phone.log_in(EMAIL, "fourth password").await.status == 303);
    let minted: Value =
        serde_json::from_str(&printed(&server.process, &["admin", "token", "--email", EMAIL], "")).unwrap();
    server.with_token(minted["token"].as_str().unwrap()).get("/me").await.data(200);
}

#[tokio::test]
async fn no_link_gives_a_higher_role_or_another_workspace() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let thief = Person::new(&server.origin);
    let admin = owner.welcome("admin@example.com", "ADMIN").await;
    owner.welcome("member@example.com", "MEMBER").await;
    let [of_owner, of_admin, of_member] = [
        actions_of_owner(&server).await,
        owner.member("admin@example.com").await,
        owner.member("member@example.com").await,
    ];
    assert_eq!(
        admin.post("/ajustes/membros/convidar", &[("email", "x@example.com"), ("role", "OWNER")]).await.status,
        403
    );
    assert_eq!(admin.post(&format!("{of_admin}/papel"), &[("role", "OWNER")]).await.status, 403);
    for action in ["senha", "remover", "papel"] {
        assert_eq!(admin.post(&format!("{of_owner}/{action}"), &[("role", "MEMBER")]).await.status, 403);
    }

    // The member joins a workspace in which the admin is nobody.
    let reset = handover(&admin.post(&format!("{of_member}/senha"), &[]).await);
    let founder = Person::owner(&server.origin).await;
    founder.post("/workspaces/novo", &[("name", "Outra")]).await;
    let invitation = founder.invitation("member@example.com", "MEMBER").await;
    assert_eq!(
        thief.post(&invitation, &[("password", "a new password")]).await.status,
        422,
        "a link alone opens no account"
    );
    assert_eq!(Person::new(&server.origin).post(&invitation, &[("password", PASSWORD)]).await.status, 303);
    assert_eq!(
        [thief.get(&invitation).await.status, thief.post(&reset, &[("password", "a new password")]).await.status],
        [404; 2]
    );
    assert_eq!(admin.post(&format!("{of_member}/senha"), &[]).await.status, 403);

    let back_door = admin.invitation("again@example.com", "ADMIN").await;
    owner.post(&format!("{of_admin}/papel"), &[("role", "MEMBER")]).await;
    assert_eq!(thief.post(&back_door, &[("password", PASSWORD)]).await.status, 404);
    assert_eq!(admin.post("/ajustes/integracoes/novo", &[("name", "k"), ("kind", "publish")]).await.status, 403);
}

#[tokio::test]
async fn a_removed_member_is_cut_off_at_once_and_what_she_saw_is_listed_until_replaced() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let endpoint = server.endpoint("http://127.0.0.1:1/").await;
    for action in ["remover", "papel"] {
        assert!(
            owner
                .post(&format!("{}/{action}", actions_of_owner(&server).await), &[("role", "ADMIN")])
                .await
                .text
                .contains("pelo menos um dono")
        );
    }
    let admin = owner.welcome("admin@example.com", "ADMIN").await;
    let mint = async |kind| {
        server
            .with_token(&handover(&admin.post("/ajustes/integracoes/novo", &[("name", "Loja"), ("kind", kind)]).await))
    };
    let token = mint("write").await;
    let key = mint("publish").await;
    token.get(&format!("{}/secret", endpoint.path)).await.data(200);

    owner.post(&format!("{}/remover", owner.member("admin@example.com").await), &[]).await;
    token.get("/me").await.refused(401, "UNAUTHORIZED");
    assert!(!admin.is_logged_in().await && admin.log_in("admin@example.com", PASSWORD).await.status == 403);
    key.post("/events", r#"{"type":"a.b","data":{}}"#).await.data(202);

    let listed = async || owner.get("/ajustes/membros").await.text;
    let hint = format!("whsec_…{}", &endpoint.secret[46..]);
    assert!(listed().await.contains(&hint) && listed().await.contains("Loja"));
    server.post(&format!("{}/secret", endpoint.path), "").await.data(200);
    assert!(listed().await.contains(&hint), "it still signs through the overlap");
    server.post(&format!("{}/secret", endpoint.path), r#"{"overlapSeconds":0}"#).await.data(200);
    assert!(!listed().await.contains(&hint));

    let returning = Person::new(&server.origin);
    returning
        .post(&owner.invitation("admin@example.com", "MEMBER").await, &[("password", "a password that she remembers")])
        .await;
    assert!(returning.is_logged_in().await);
}

#[tokio::test]
async fn links_and_cookies_follow_the_public_url() {
    let server = Server::with(&[("STEEL_PUBLIC_URL", "https://example.com/steel/")]);
    let person = Person::new(&format!("{}/steel", server.origin));
    let entered = person
        .send(
            person.form("/entrar", &[("email", EMAIL), ("password", PASSWORD)]).header("Origin", "https://example.com"),
        )
        .await;
    assert!(entered.header("location") == "/steel/" && entered.header("set-cookie").contains("Secure; Path=/steel/"));
    assert!(person.invitation("x@example.com", "MEMBER").await.starts_with("https://example.com/steel/convite?token="));
    let page = person.get("/ajustes/webhooks").await.text;
    assert_eq!(page.matches("=\"/").count(), page.matches("=\"/steel/").count());
}

#[tokio::test]
async fn a_reset_ends_the_tokens_that_whoever_held_the_account_made() {
    let server = Server::start();
    printed(&server.process, &["admin", "reset-password", "--email", EMAIL, "--password-stdin"], "a new password");
    server.get("/me").await.refused(401, "UNAUTHORIZED");
    server.until("SELECT count(*) = 1 FROM audit_entries WHERE action = 'member.password_reset'").await;
}

#[tokio::test]
async fn guesses_at_one_of_her_browsers_leave_her_others_alone() {
    let server = Server::start();
    let office = Person::owner(&server.origin).await;
    let home = Person::owner(&server.origin).await;
    eventually(async || (office.log_in(EMAIL, "wrong password").await.status == 429).then_some(())).await;
    assert_eq!(home.log_in(EMAIL, PASSWORD).await.status, 303);
}

#[tokio::test]
async fn an_admin_cannot_undo_an_invitation_to_an_owner_and_her_own_end_with_her_role() {
    let server = Server::start();
    let owner = Person::owner(&server.origin).await;
    let admin = owner.welcome("admin@example.com", "ADMIN").await;
    owner.invitation("partner@example.com", "OWNER").await;
    let link = find(r"(lnk_\w+)", &owner.get("/ajustes/membros").await.text);
    assert_eq!(admin.post(&format!("/ajustes/membros/convites/{link}/cancelar"), &[]).await.status, 403);
    assert_eq!(
        admin.post("/ajustes/membros/convidar", &[("email", "partner@example.com"), ("role", "MEMBER")]).await.status,
        403
    );

    admin.invitation("friend@example.com", "MEMBER").await;
    owner.post(&format!("{}/papel", owner.member("admin@example.com").await), &[("role", "MEMBER")]).await;
    assert!(!owner.get("/ajustes/membros").await.text.contains("friend@example.com"));
}

#[tokio::test]
async fn a_token_in_use_stops_within_a_second_of_a_reset_at_the_shell() {
    let server = Server::start();
    let secret = format!("{}/secret", server.endpoint("http://127.0.0.1:1/").await.path);
    let mut stream = server.request(reqwest::Method::GET, "/webhooks/listen").send().await.unwrap();
    stream.chunk().await.unwrap();
    server.get("/me").await.data(200);

    let reset = ["admin", "reset-password", "--email", EMAIL, "--password-stdin"];
    assert!(server.process.run(&reset, b"another password").status.success());
    outlast(std::time::Duration::from_secs(1)).await;
    server.get(&secret).await.refused(401, "UNAUTHORIZED");
    server.post("/events", r#"{"type":"order.paid","data":{}}"#).await.refused(401, "UNAUTHORIZED");
    assert_eq!(in_time(stream.chunk()).await.unwrap(), None);
}
