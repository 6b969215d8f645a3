//! A date with no time, as either end of a period.

use jiff::tz::TimeZone;

use crate::support::person::Person;
use crate::support::server::Endpoint;
use crate::support::{Server, json, text};

/// An endpoint that has missed one event, and the moment of that.
async fn with_one_missed(server: &Server) -> (Endpoint, jiff::Timestamp) {
    let endpoint = server.endpoint_having("http://127.0.0.1:1/", json!({ "active": false })).await;
    server.publish().await;
    (endpoint, text(&server.deliveries("").await[0]["createdAt"]).parse().unwrap())
}

/// Periods of dates around `moment`, each with how many times it holds that moment.
fn periods(moment: jiff::Timestamp, zone: &str) -> [(String, String, usize); 3] {
    let day = moment.to_zoned_datetime(TimeZone::get(zone).unwrap()).date();
    let only = |day: jiff::civil::Date, count| (day.to_string(), day.to_string(), count);
    [only(day.yesterday().unwrap(), 0), only(day, 1), only(day.tomorrow().unwrap(), 0)]
}

#[tokio::test]
async fn in_the_api_it_is_that_whole_day_in_utc() {
    let server = Server::start();
    let (endpoint, moment) = with_one_missed(&server).await;
    for (since, until, count) in periods(moment, "UTC") {
        assert_eq!(server.deliveries(&format!("since={since}&until={until}")).await.len(), count);
        for action in ["recover", "replay"] {
            let asked = json!({ "since": since, "until": until, "dryRun": true });
            assert_eq!(server.post(&format!("{}/{action}", endpoint.path), asked).await.data(202)["queued"], count);
        }
    }
    let feed = server.get(&format!("/events?since={}", periods(moment, "UTC")[1].0)).await.data(200);
    assert_eq!(feed["items"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn in_a_command_it_is_a_day_on_that_machines_clock() {
    let server = Server::start();
    let (endpoint, moment) = with_one_missed(&server).await;
    // At any moment, the date in one of these two is not UTC's.
    for zone in ["Pacific/Kiritimati", "Pacific/Pago_Pago"] {
        for (since, until, count) in periods(moment, zone) {
            let steel = format!("TZ={zone} steel webhooks");
            let period = format!("--since {since} --until {until}");
            let listed = server.run(&format!("{steel} deliveries list {period}")).await.json();
            assert_eq!(listed["items"].as_array().unwrap().len(), count);
            let counted = server.run(&format!("{steel} endpoints recover {} {period} --dry-run", endpoint.id)).await;
            assert_eq!(counted.json()["queued"], count);
        }
    }
}

#[tokio::test]
async fn in_the_pages_it_is_a_day_on_the_readers_clock() {
    let server = Server::start();
    let (endpoint, moment) = with_one_missed(&server).await;
    let owner = Person::owner(&server.origin).await;
    for (since, until, count) in periods(moment, "America/Sao_Paulo") {
        let log = owner.get(&format!("/atividade/entregas?since={since}&until={until}")).await.text;
        assert_eq!(log.matches("Ver detalhes").count(), count);
        for action in ["recuperar", "repetir"] {
            let fields = format!("since={since}&sinceTime=&until={until}&untilTime=");
            let dialog = owner.get(&format!("/ajustes/webhooks/{}/{action}?{fields}", endpoint.id)).await.text;
            assert!(dialog.contains(["Nada a enviar", "Enviar 1 evento"][count]), "{dialog}");
        }
    }
}

#[tokio::test]
async fn a_time_narrows_its_day_to_that_minute_and_is_refused_without_one() {
    let server = Server::start();
    let (endpoint, moment) = with_one_missed(&server).await;
    let owner = Person::owner(&server.origin).await;
    let dialog = async |fields: &str| owner.get(&format!("/ajustes/webhooks/{}/recuperar?{fields}", endpoint.id)).await;
    for (offset, button) in [(-60, "Nada a enviar"), (0, "Enviar 1 evento"), (60, "Nada a enviar")] {
        let at = jiff::Timestamp::from_second(moment.as_second() + offset).unwrap();
        let at = at.to_zoned_datetime(TimeZone::get("America/Sao_Paulo").unwrap());
        let fields = at.strftime("since=%F&sinceTime=%R&until=%F&untilTime=%R").to_string();
        assert!(dialog(&fields).await.text.contains(button), "{fields}");
    }
    assert!(dialog("untilTime=10:00").await.text.contains("Informe também o dia"));
}
