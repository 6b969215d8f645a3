//! Someone who uses the pages over plain HTTP, with her own cookies.
//!
//! A test may leave `/w/{slug}` out of a path. She then asks in the workspace that she used last, and the answer's
//! links leave it out too. With a path that has it, nothing is added or taken away.

use std::collections::HashMap;
use std::sync::LazyLock;

use parking_lot::Mutex;
use regex::Regex;
use reqwest::{Method, RequestBuilder};

use super::api::{Answer, Api};
use super::process::{EMAIL, PASSWORD};

pub struct Person {
    pub api: Api,
    pub cookies: Mutex<HashMap<String, String>>,
}

/// The first group of the first match.
#[track_caller]
pub fn find(pattern: &str, page: &str) -> String {
    Regex::new(pattern).unwrap().captures(page).unwrap_or_else(|| panic!("no {pattern} in {page}"))[1].to_owned()
}

/// The secret or link that a dialog hands over.
#[track_caller]
pub fn handover(answer: &Answer) -> String {
    find(r#"class="handover">.*?<code>((?s).*?)</code>"#, &answer.text)
}

impl Person {
    pub fn new(origin: &str) -> Self {
        Self { api: Api::new(origin.to_owned(), None), cookies: Mutex::default() }
    }

    pub async fn owner(origin: &str) -> Self {
        let person = Self::new(origin);
        assert_eq!(person.log_in(EMAIL, PASSWORD).await.status, 303);
        person
    }

    pub async fn log_in(&self, email: &str, password: &str) -> Answer {
        self.send(self.form("/entrar", &[("email", email), ("password", password)])).await
    }

    /// Takes a path or a whole URL.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let cookies =
            self.cookies.lock().iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("; ");
        let url = if path.starts_with('/') { format!("{}{path}", self.api.origin) } else { path.to_owned() };
        self.api.client.request(method, url).header("Cookie", cookies)
    }

    pub fn form(&self, path: &str, fields: &[(&str, &str)]) -> RequestBuilder {
        self.request(Method::POST, path)
            .body(url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish())
    }

    pub async fn send(&self, request: RequestBuilder) -> Answer {
        static LACKS_WORKSPACE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new("^(/[a-z]+)??(/(?:ajustes|atividade|ajuda|conta|device|workspaces).*)").unwrap()
        });
        let (client, request) = request.build_split();
        let mut request = request.unwrap();
        let path = request.url().path().to_owned();
        let Some(parts) = LACKS_WORKSPACE.captures(&path) else {
            return self.send_as_it_is(RequestBuilder::from_parts(client, request)).await;
        };
        let prefix = parts.get(1).map_or("", |prefix| prefix.as_str());
        let home = request.url().join(&format!("{prefix}/")).unwrap();
        let workspace = self.last_workspace(home.as_str()).await;
        request.url_mut().set_path(&format!("{prefix}{workspace}{}", &parts[2]));

        let mut answer = self.send_as_it_is(RequestBuilder::from_parts(client, request)).await;
        let shorten = |text: &str| text.replace(&format!("{workspace}/"), "/");
        answer.text = shorten(&answer.text);
        for name in ["location", "hx-redirect"] {
            if let Some(value) = answer.headers.get_mut(name) {
                *value = shorten(value.to_str().unwrap()).parse().unwrap();
            }
        }
        answer
    }

    /// Like `/w/acme-ltda`, or empty if she is not logged in.
    async fn last_workspace(&self, home: &str) -> String {
        let answer = self.send_as_it_is(self.request(Method::GET, home)).await;
        let slug = answer.header("location").split_once("/w/").map(|(_, rest)| rest.trim_end_matches('/'));
        slug.map(|slug| format!("/w/{slug}")).unwrap_or_default()
    }

    pub async fn send_as_it_is(&self, request: RequestBuilder) -> Answer {
        let answer = Answer::to(request).await;
        for cookie in answer.headers.get_all("set-cookie") {
            let (name, value) = cookie.to_str().unwrap().split(';').next().unwrap().split_once('=').unwrap();
            self.cookies.lock().insert(name.to_owned(), value.to_owned());
        }
        answer
    }

    pub async fn get(&self, path: &str) -> Answer {
        self.send(self.request(Method::GET, path)).await
    }

    pub async fn is_logged_in(&self) -> bool {
        self.get("/conta/senha").await.status == 200
    }

    pub async fn csrf(&self) -> String {
        if self.is_logged_in().await {
            find(r#"name="csrf" value="(\w+)""#, &self.get("/conta/senha").await.text)
        } else {
            String::new()
        }
    }

    pub async fn post(&self, path: &str, fields: &[(&str, &str)]) -> Answer {
        self.send(self.form(path, &[fields, &[("csrf", &self.csrf().await)]].concat())).await
    }

    /// Returns her recovery codes.
    pub async fn add_second_factor(&self) -> Vec<String> {
        let url = format!("otpauth://totp/someone?secret={}", "A".repeat(32));
        let code = totp_rs::Totp::from_url(&url).unwrap().generate_current().to_string();
        let fields = [("authenticator", &*url), ("code", &code), ("password", PASSWORD)];
        handover(&self.post("/conta/segundo-fator", &fields).await).lines().map(str::to_owned).collect()
    }

    pub async fn invitation(&self, email: &str, role: &str) -> String {
        handover(&self.post("/ajustes/membros/convidar", &[("email", email), ("role", role)]).await)
    }

    /// Invites someone, who accepts with the usual password.
    pub async fn welcome(&self, email: &str, role: &str) -> Self {
        let person = Self::new(&self.api.origin);
        assert_eq!(person.post(&self.invitation(email, role).await, &[("password", PASSWORD)]).await.status, 303);
        person
    }

    /// The path of a member's actions. The only owner has none.
    pub async fn member(&self, email: &str) -> String {
        find(
            &format!(r"(?s)<small>{email}</small>\s*</td>.*?(/ajustes/membros/usr_\w+)"),
            &self.get("/ajustes/membros").await.text,
        )
    }
}
