//! Reenviar and Descartar, from a page that is out of date.

use regex::Regex;

use crate::support::person::{Person, find};
use crate::support::stored::{DISCARDED, FAILED, SUCCEEDED};
use crate::support::{Action, Recorder, Server, Value, json, text};

const DEAD_LETTERS: &str = "/atividade/nao-entregues";
const RESEND_WAITS: &str = "EXISTS (SELECT 1 FROM deliveries WHERE resend IS NOT NULL)";

/// The fields in which a page says what it shows of its deliveries.
struct Shown(Vec<(String, String)>);

impl Shown {
    fn in_page(page: &str) -> Self {
        let field = Regex::new(r#"name="(seen-\w+)" value="([\w-]+)""#).unwrap();
        Self(field.captures_iter(page).map(|found| (found[1].to_owned(), found[2].to_owned())).collect())
    }

    async fn at(person: &Person, path: &str) -> Self {
        Self::in_page(&person.get(path).await.text)
    }

    fn fields(&self) -> Vec<(&str, &str)> {
        self.0.iter().map(|(name, state)| (name.as_str(), state.as_str())).collect()
    }

    /// Presses a delivery's Reenviar, and returns the page that follows.
    async fn resend(&self, person: &Person, delivery: &Value) -> String {
        let answer = person.post(&format!("{}/reenviar", page_of(delivery)), &self.fields()).await;
        person.get(answer.header("location")).await.text
    }

    /// What a button sends when every row is ticked.
    fn all_ticked(&self, action: &'static str) -> Vec<(&str, &str)> {
        let mut fields = self.fields();
        fields.extend(self.0.iter().map(|(name, _)| ("id", name.trim_start_matches("seen-"))));
        fields.push(("action", action));
        fields
    }

    async fn act_on_all(&self, person: &Person, action: &'static str) -> String {
        person.post(DEAD_LETTERS, &self.all_ticked(action)).await.text
    }
}

fn page_of(delivery: &Value) -> String {
    format!("/atividade/entregas/{}", text(&delivery["id"]))
}

/// Oldest first. None of them is owed.
async fn failed(server: &Server, receiver: &Recorder, count: usize) -> Vec<Value> {
    server.endpoint_having(&receiver.url, json!({ "retrySchedule": [], "autoRecover": false })).await;
    server.publish_many(count).await;
    server.until_count_with_status(FAILED, count).await;
    server.deliveries("").await.into_iter().rev().collect()
}

#[tokio::test]
async fn what_has_arrived_by_itself_is_resent_only_from_a_page_that_shows_so() {
    let server = Server::with(&[("STEEL_PROBE_INTERVAL", "30ms")]);
    let receiver = Recorder::answering(500).await;
    let endpoint = server.endpoint_having(&receiver.url, json!({ "retrySchedule": [] })).await;
    let event = server.publish().await;
    server.until_count_with_status(FAILED, 1).await;
    let delivery = &server.deliveries("").await[0];
    let owner = Person::owner(&server.origin).await;
    let mut stale = Vec::new();
    for path in [
        page_of(delivery),
        "/atividade/entregas".to_owned(),
        format!("/atividade/eventos/{event}"),
        format!("/ajustes/webhooks/{}", endpoint.id),
    ] {
        stale.push(Shown::at(&owner, &path).await);
    }
    receiver.answer(204);
    server.until_all_have_succeeded().await;
    let sent = receiver.count();

    for shown in stale {
        assert_eq!(shown.fields()[0].1, "FAILED");
        assert!(shown.resend(&owner, delivery).await.contains("chegou nesse meio-tempo"));
    }
    assert_eq!(receiver.count(), sent);

    // No page that shows it as delivered has a form that would send it, but each leads to a question that has.
    let question = format!("{}/reenviar", page_of(delivery));
    for path in [&page_of(delivery), "/atividade/entregas"] {
        let page = owner.get(path).await.text;
        assert!(Shown::in_page(&page).0.is_empty() && page.contains(&question), "{page}");
    }
    let fresh = Shown::at(&owner, &question).await;
    assert!(fresh.resend(&owner, delivery).await.contains("Reenvio entregue"));
    assert!(fresh.resend(&owner, delivery).await.contains("Nada foi reenviado"));
    assert_eq!(receiver.count(), sent + 1);
}

#[tokio::test]
async fn another_failure_does_not_stop_a_resend_but_a_discard_does() {
    let server = Server::start();
    let receiver = Recorder::answering(500).await;
    let delivery = &failed(&server, &receiver, 1).await[0];
    let owner = Person::owner(&server.origin).await;
    let shown = Shown::at(&owner, &page_of(delivery)).await;
    server.resend(delivery).await;
    server.delivery_when(text(&delivery["eventId"]), "FAILED", 2).await;
    assert!(shown.resend(&owner, delivery).await.contains("O reenvio falhou"));

    server.post(&format!("/webhooks/deliveries/{}/discard", text(&delivery["id"])), "").await.data(200);
    assert!(shown.resend(&owner, delivery).await.contains("mudou depois que a página foi aberta"));
    assert_eq!(receiver.count(), 3);
}

#[tokio::test]
async fn resending_the_selected_leaves_out_those_that_have_changed_and_counts_them() {
    let server = Server::start();
    let receiver = Recorder::answering(500).await;
    let deliveries = failed(&server, &receiver, 4).await;
    let owner = Person::owner(&server.origin).await;
    let shown = Shown::at(&owner, DEAD_LETTERS).await;
    receiver.answer(204);
    server.resend(&deliveries[0]).await;
    server.resend(&deliveries[1]).await;
    server.post(&format!("/webhooks/deliveries/{}/discard", text(&deliveries[2]["id"])), "").await.data(200);
    server.until_count_with_status(SUCCEEDED, 2).await;

    let report = shown.act_on_all(&owner, "resend").await;
    for sentence in ["2 entregas chegaram", "1 entrega mudou", "1 entrega está sendo reenviada"] {
        assert!(report.contains(sentence), "{report}");
    }
    server.until(&format!("NOT {RESEND_WAITS}")).await;
    assert!(shown.act_on_all(&owner, "resend").await.contains("Nada foi feito"));
    assert_eq!(server.column::<u8>("SELECT attempts FROM deliveries ORDER BY id"), [2, 2, 1, 2]);
}

#[tokio::test]
async fn the_question_before_a_discard_remembers_what_the_list_showed() {
    let server = Server::start();
    let receiver = Recorder::answering(500).await;
    let deliveries = failed(&server, &receiver, 2).await;
    let owner = Person::owner(&server.origin).await;
    let question = Shown::at(&owner, DEAD_LETTERS).await.act_on_all(&owner, "ask").await;
    server.post(&format!("/webhooks/deliveries/{}/discard", text(&deliveries[0]["id"])), "").await.data(200);

    let shown = Shown::in_page(&question);
    let once = find(r#"name="once" value="([^"]+)""#, &question);
    // A double click gets the same report again.
    for _ in 0..2 {
        let fields = [shown.all_ticked("discard"), vec![("once", &once)]].concat();
        let report = owner.post(DEAD_LETTERS, &fields).await.text;
        assert!(report.contains("1 entrega mudou") && report.contains("1 entrega foi descartada"), "{report}");
    }
    server.until_count_with_status(DISCARDED, 2).await;
}

#[tokio::test]
async fn a_resend_during_a_slow_attempt_lapses_if_that_delivers_unless_the_api_asked_for_it() {
    let server = Server::start();
    let (slow, release) = Action::held_success();
    let receiver = Recorder::doing(slow).await;
    server.endpoint(&receiver.url).await;
    let owner = Person::owner(&server.origin).await;
    let events = server.publish_many(2).await;
    receiver.request(2).await;
    let deliveries = server.deliveries("").await;

    let shown = Shown::at(&owner, "/atividade/entregas").await;
    let meanwhile = async {
        server.until(RESEND_WAITS).await;
        server.resend(&deliveries[1]).await;
        release.send(true).unwrap();
    };
    let (page, ()) = tokio::join!(shown.resend(&owner, &deliveries[0]), meanwhile);
    assert!(page.contains("chegou nesse meio-tempo"), "{page}");
    server.until(&format!("NOT {RESEND_WAITS}")).await;
    server.delivery_when(&events[0], "SUCCEEDED", 2).await;
    server.delivery_when(&events[1], "SUCCEEDED", 1).await;
    assert_eq!(receiver.count(), 3);
}

#[tokio::test]
async fn resending_the_selected_twice_during_a_slow_resend_sends_once() {
    let server = Server::start();
    let receiver = Recorder::answering(500).await;
    failed(&server, &receiver, 1).await;
    let (slow, release) = Action::held_success();
    receiver.behave(move |_| slow.clone());
    let owner = Person::owner(&server.origin).await;
    Shown::at(&owner, DEAD_LETTERS).await.act_on_all(&owner, "resend").await;
    receiver.request(2).await;
    Shown::at(&owner, DEAD_LETTERS).await.act_on_all(&owner, "resend").await;

    release.send(true).unwrap();
    server.until(&format!("NOT {RESEND_WAITS}")).await;
    assert_eq!(receiver.count(), 2);
}

#[tokio::test]
async fn an_owed_delivery_says_that_it_goes_by_itself_and_when() {
    let server = Server::with(&[("STEEL_PROBE_INTERVAL", "30m")]);
    let receiver = Recorder::answering(204).await;
    server.endpoint_having(&receiver.url, json!({ "retrySchedule": [] })).await;
    server.publish_many(5).await;
    server.until_all_have_succeeded().await;
    receiver.answer(500);
    let delivery = server.delivery_when(&server.publish().await, "FAILED", 1).await;
    let owner = Person::owner(&server.origin).await;
    let all_say = async |words: &str| {
        for path in [&page_of(&delivery), "/atividade/entregas", DEAD_LETTERS] {
            let page = owner.get(path).await.text;
            assert!(Regex::new(&format!(r"{words} em \d+ min")).unwrap().is_match(&page), "{page}");
        }
    };
    all_say("vai de novo sozinha").await;

    server.publish_many(20).await;
    server.until_queue_is_empty().await;
    all_say("vai sozinha quando o endpoint voltar; próxima sondagem").await;
}
