//! A receiver with moods, which remembers what it accepted.

use std::sync::Arc;

use parking_lot::Mutex;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::support::{Action, Recorder};

#[derive(Clone, Copy, Debug)]
pub enum Mood {
    Working,
    Slow,
    Down,
    /// It takes one request in ten.
    Struggling,
    /// It refuses one type.
    Choosy,
}

pub struct Receiver {
    pub recorder: Recorder,
    /// The ids of the events that it accepted, in order, with repeats.
    pub accepted: Arc<Mutex<Vec<String>>>,
}

impl Receiver {
    pub async fn start() -> Self {
        let receiver = Self { recorder: Recorder::answering(204).await, accepted: Arc::default() };
        receiver.set_mood(Mood::Working, 0);
        receiver
    }

    pub fn set_mood(&self, mood: Mood, seed: u64) {
        let accepted = self.accepted.clone();
        let random = Mutex::new(StdRng::seed_from_u64(seed));
        self.recorder.behave(move |request| {
            let status = match mood {
                Mood::Down => 503,
                Mood::Struggling if random.lock().random_bool(0.9) => 503,
                Mood::Choosy if request.body.contains("order.odd") => 400,
                _ => 200,
            };
            if status == 200 {
                accepted.lock().push(request.id().to_owned());
            }
            // The reply repeats the data, as many do.
            let reply = Action::reply(status, "", request.body.as_bytes());
            if matches!(mood, Mood::Slow) { reply.after(40) } else { reply }
        });
    }
}
