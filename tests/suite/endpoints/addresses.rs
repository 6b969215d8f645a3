//! The address check, on save and on every dial. Other addresses than loopback are only ever values here.

use std::io;
use std::net::IpAddr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};

use nix::sys::signal::Signal;
use parking_lot::Mutex;
use steel_webhooks::domain::deliveries::attempt::{Failure, NetworkCause};
use steel_webhooks::domain::deliveries::retry;
use steel_webhooks::domain::endpoints::address::{AddressPolicy, Refusal};
use steel_webhooks::domain::limits;
use steel_webhooks::net::client::{Allowance, Client, Network};
use steel_webhooks::net::guard::Guard;
use steel_webhooks::net::tls;

use crate::support::{Recorder, Server, in_time, json, text};

fn guard(allowed: &[&str], lookup: impl Fn(&str) -> io::Result<Vec<IpAddr>> + Send + Sync + 'static) -> Guard {
    let allowed_networks = allowed.iter().map(|network| network.parse().unwrap()).collect();
    Guard::new(AddressPolicy { allowed_networks, allow_http: true }, Arc::new(lookup))
}

fn addresses(list: &[&str]) -> io::Result<Vec<IpAddr>> {
    Ok(list.iter().map(|address| address.parse().unwrap()).collect())
}

async fn post(guard: &Guard, url: &str) -> Result<u16, Failure> {
    let network = Network { guard: guard.clone(), tls: tls::client_config(None).unwrap(), proxy: None };
    let client = Client::new(&network, guard.policy.check_url(url).unwrap());
    client.post(Default::default, &"{}".into(), Allowance::of(limits::ATTEMPT_TIME)).await.map(|reply| reply.status)
}

#[tokio::test]
async fn by_default_a_url_is_refused_with_its_reason_and_the_exact_message() {
    let server = Server::with(&[("STEEL_ALLOW_NETWORKS", ""), ("STEEL_ALLOW_HTTP", "false")]);
    let private = "A URL aponta para um endereço privado, local ou de loopback. Use um endereço público.";
    for (url, reason, message) in [
        ("http://127.0.0.1/", "not_https", "A URL precisa começar com https://."),
        ("ftp://127.0.0.1/", "not_https", "A URL precisa começar com https://."),
        ("https://usuario:senha@127.0.0.1/", "credentials_in_url", "Não coloque usuário e senha na URL."),
        ("https://localhost/", "private_host", private),
        ("https://127.0.0.1:8443/", "private_host", private),
        ("https://0x7f.1/", "private_host", private),
        ("https://2130706433/", "private_host", private),
        ("https://[::1]/", "private_host", private),
        ("https://[::ffff:127.0.0.1]/", "private_host", private),
        ("not a url", "invalid_url", "A URL é inválida."),
        ("https://127.0.0.1/a\r\nHost: b", "invalid_url", "A URL é inválida."),
    ] {
        let answer = server.post("/webhooks/endpoints", json!({ "url": url, "events": ["*"] })).await;
        let error = &answer.refused(422, "WEBHOOK_URL_NOT_ALLOWED").json["error"];
        assert_eq!(
            (&error["details"][0]["code"], &error["details"][0]["path"]),
            (&json!(reason), &json!(["url"])),
            "{url}"
        );
        assert!(
            answer.message() == message || reason == "invalid_url" && answer.message().starts_with(message),
            "{}",
            answer.text
        );
        assert!(reason != "private_host" || text(&error["hint"]).contains("STEEL_ALLOW_NETWORKS"));
    }
}

#[tokio::test]
async fn a_name_is_judged_by_every_address_that_it_has() {
    let guard = guard(&["192.168.0.0/24"], |host| match host {
        "public.test" => addresses(&["8.8.8.8", "2001:4860:4860::8888"]),
        "dns64.test" => addresses(&["64:ff9b::808:808"]),
        "mixed.test" => addresses(&["8.8.8.8", "10.0.0.1"]),
        "nat64.test" => addresses(&["64:ff9b::a00:1"]),
        "erp" => addresses(&["192.168.0.7"]),
        _ => Err(io::Error::other("no such name")),
    });
    for (url, verdict) in [
        ("https://public.test:8443/", Ok(())),
        ("https://dns64.test/", Ok(())),
        ("http://erp/hook", Ok(())),
        ("http://public.test/", Err(Refusal::NotHttps)),
        ("https://mixed.test/", Err(Refusal::PrivateHost)),
        ("https://nat64.test/", Err(Refusal::PrivateHost)),
        ("https://unknown.test/", Err(Refusal::DnsFailed)),
    ] {
        assert_eq!(guard.check(url).await, verdict, "{url}");
    }
}

#[tokio::test]
async fn the_address_that_is_dialled_is_judged_again_and_a_dns_hiccup_is_not_final() {
    let receiver = Recorder::answering(204).await;
    let url = receiver.url.replace("127.0.0.1", "rebinding.test");
    let lookups = AtomicUsize::new(0);
    let guard = guard(&["127.0.0.2/32"], move |_| match lookups.fetch_add(1, Ordering::Relaxed) {
        0 => addresses(&["127.0.0.2"]),
        1 => addresses(&["127.0.0.1"]),
        _ => Err(io::Error::other("try again")),
    });
    assert_eq!(guard.check(&url).await, Ok(()));
    assert_eq!(post(&guard, &url).await, Err(Failure::UrlNotAllowed(Refusal::PrivateHost)));
    let hiccup = post(&guard, &url).await.unwrap_err();
    assert_eq!(hiccup, Failure::Network(NetworkCause::Dns, "try again".into()));
    assert!(!retry::is_final(&hiccup, &Default::default()));
    assert_eq!(receiver.count(), 0);
}

#[tokio::test]
async fn a_name_that_hangs_takes_one_thread_and_holds_up_no_other() {
    let receiver = Recorder::answering(204).await;
    let (release, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    let stuck = Arc::new(AtomicUsize::new(0));
    let counter = stuck.clone();
    let guard = guard(&["127.0.0.1/32"], move |host| {
        if host == "stuck.test" {
            counter.fetch_add(1, Ordering::Relaxed);
            released.lock().recv().ok();
        }
        addresses(&["127.0.0.1"])
    });
    let mut waiting = tokio::task::JoinSet::new();
    for guard in vec![guard.clone(); 600] {
        waiting.spawn(async move { guard.check("https://stuck.test/").await });
    }
    assert_eq!(post(&guard, &receiver.url.replace("127.0.0.1", "fine.test")).await, Ok(204));
    drop(release);
    assert!(in_time(waiting.join_all()).await.iter().all(Result::is_ok));
    assert_eq!(stuck.load(Ordering::Relaxed), 1);
}

#[tokio::test]
async fn a_url_that_is_no_longer_allowed_fails_at_once_with_its_attempt_on_record() {
    for host in ["127.0.0.1", "localhost"] {
        let mut server = Server::start();
        let receiver = Recorder::answering(204).await;
        server.endpoint(&receiver.url.replace("127.0.0.1", host)).await;
        server.process.end(Signal::SIGKILL);
        server.process.set("STEEL_ALLOW_NETWORKS", "");
        server.process.start();
        let delivery = server.delivery_when(&server.publish().await, "FAILED", 1).await;
        assert_eq!(delivery["attemptLog"][0]["error"], "url_not_allowed: private_host");
        assert_eq!(receiver.count(), 0);
    }
}

#[tokio::test]
async fn proxies_in_the_environment_are_ignored() {
    let proxy = Recorder::answering(502).await;
    let receiver = Recorder::answering(204).await;
    let server = Server::with(&["http_proxy", "HTTP_PROXY", "ALL_PROXY"].map(|name| (name, proxy.url.as_str())));
    assert_eq!(server.ping(&server.endpoint(&receiver.url).await).await["status"], "SUCCEEDED");
    assert_eq!(proxy.count(), 0);
}
