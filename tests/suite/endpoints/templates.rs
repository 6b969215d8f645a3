//! Filters, templates and chat presets.

use steel_webhooks::domain::endpoints::template::{Envelope, Filter, Template};
use steel_webhooks::domain::events::event::Origin;

use crate::support::person::Person;
use crate::support::process::megabytes_of;
use crate::support::program::Ended;
use crate::support::{Recorder, Server, Value, json, text};

const BODY: &str = r#"{"id":"evt_1","type":"order.paid","data":{
    "big":90071992547409931234567, "id":9007199254740993,"price":10.50,"zero":0.0,"qty":3,
    "name":"Jo\u00e3o \"</x>\"","code":"5","none":null,"tags":["a","b"],"items":[{"p":1.10},{"p":2}],"empty":{}}}"#;

#[test]
fn a_template_writes_whole_json_values_and_keeps_digits() {
    for (source, expected) in [
        (
            "[{{ data.big }},{{ data.id }},{{ data.price }},{{ data.items }},{{ data.items | tojson }}]",
            r#"[90071992547409931234567,9007199254740993,10.50,[{"p":1.10},{"p":2}],[{"p":1.10},{"p":2}]]"#,
        ),
        (
            r#"{"a":{{ data.name }},"b":{{ data.missing }},"c":{{ data.none }},"d":{{ data.qty > 2 }}}"#,
            r#"{"a":"João \"</x>\"","b":null,"c":null,"d":true}"#,
        ),
        (r#"{{ "R$ " ~ data.price ~ " #" ~ data.big }}"#, r#""R$ 10.50 #90071992547409931234567""#),
        (
            r#"{{ {"total": data.price * data.qty, "p": [data.price, data.items[-1].p, -data.qty]} }}"#,
            r#"{"total":31.5,"p":[10.50,2,-3]}"#,
        ),
        ("[{% for item in data.items %}{{ item.p }}{% if not loop.last %},{% endif %}{% endfor %}]", "[1.10,2]"),
        (
            r#"{% set n = data.tags | join("+") | upper | replace("B", "c") %}{{
                [n, data.x | default(1), data.price | int, data.name | truncate(2), data.tags | length]
            }}"#,
            r#"["A+c",1,10,"Jo…",2]"#,
        ),
    ] {
        assert_eq!(Template::check(source).unwrap().render(&BODY.into(), Origin::Published).as_deref(), Ok(expected));
    }
}

#[test]
fn a_filter_compares_by_value_and_errs_instead_of_guessing() {
    let run = |source| Filter::compile(source).unwrap().passes(&Envelope::new(BODY.into()));
    for source in [
        "data.price > 10 and data.price == 10.5",
        "data.big > data.id",
        "1 < data.qty < 4",
        "'a' in data.tags",
        "data.price in [10.5]",
        "10.5 in [data.price, 1][:1] and 10.5 in [data.price] + [1]",
        "(data.qty + 1) * 2 == 8",
        "type is startingwith('order.')",
        "data.price is number",
        "not data.zero and not data.empty",
    ] {
        assert_eq!(run(source), Ok(true), "{source}");
    }
    for source in [
        "data.price >= 10.51",
        "data.missing < 10",
        "data.none > 1",
        "data.id == 9007199254740992",
        "'c' in data.tags",
        "data.missing",
        "data.missing.deeper == 1",
        "data.none.deeper[0].id > 1",
        "'a' in data.missing.tags",
    ] {
        assert_eq!(run(source), Ok(false), "{source}");
    }
    for source in ["data.code > 1000", "data.name * 1000000"] {
        assert!(run(source).is_err(), "{source}");
    }
}

#[test]
fn slices_and_searches_pay_for_what_they_walk() {
    let map: serde_json::Map<_, _> = (0..2_000).map(|key| (key.to_string(), json!(0))).collect();
    let body = json!({ "data": { "zeros": vec![0; 50_000], "map": map, "maps": vec![json!({}); 5_000] } }).to_string();
    let error =
        Filter::compile("data.map in data.maps").unwrap().passes(&Envelope::new(body.clone().into())).unwrap_err();
    assert!(error.to_string().contains("too much"), "{error}");
    // The slice is walked once, so this ends.
    let source =
        "{% set last = data.zeros[49999:] %}{% for i in data.maps %}{% if last %}{% endif %}{% endfor %}{{ last }}";
    assert_eq!(Template::check(source).unwrap().render(&body.into(), Origin::Published).unwrap(), "[0]");
}

#[tokio::test]
async fn the_form_keeps_the_lines_of_a_filter() {
    let server = Server::start();
    let endpoint = server.endpoint_having("http://127.0.0.1:1/", json!({ "filter": "data.a\nor\ndata.b" })).await;
    let form = Person::owner(&server.origin).await.get(&format!("/ajustes/webhooks/{}/editar", endpoint.id)).await;
    assert!(form.text.contains("data.a\nor\ndata.b</textarea>"));
}

#[tokio::test]
async fn a_mistake_is_refused_with_its_place() {
    let server = Server::start();
    let endpoint = server.endpoint("http://127.0.0.1:1/").await;
    for (field, source, said) in [
        ("filter", "data.total > > 1", "linha 1, coluna 14"),
        ("filter", "data.a == 1 and\n  status == paid", "Linha 2, coluna 3"),
        ("template", "{\n\"a\": {{ data.a | sort }} }", "“sort”"),
        ("template", "{\n\"a\": \"Pedido {{ data.id }}\" }", "aspas"),
        ("template", "{a: 1}", "não é JSON"),
        ("template", "{% include 'x' %}", "linha 1"),
    ] {
        let refusal = server.patch(&endpoint.path, json!({ field: source })).await;
        assert!(
            refusal.refused(422, "VALIDATION_ERROR").message().contains(said)
                && refusal.json["error"]["details"][0]["path"] == json!([field]),
            "{}",
            refusal.text
        );
    }
}

#[tokio::test]
async fn a_runaway_is_refused_or_fails_in_bounded_memory_while_another_endpoint_goes_on() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let endpoint = server.endpoint_with(json!({ "url": receiver.url, "events": ["big.*"] })).await;
    server.endpoint_with(json!({ "url": receiver.url, "events": ["order.*"] })).await;
    let data = json!({ "s": "x".repeat(500_000), "n": 100_000_000, "list": vec![0; 50_000] }).to_string();
    let doubling = |start: &str, step: &str| {
        format!("{{% set a = {start} %}}{}{{{{ a == a }}}}", format!("{{% set a = {step} %}}").repeat(30))
    };
    for template in [
        doubling("'x'", "a ~ a"),
        doubling("data.s | default('')", "a + a"),
        doubling("[1]", "[a, a]"),
        doubling("data.s | default('')", "a | replace('x', a)"),
        doubling("data.s | default('')", "a | join(a)"),
        "{% for i in range(100000) %}{% endfor %}1".to_owned(),
        "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}".to_owned(),
        "{% for a in data.list recursive %}{{ loop(data.list) }}{% endfor %}1".to_owned(),
        "{% for a in data.list %}{% for b in data.list %}{% endfor %}{% endfor %}1".to_owned(),
        format!("{{% for a in data.list %}}{}{{% endfor %}}1", " ".repeat(10_000)),
        "{{ 'x' * data.n }}".to_owned(),
        "{{ [1] * 100000000 }}".to_owned(),
        "{{ 2 in (0 or [1] + [3]) * 30000000 }}".to_owned(),
        "{{ 2 in 30000000 * (1,) }}".to_owned(),
        "{{ (2 ** data.n) ** data.n }}".to_owned(),
        format!("{{{{ data.s{} }}}}", "~data.s".repeat(2_000)),
        format!("{{{{ {}1{} }}}}", "[".repeat(5_000), "]".repeat(5_000)),
    ] {
        eprintln!("{template:.80}");
        if server.patch(&endpoint.path, json!({ "template": template })).await.status != 422 {
            let runaway = server.publish_as("big.one", &data).await;
            let plain = server.publish().await;
            server.delivery_when(&plain, "SUCCEEDED", 1).await;
            assert!(text(&server.delivery_when(&runaway, "FAILED", 1).await["error"]).starts_with("template_error: "));
        }
    }
    server
        .patch(&endpoint.path, json!({ "template": null, "filter": format!("data.s{}", "~data.s".repeat(250)) }))
        .await
        .data(200);
    let event = server.publish_as("big.one", &data).await;
    assert!(text(&server.get(&format!("/events/{event}")).await.data(200)["filters"][0]["error"]).contains("too much"));
    assert!(megabytes_of(server.process.pid(), "VmHWM").unwrap() < 150.0);
}

#[tokio::test]
async fn the_log_shows_what_was_signed_and_sent_even_after_the_template_changes() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let endpoint =
        server.endpoint_having(&receiver.url, json!({ "template": r#"{"who":{{ data.buyer.name }}}"# })).await;
    let event = server.publish_as("order.paid", r#"{"buyer":{"name":"Ana"}}"#).await;
    let sent = receiver.request(1).await;
    assert!(sent.body == r#"{"who":"Ana"}"# && sent.is_signed_by(&[&endpoint.secret]));
    assert_eq!(server.ping(&endpoint).await["requestBody"], r#"{"who":null}"#);

    server.patch(&endpoint.path, json!({ "template": "[{{ type }}]" })).await.data(200);
    let delivery = server.delivery_when(&event, "SUCCEEDED", 1).await;
    assert_eq!(delivery["requestBody"], sent.body);
    server.resend(&delivery).await;
    assert_eq!(server.delivery_when(&event, "SUCCEEDED", 2).await["requestBody"], r#"["order.paid"]"#);
}

#[tokio::test]
async fn a_filter_keeps_events_out_of_deliveries_and_replays_and_says_so() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let endpoint = server.endpoint_having(&receiver.url, json!({ "filter": "data.total > 1000" })).await;
    let owner = Person::owner(&server.origin).await;
    for (total, deliveries, said) in
        [(json!(5), 0, "não deixou"), (json!(1500), 1, "Entregue"), (json!("5"), 1, "comparar um número com um texto")]
    {
        let receipt =
            server.post("/events", json!({ "type": "order.paid", "data": { "total": total } })).await.data(202);
        server.until_queue_is_empty().await;
        assert!(
            receipt["deliveries"] == deliveries
                && owner
                    .get(&format!("/atividade/eventos/{}", text(&receipt["event"]["id"])))
                    .await
                    .text
                    .contains(said)
        );
    }
    let replay = server.post(&format!("{}/replay", endpoint.path), json!({ "since": "2020-01-01T00:00:00Z" })).await;
    assert_eq!(replay.data(202)["queued"], 2);
    let preview = server
        .run("steel webhooks endpoints preview --events order.* --filter 'data.total == 1' --template '{{ data }}'")
        .await
        .json();
    assert_eq!((&preview["passes"], &preview["body"]), (&json!(false), &json!(r#"{"total":"5"}"#)));
}

#[tokio::test]
async fn a_preset_posts_plain_text_to_a_url_that_is_kept_secret() {
    let server = Server::start();
    let chat = Recorder::answering(200).await;
    let url = format!("{}/T000/very-secret-path-1234", chat.url);
    let endpoint = server.endpoint_having(&url, json!({ "preset": "slack" })).await;
    let shown = server.get(&endpoint.path).await.data(200);
    for (number, (preset, pointer, expected)) in (1..).zip([
        ("slack", "/text", "&lt;!everyone&gt;"),
        ("discord", "/content", r"\<!everyone\>"),
        ("teams", "/attachments/0/content/body/0/inlines/0/text", "<!everyone>"),
        ("google-chat", "/cardsV2/0/card/sections/0/widgets/0/textParagraph/text", "&lt;!everyone&gt;"),
    ]) {
        server.patch(&endpoint.path, json!({ "preset": preset, "url": shown["url"] })).await.data(200);
        server.publish_as("order.paid", &json!({ "note": "<!everyone>", "more": "*".repeat(5_000) }).to_string()).await;
        let request = chat.request(number).await;
        let message: Value = serde_json::from_str(&request.body).unwrap();
        let said = text(message.pointer(pointer).unwrap());
        assert!(
            request.head.contains("very-secret")
                && said.starts_with("order.paid")
                && said.contains(expected)
                && said.chars().count() <= 2_000,
            "{said}"
        );
    }
    assert!(text(&shown["url"]).ends_with("/…1234") && !server.files().contains("very-secret"));
}

#[test]
fn a_name_with_half_a_surrogate_pair_does_not_hide_its_neighbours() {
    let event = Envelope::new(r#"{"data":{"\ud800":1,"amount":5000}}"#.into());
    assert_eq!(Filter::compile("data.amount > 1000").unwrap().passes(&event), Ok(true));
}

#[tokio::test]
async fn a_ping_that_the_template_cannot_render_goes_with_the_default_body_and_a_note() {
    let server = Server::start();
    let receiver = Recorder::answering(204).await;
    let template = json!({ "template": r#"{"cents": {{ data.total * 100 }}}"# });
    let endpoint = server.endpoint_having(&receiver.url, template).await;

    let ping = server.ping(&endpoint).await;
    let sent = receiver.request(1).await.body;
    assert_eq!((&ping["status"], text(&ping["requestBody"])), (&json!("SUCCEEDED"), &*sent));
    assert!(sent.contains(r#""type":"steel.ping""#) && text(&ping["templateError"]).starts_with("line 1"));

    let said = Ended::of(server.terminal(&format!("steel webhooks endpoints test {}", endpoint.id)), b"").await;
    assert!(said.code == Some(0) && said.out.contains("The test has the default body"), "{said:?}");

    let owner = Person::owner(&server.origin).await;
    let tested = owner.post(&format!("/ajustes/webhooks/{}/teste", endpoint.id), &[]).await;
    let page = owner.get(tested.header("location")).await.text;
    assert!(page.contains("Teste entregue") && page.contains("O teste usa o corpo padrão"));

    server.post("/webhooks/trigger", json!({ "type": "crm.lead.created", "endpointId": endpoint.id })).await.data(202);
    server.until_queue_is_empty().await;
    assert!(text(&server.deliveries("").await[0]["error"]).starts_with("template_error"), "only a ping is spared");

    server.patch(&endpoint.path, json!({ "template": r#"{"id": {{ id }}}"# })).await.data(200);
    assert!(server.ping(&endpoint).await["templateError"].is_null());
    let earlier = format!("/atividade/entregas/{}", text(&ping["id"]));
    assert!(owner.get(&earlier).await.text.contains("O teste usa o corpo padrão"));
    assert_eq!(owner.get(&format!("{earlier}/corpo")).await.text, sent);
}
