//! What the server answered.

use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::failure::{Failure, Result, UNEXPECTED_ANSWER};

/// The `data` of an answer, which is a `T`. It is kept as the server wrote it, so that JSON output has
/// every field, also those that are newer than this program.
pub struct Answer<T> {
    data: Box<RawValue>,
    shape: PhantomData<T>,
}

impl<T: DeserializeOwned> Answer<T> {
    pub fn new(data: Box<RawValue>) -> Self {
        Self { data, shape: PhantomData }
    }

    pub fn json(&self) -> &str {
        self.data.get()
    }

    pub fn read(&self) -> Result<T> {
        self.read_as()
    }

    pub fn read_as<U: DeserializeOwned>(&self) -> Result<U> {
        serde_json::from_str(self.json()).map_err(|error| {
            Failure::new(UNEXPECTED_ANSWER, format!("Cannot read the server's answer: {error}."))
                .hint("Use the same version of steel as the server.")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::deliveries::bulk::Queued;

    fn answer(json: &str) -> Answer<Queued> {
        Answer::new(RawValue::from_string(json.to_owned()).expect("valid JSON"))
    }

    #[test]
    fn a_newer_servers_fields_are_kept_and_do_no_harm() {
        let json = r#"{"newer":10.50,"queued":3}"#;
        assert_eq!(answer(json).json(), json);
        assert_eq!(answer(json).read().expect("it has all that is needed").queued, 3);
    }

    #[test]
    fn an_answer_of_another_shape_is_a_failure() {
        assert!(answer("{}").read().is_err_and(|failure| failure.is(UNEXPECTED_ANSWER)));
    }
}
