//! `steel events send`

use clap::Args;

use crate::api::handlers::deliveries::DeliveryView;
use crate::app::events::send_one::Recipient;
use crate::cli::client::failure::Result;
use crate::cli::client::output::Output;
use crate::cli::client::remote::Remote;

#[derive(Args)]
pub struct SendOne {
    /// The event's id
    event: String,
    /// An active endpoint that has no delivery of this event
    #[arg(long, value_name = "ID")]
    endpoint: String,
}

fn queued(delivery: &DeliveryView) -> String {
    format!("It is in the endpoint's queue. To see how it went: steel webhooks deliveries show {}", delivery.id)
}

impl SendOne {
    pub async fn run(self, remote: &Remote, out: &Output) -> Result<()> {
        let recipient = Recipient { endpoint_id: self.endpoint };
        out.show(&remote.post(&["events", &self.event, "send"], &recipient).await?, queued)
    }
}
