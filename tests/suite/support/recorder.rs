//! A receiver that keeps what it gets, and whose behaviour a test can change.

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::Mutex;

use super::certificates::Certificate;
use super::eventually;
use super::receiver::{Action, Receiver, Request};

type Behaviour = Box<dyn Fn(&Request) -> Action + Send>;

pub struct Recorder {
    pub url: String,
    state: Arc<Mutex<(Vec<Request>, Behaviour)>>,
    _receiver: Receiver,
}

impl Recorder {
    pub async fn answering(status: u16) -> Self {
        Self::doing(Action::status(status)).await
    }

    pub async fn doing(action: Action) -> Self {
        Self::start(None, action).await
    }

    pub async fn start(certificate: Option<Certificate>, action: Action) -> Self {
        let state = Arc::new(Mutex::new((Vec::new(), Box::new(move |_: &Request| action.clone()) as Behaviour)));
        let shared = state.clone();
        let receiver = Receiver::start(certificate, move |request| {
            let mut state = shared.lock();
            let action = (state.1)(&request);
            state.0.push(request);
            action
        })
        .await;
        Self { url: receiver.url.clone(), state, _receiver: receiver }
    }

    pub fn behave(&self, behaviour: impl Fn(&Request) -> Action + Send + 'static) {
        self.state.lock().1 = Box::new(behaviour);
    }

    pub fn answer(&self, status: u16) {
        self.behave(move |_| Action::status(status));
    }

    pub fn count(&self) -> usize {
        self.state.lock().0.len()
    }

    pub fn requests(&self) -> Vec<Request> {
        self.state.lock().0.clone()
    }

    pub fn ids(&self) -> HashSet<String> {
        self.state.lock().0.iter().map(|request| request.id().to_owned()).collect()
    }

    /// Waits for the request with this number, counting from 1.
    pub async fn request(&self, number: usize) -> Request {
        eventually(async || self.state.lock().0.get(number - 1).cloned()).await
    }
}
