//! Tells people when something needs them. One task watches endpoints and publishers. Another sends the
//! messages of every alert, those that `upkeep` raises about the server included.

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
        tokio::join!(self.repeat(watcher::raise_due), self.repeat(outbox::send_due));
    }

    /// Runs `round` whenever the store reports trouble, and also every tick while `round` says that it has more to do.
    async fn repeat(&self, round: impl AsyncFn(&Self) -> store::Result<bool>) {
        let tick = (self.policy.after / 30).clamp(Duration::from_millis(20), MINUTE / 2);
        loop {
            let mut trouble = self.context.store.trouble();
            self.context.store.check_clock();
            let has_more = match round(self).await {
                Ok(has_more) => has_more,
                Err(error) => {
                    tracing::error!("alerts are held up: {error}");
                    true
                }
            };
            // During an outage every commit reports trouble, so without a pause this loop would spin.
            tokio::time::sleep(tick.min(Duration::from_millis(250))).await;
            tokio::select! {
                _ = trouble.changed() => {}
                () = tokio::time::sleep(tick), if has_more => {}
            }
        }
    }
}
