//! The server's own HTTPS, a proxy in front of it, and clients that hold connections.

use std::collections::HashSet;
use std::fs;
use std::process::Command;

use nix::sys::signal::Signal;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;

use crate::support::api::{Answer, Api};
use crate::support::nginx::Nginx;
use crate::support::person::Person;
use crate::support::process::{EMAIL, PASSWORD, Process};
use crate::support::program::{Program, free_port};
use crate::support::{Server, certificates, eventually, json};

fn loopback(port: u16) -> String {
    format!("127.0.0.1:{port}")
}

#[tokio::test]
#[ignore = "needs pebble"]
async fn a_certificate_is_issued_renewed_and_kept_over_a_restart() {
    let [acme, management, dns, dns_management, http, https] = [(); 6].map(|()| free_port());
    let folder = tempfile::tempdir().unwrap();
    let [certificate, key] = certificates::write_pair(folder.path());
    let settings = json!({ "pebble": {
        "listenAddress": loopback(acme), "managementListenAddress": loopback(management), "certificate": certificate,
        "privateKey": key, "httpPort": http, "tlsPort": https, "certificateValidityPeriod": 9,
    }});
    fs::write(folder.path().join("pebble.json"), settings.to_string()).unwrap();
    let mut resolver = Command::new("pebble-challtestsrv");
    resolver.args(["-dns01", &loopback(dns), "-management", &loopback(dns_management)]);
    let resolver = Program::start(resolver.args(["-http01=", "-https01=", "-tlsalpn01=", "-defaultIPv6="]));
    let mut pebble = Command::new("pebble");
    pebble.args(["-config", "pebble.json", "-dnsserver", &loopback(dns)]).current_dir(folder.path());
    pebble.env("PEBBLE_VA_NOSLEEP", "1").env("PEBBLE_WFE_NONCEREJECT", "0");
    let mut start_authority = async || {
        let authority = Program::start(&mut pebble);
        authority.listens_on(management).await;
        authority.listens_on(acme).await;
        authority
    };
    resolver.listens_on(dns).await;
    let authority = start_authority().await;

    let mut server = Server::with(&[
        ("STEEL_DOMAIN", "hooks.example.com"),
        ("STEEL_ACME_DIRECTORY", &format!("https://localhost:{acme}/dir")),
        ("STEEL_HTTP_LISTEN", &loopback(http)),
        ("STEEL_HTTPS_LISTEN", &loopback(https)),
    ]);
    let root = Answer::to(server.client.get(format!("https://localhost:{management}/roots/0"))).await.text;
    fs::write(server.process.root.path().join("root.pem"), root).unwrap();
    let curl = format!(
        "curl -sf --cacert root.pem --resolve hooks.example.com:{https}:127.0.0.1 \
         -o /dev/null -w '%{{certs}}' https://hooks.example.com:{https}/healthz"
    );
    let mut seen = HashSet::new();
    eventually(async || {
        let ended = server.run(&curl).await;
        if ended.code == Some(0) {
            seen.insert(ended.out);
        }
        (seen.len() >= 2).then_some(())
    })
    .await;
    let redirect = Answer::to(server.client.get(format!("http://{}//entrar?a=1", loopback(http)))).await;
    assert_eq!((redirect.status, redirect.header("location")), (308, "https://hooks.example.com/entrar?a=1"));

    eventually(async || (server.process.log().matches("got a certificate").count() >= 2).then_some(())).await;
    drop(authority);
    server.process.kill_and_restart();
    eventually(async || (server.run(&curl).await.code == Some(0)).then_some(())).await;
    assert!(!server.files().contains("PRIVATE KEY"));

    // A new authority does not know our account. Each restart skips the pause after a failure.
    server.process.end(Signal::SIGTERM);
    let _authority = start_authority().await;
    server.database().execute("DELETE FROM troubles", []).unwrap();
    server.process.start();
    server.until("SELECT count(*) = 1 FROM troubles WHERE kind LIKE '%certificate%'").await;
    let issued = server.process.log().matches("got a certificate").count();
    server.process.kill_and_restart();
    eventually(async || (server.process.log().matches("got a certificate").count() > issued).then_some(())).await;
}

#[tokio::test]
async fn certificate_files_are_served() {
    let mut process = Process::new(&[("STEEL_HTTP_LISTEN", "127.0.0.1:0")]);
    let port = free_port();
    let [certificate, key] = certificates::write_pair(process.root.path());
    let origin = format!("https://localhost:{port}");
    process.set("STEEL_TLS_CERT_FILE", certificate.to_str().unwrap());
    process.set("STEEL_TLS_KEY_FILE", key.to_str().unwrap());
    process.set("STEEL_HTTPS_LISTEN", &loopback(port));
    process.set("STEEL_PUBLIC_URL", &origin);
    let mut server = Server::of(process);
    Api::new(origin.clone(), server.token.as_deref()).get("/me").await.data(200);
    assert!(Person::owner(&origin).await.is_logged_in().await);
    let expired = certificates::pem_pair_of(certificates::Certificate::Expired);
    fs::write(&certificate, &expired[0]).unwrap();
    fs::write(&key, &expired[1]).unwrap();
    server.process.kill_and_restart();
    server.until("SELECT count(*) = 1 FROM alerts WHERE kind LIKE '%certificate%'").await;
    server.process.end(Signal::SIGKILL);
    fs::write(key, "oops").unwrap();
    assert!(server.process.says(&["serve"], false).contains("key"));
}

#[tokio::test]
#[ignore = "needs nginx"]
async fn behind_nginx_under_a_path_people_log_in_and_listen() {
    for (trusted, address) in [("127.0.0.0/8", "203.0.113.9"), ("10.0.0.1", "127.")] {
        let mut process = Process::new(&[("STEEL_TRUSTED_PROXIES", trusted)]);
        process.address = loopback(free_port());
        let nginx = Nginx::start(&format!(
            "location /hooks/ {{ proxy_pass http://{}; proxy_http_version 1.1; \
             proxy_set_header X-Forwarded-For '198.51.100.1, 203.0.113.9'; }}",
            process.address
        ))
        .await;
        let origin = format!("https://localhost:{}", nginx.port);
        let url = format!("https://localhost:{}/hooks", nginx.port);
        process.set("STEEL_PUBLIC_URL", &url);
        let server = Server::of(process);
        let person = Person::new(&origin);
        let form = person.form("/hooks/entrar", &[("email", EMAIL), ("password", PASSWORD)]).header("Origin", &origin);
        assert!(person.send(form).await.header("location").starts_with("/hooks/"));
        let account = person.get("/hooks/conta").await.text;
        assert!(
            account.contains(address) && !account.contains("198.51.100.1") && !account.contains("href=\"/ajustes"),
            "{account}"
        );

        let listener = Program::start(
            &mut server.shell(&format!("SSL_CERT_FILE=ca.pem STEEL_URL={url} exec steel listen --json")),
        );
        listener.says("whsec_").await;
        listener.says(&server.publish().await).await;
    }
}

#[tokio::test]
async fn clients_that_never_finish_do_not_keep_others_out() {
    let mut process = Process::new(&[]);
    process.wrapper = ["prlimit", "--nofile=256"].map(String::from).into();
    let server = Server::of(process);
    let mut stalled = Vec::new();
    for _ in 0..400 {
        let mut stream = TcpStream::connect(&server.process.address).await.unwrap();
        stream.write_all(b"POST /entrar HTTP/1.1\r\nHost: x\r\nContent-Length: 100\r\n\r\nemail=").await.ok();
        stalled.push(stream);
    }
    server.publish().await;
    assert!(Person::owner(&server.origin).await.is_logged_in().await);
}
