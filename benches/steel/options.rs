//! An endpoint with a filter, a template, a header and a second signature, against a plain one.

use serde_json::{Value, json};

use crate::load::{self, Load};
use crate::median;
use crate::sink::{SECRET, Sink};
use crate::subject::{Connection, Subject};

async fn rate(mut fields: Value) -> f64 {
    let sink = Sink::start(1, 0).await;
    let subject = Subject::steel(&[]).await;
    fields["url"] = json!(sink.urls()[0]);
    fields["events"] = json!(["*"]);
    fields["secret"] = json!(SECRET);
    Connection::open(&subject).await.endpoint(fields).await;
    load::delivery_rate(&subject, &sink, Load::FLAT_OUT).await
}

pub async fn run() {
    let template = concat!(
        r#"{"kind":{{ type | upper }},"stamp":{{ data.stamp }},"#,
        r#""first":{{ data.items[0].name }},"items":{{ data.items }}}"#
    );
    let options = json!({
        "filter": "type == 'order.paid' and data.items[0].price > 5",
        "template": template,
        "headers": { "Authorization": "Bearer 0123456789abcdef" },
        "signature": "standard-webhooks",
    });
    let mut plain = Vec::new();
    let mut dressed = Vec::new();
    for _ in 0..3 {
        plain.push(rate(json!({})).await);
        dressed.push(rate(options.clone()).await);
    }
    let plain = median(plain);
    let dressed = median(dressed);
    println!("\noptions: {dressed:.0} deliveries/s, {:.0}% of a plain endpoint's {plain:.0}", 100.0 * dressed / plain);
}
