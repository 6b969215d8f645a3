//! `steel demo`

use std::io::{self, Write};
use std::time::Duration;

use actix_web::{HttpResponse, HttpServer, web};
use clap::{Args, FromArgMatches};
use rand::seq::IndexedRandom;

use crate::app::endpoints::{self, EndpointFields};
use crate::app::events::publish::{self, Draft, NewEvent};
use crate::app::identity::account::NewAccount;
use crate::app::identity::{sessions, tokens};
use crate::app::installation::setup::{self, Setup};
use crate::app::{self, App};
use crate::domain::events::catalogue::{self, TypeDefinition};
use crate::domain::i18n::Language;
use crate::domain::identity::access::{Grant, Publish};
use crate::domain::json;
use crate::domain::secret::Secret;
use crate::server::settings::Settings;
use crate::{server, store};

const EMAIL: &str = "demo@example.com";
/// A receiver's path, what the pages call it, and what it subscribes to.
const RECEIVERS: [(&str, &str, &str); 3] = [
    ("healthy", "ERP financeiro (saudável)", "*"),
    ("flaky", "Painel de BI (instável)", "servicedesk.*"),
    ("down", "Automações (fora do ar)", "crm.*"),
];
const FIRST_EVENTS: usize = 40;
const PAUSE: Duration = Duration::from_secs(2);

#[derive(Args)]
pub struct Demo {
    /// The port on 127.0.0.1 [default: a free one]
    #[arg(long, default_value = "0", hide_default_value = true)]
    port: u16,
}

impl Demo {
    pub async fn run(self) -> anyhow::Result<()> {
        let folder = tempfile::Builder::new().prefix("steel-demo-").tempdir()?;
        let running = server::start(self.settings(&folder)?).await?;
        let app = running.app.clone();
        let receivers = start_receivers()?;

        let owner = NewAccount {
            email: EMAIL.to_owned(),
            name: "Demo".to_owned(),
            password: Secret::random(""),
            time_zone: None,
        };
        let token = setup::init(&app, Setup { owner, workspace: "Demonstração".to_owned() }).await?.token;
        let actor = tokens::authenticate(&app, &token).await?;
        for (path, description, events) in RECEIVERS {
            let new = EndpointFields {
                url: Some(format!("{receivers}/{path}")),
                events: Some(vec![events.to_owned()]),
                description: Some(Some(description.to_owned())),
                ..EndpointFields::default()
            };
            endpoints::create(&app, actor.may().map_err(app::Error::from)?, new).await?;
        }
        // Nothing here is worth a copy of its key, so the pages need not ask for one.
        app.store.transaction(|tx| store::installation::set_saved_key(tx, 1)).await?;
        actix_web::rt::spawn(trickle(app.clone(), actor.may().map_err(app::Error::from)?));

        let secret = sessions::demo_link(&app, EMAIL.to_owned()).await?;
        let link = running.site.demo_link(&secret);
        writeln!(
            io::stdout(),
            "The demo is running. Ctrl+C ends it and erases its data. This link logs you in:\n\n  {link}\n\n\
             For `steel listen` and the other commands, in another terminal:\n\n  \
             export STEEL_URL={} STEEL_TOKEN={}\n",
            running.site.url(None, ""),
            token.expose()
        )
        .ok();
        running.until_stopped().await
    }

    /// The environment is left out, since it may point at a real installation.
    fn settings(&self, folder: &tempfile::TempDir) -> anyhow::Result<Settings> {
        let command = Settings::augment_args(clap::Command::new("demo")).mut_args(|setting| setting.env(None));
        let flags = [
            format!("--data-dir={}", folder.path().display()),
            format!("--listen=127.0.0.1:{}", self.port),
            "--allow-networks=127.0.0.0/8,::1/128".to_owned(),
            "--allow-http".to_owned(),
            "--probe-interval=20s".to_owned(),
            "--alert-after=1m".to_owned(),
            "--retry-schedule=2s,4s,8s,16s,30s".to_owned(),
        ];
        Ok(Settings::from_arg_matches(&command.no_binary_name(true).try_get_matches_from(flags)?)?)
    }
}

/// Returns their origin.
fn start_receivers() -> io::Result<String> {
    let receive = async |path: web::Path<String>, _: web::Bytes| match path.as_str() {
        "down" => HttpResponse::BadGateway().body("upstream is down"),
        "flaky" if rand::random_bool(0.4) => HttpResponse::InternalServerError().body("database is locked"),
        _ => HttpResponse::NoContent().finish(),
    };
    let receivers = move || {
        actix_web::App::new().app_data(web::PayloadConfig::new(2 << 20)).route("/{kind}", web::post().to(receive))
    };
    let server = HttpServer::new(receivers).workers(1).disable_signals().bind("127.0.0.1:0")?;
    let origin = format!("http://{}", server.addrs()[0]);
    actix_web::rt::spawn(server.run());
    Ok(origin)
}

/// Publishes examples of the starter types: some at once, and then one after each pause.
async fn trickle(app: web::Data<App>, grant: Grant<Publish>) {
    let mut types = catalogue::starter_types();
    types.retain(|definition| !definition.summary.name.is_reserved());
    for count in 1.. {
        let definition = types.choose(&mut rand::rng()).expect("there are starter types");
        // A visitor may have enforced a schema that this example breaks.
        if let Err(error) = publish_example(&app, grant.clone(), definition).await {
            tracing::warn!("an example of {} was refused: {}", definition.summary.name, error.text(Language::English));
        }
        if count >= FIRST_EVENTS {
            tokio::time::sleep(PAUSE).await;
        }
    }
}

async fn publish_example(app: &App, grant: Grant<Publish>, definition: &TypeDefinition) -> app::Result<()> {
    let data = json::Verbatim(definition.example.as_deref().unwrap_or_default());
    let event = NewEvent { event_type: definition.summary.name.to_string(), data, idempotency_key: None };
    publish::one(app, grant, Draft::new(&event)?).await?;
    Ok(())
}
