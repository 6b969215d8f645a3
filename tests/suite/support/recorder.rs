//! A receiver that keeps what it gets, and whose behaviour a test can change.

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::Mutex;

use super::certificates::Certificate;
use super::eventually;
use super::receiver::{Action, Receiver, Request};

type Behaviour = Box<dyn Fn(&Request) -> Action + Send>;

struct State {
    requests: Vec<Request>,
    behaviour: Behaviour,
}

pub struct Recorder {
    pub url: String,
    state: Arc<Mutex<State>>,
    receiver: Receiver,
}

impl Recorder {
    pub async fn answering(status: u16) -> Self {
        Self::doing(Action::status(status)).await
    }

    pub async fn doing(action: Action) -> Self {
        Self::start(None, action).await
    }

    pub async fn start(certificate: Option<Certificate>, action: Action) -> Self {
        let behaviour: Behaviour = Box::new(move |_| action.clone());
        let state = Arc::new(Mutex::new(State { requests: Vec::new(), behaviour }));
        let shared = state.clone();
        let receiver = Receiver::start(certificate, move |request| {
            let mut state = shared.lock();
            let action = (state.behaviour)(&request);
            state.requests.push(request);
            action
        })
        .await;
        Self { url: receiver.url.clone(), state, receiver }
    }

    /// What pages call an endpoint at this receiver, if it has no description.
    pub fn name(&self) -> &str {
        self.url.split_once("://").unwrap().1
    }

    pub fn behave(&self, behaviour: impl Fn(&Request) -> Action + Send + 'static) {
        self.state.lock().behaviour = Box::new(behaviour);
    }

    pub fn answer(&self, status: u16) {
        self.behave(move |_| Action::status(status));
    }

    pub fn count(&self) -> usize {
        self.state.lock().requests.len()
    }

    pub fn requests(&self) -> Vec<Request> {
        self.state.lock().requests.clone()
    }

    pub fn ids(&self) -> HashSet<String> {
        self.state.lock().requests.iter().map(|request| request.id().to_owned()).collect()
    }

    pub async fn until_idle(&self) {
        self.receiver.until_idle().await;
    }

    /// Waits for the request with this number, counting from 1.
    pub async fn request(&self, number: usize) -> Request {
        eventually(async || self.state.lock().requests.get(number - 1).cloned()).await
    }
}
