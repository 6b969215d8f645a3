//! Tells people when something needs them. One task raises alerts, and another sends their messages.

pub mod mail;
mod outbox;
mod watcher;
pub mod wording;

use std::sync::Arc;
use std::time::Duration;

use self::mail::Mailer;
use crate::delivery::Context;
use crate::domain::alerts::alert::AlertPolicy;
use crate::domain::installation::site::Site;
use crate::domain::time::MINUTE;
use crate::store;

pub struct Alerter {
    pub context: Arc<Context>,
    pub site: Arc<Site>,
    pub mailer: Option<Mailer>,
    pub policy: AlertPolicy,
}

impl Alerter {
    pub async fn run(self) {
        self.context.store.until_released().await;
        tokio::join!(self.keep_at(watcher::look), self.keep_at(outbox::send_due));
    }

    /// `round` returns whether it has anything to come back for. If not, it sleeps until there is trouble.
    async fn keep_at(&self, round: impl AsyncFn(&Self) -> store::Result<bool>) {
        let tick = (self.policy.after / 30).clamp(Duration::from_millis(20), MINUTE / 2);
        loop {
            let mut trouble = self.context.store.trouble();
            self.context.store.check_clock();
            let has_more =
                round(self).await.inspect_err(|error| tracing::error!("alerts are held up: {error}")).unwrap_or(true);
            // During an outage every commit is trouble.
            tokio::time::sleep(tick.min(Duration::from_millis(250))).await;
            tokio::select! {
                _ = trouble.changed() => {}
                () = tokio::time::sleep(tick), if has_more => {}
            }
        }
    }
}
