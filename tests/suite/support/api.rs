//! A client of the API.

use reqwest::header::HeaderMap;
use reqwest::{Client, Method, RequestBuilder};
use serde_json::Value;

use super::waiting::DEADLINE;

#[derive(Clone)]
pub struct Api {
    pub origin: String,
    pub token: Option<String>,
    pub client: Client,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    pub json: Value,
}

impl Api {
    pub fn new(origin: String, token: Option<&str>) -> Self {
        Self { origin, token: token.map(str::to_owned), client: Self::client().build().unwrap() }
    }

    /// Servers get killed under these clients, so no connection is kept.
    pub fn client() -> reqwest::ClientBuilder {
        let client = Client::builder().no_proxy().tls_backend_preconfigured(super::certificates::client_config());
        // The longest poll may take a minute before the wait for its answer begins.
        client.timeout(2 * DEADLINE).redirect(reqwest::redirect::Policy::none()).pool_max_idle_per_host(0)
    }

    pub fn with_token(&self, token: &str) -> Self {
        Self { token: Some(token.to_owned()), ..self.clone() }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.client.request(method, format!("{}/api/v1{path}", self.origin));
        match &self.token {
            Some(token) => request.bearer_auth(token),
            None => request,
        }
    }

    pub async fn call(&self, method: Method, path: &str, body: impl ToString) -> Answer {
        Answer::to(self.request(method, path).body(body.to_string())).await
    }

    pub async fn get(&self, path: &str) -> Answer {
        self.call(Method::GET, path, "").await
    }

    pub async fn post(&self, path: &str, body: impl ToString) -> Answer {
        self.call(Method::POST, path, body).await
    }

    pub async fn put(&self, path: &str, body: impl ToString) -> Answer {
        self.call(Method::PUT, path, body).await
    }

    pub async fn patch(&self, path: &str, body: impl ToString) -> Answer {
        self.call(Method::PATCH, path, body).await
    }

    pub async fn delete(&self, path: &str) -> Answer {
        self.call(Method::DELETE, path, "").await
    }
}

impl Answer {
    pub async fn to(request: RequestBuilder) -> Self {
        Self::try_to(request).await.unwrap()
    }

    pub async fn try_to(request: RequestBuilder) -> reqwest::Result<Self> {
        let mut response = request.send().await?;
        let status = response.status().as_u16();
        let headers = response.headers().clone();
        // A stream never ends, so its first message stands for it.
        let is_stream = headers.get("content-type").is_some_and(|kind| kind == "text/event-stream");
        let text = if is_stream {
            String::from_utf8(response.chunk().await?.unwrap().into()).unwrap()
        } else {
            response.text().await?
        };
        Ok(Self { status, headers, json: serde_json::from_str(&text).unwrap_or_default(), text })
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// The `data` of a success with this status.
    #[track_caller]
    pub fn data(mut self, status: u16) -> Value {
        assert_eq!(
            (self.status, &self.json["success"], &self.json["statusCode"]),
            (status, &true.into(), &status.into()),
            "{}",
            self.text
        );
        self.json["data"].take()
    }

    /// Checks that it is this error, in the envelope and with a translated message.
    #[track_caller]
    pub fn refused(&self, status: u16, code: &str) -> &Self {
        assert_eq!((self.status, &self.json["error"]["code"]), (status, &code.into()), "{}", self.text);
        assert_eq!((&self.json["success"], &self.json["statusCode"]), (&false.into(), &status.into()));
        assert!(self.message().ends_with(|c: char| c != '}') && self.message().contains(' '), "{}", self.text);
        self
    }

    /// Checks that it is a validation error about this place.
    #[track_caller]
    pub fn invalid(&self, code: &str, path: Value) -> &Self {
        let detail = &self.refused(422, "VALIDATION_ERROR").json["error"]["details"][0];
        assert_eq!((&detail["code"], &detail["path"]), (&code.into(), &path), "{}", self.text);
        self
    }

    pub fn message(&self) -> &str {
        super::text(&self.json["message"])
    }
}
