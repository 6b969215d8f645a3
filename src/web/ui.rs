//! What every template needs: the reader's language, clock and number forms, and where she is.

use std::fmt;
use std::time::Duration;

use actix_web::HttpRequest;
use jiff::ZonedDateTime;
use jiff::tz::TimeZone;

use crate::app::identity::sessions::Visitor;
use crate::domain::deliveries::delivery::{Delivery, NextTry};
use crate::domain::i18n::{Language, Message};
use crate::domain::identity::access::{Administer, Own};
use crate::domain::identity::account::Preferences;
use crate::domain::installation::page_url::{PageUrl, ToUrl};
use crate::domain::installation::site::Site;
use crate::domain::installation::urls;
use crate::domain::secret::Secret;
use crate::domain::time::{DAY, Timestamp};
use crate::http;
use crate::msg;

pub struct Ui {
    pub language: Language,
    pub zone: TimeZone,
    pub now: Timestamp,
    /// What every link starts with. Only [`Self::href`] adds it.
    base: String,
    /// The slug in this page's address.
    pub named_workspace: Option<String>,
    /// The slug of the workspace that the page is drawn in, which its links stay in.
    workspace: Option<String>,
    /// This page's address without its workspace and its query.
    pub path: PageUrl,
    /// This page's address with its query.
    pub here: PageUrl,
    pub csrf: String,
    pub is_admin: bool,
    pub is_owner: bool,
    /// Whether sending is on hold after a restore.
    pub is_held: bool,
}

/// Something that has a name or a text in each language.
pub trait Say {
    fn say(&self, ui: &Ui) -> String;
}

impl Say for Message {
    fn say(&self, ui: &Ui) -> String {
        self.text(ui.language)
    }
}

impl Say for String {
    fn say(&self, _: &Ui) -> String {
        self.clone()
    }
}

impl<T: Say> Say for &T {
    fn say(&self, ui: &Ui) -> String {
        T::say(self, ui)
    }
}

/// A whole number, or a reference to one, as templates pass them.
pub trait Whole {
    fn whole(&self) -> i64;
}

macro_rules! whole {
    ($($number:ty),*) => {$(
        impl Whole for $number {
            fn whole(&self) -> i64 {
                i64::try_from(*self).unwrap_or(i64::MAX)
            }
        }
    )*};
}
whole!(i32, i64, u64, u32, usize);

impl<T: Whole> Whole for &T {
    fn whole(&self) -> i64 {
        T::whole(self)
    }
}

/// A message that a template is filling in.
pub struct Text(Message, Language);

impl Text {
    pub fn with(self, name: &'static str, value: impl fmt::Display) -> Self {
        Self(self.0.with(name, value.to_string()), self.1)
    }

    pub fn count(self, count: impl Whole) -> Self {
        Self(self.0.with("count", count.whole()), self.1)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.text(self.1))
    }
}

impl Ui {
    pub fn new(site: &Site, request: &HttpRequest) -> Self {
        // A proxy in front of the server may have taken the prefix off already.
        let path = match request.path().strip_prefix(site.base()) {
            Some(rest) if rest.starts_with('/') => rest,
            _ => request.path(),
        };
        let (slug, path) = urls::split_workspace(path);
        Self {
            language: http::language(request),
            zone: Preferences::default().zone(),
            now: Timestamp::now(),
            base: site.base().to_owned(),
            named_workspace: slug.map(str::to_owned),
            workspace: None,
            path: PageUrl::requested(path, ""),
            here: PageUrl::requested(path, request.query_string()),
            csrf: String::new(),
            is_admin: false,
            is_owner: false,
            is_held: false,
        }
    }

    pub fn personalise(&mut self, visitor: &Visitor, session: &Secret) {
        self.language = visitor.preferences.language.unwrap_or(self.language);
        self.zone = visitor.preferences.zone();
        self.is_admin = visitor.actor.may::<Administer>().is_ok();
        self.is_owner = visitor.actor.may::<Own>().is_ok();
        self.is_held = visitor.is_held;
        self.workspace = Some(visitor.actor.workspace.slug.clone());
        // Not the hash of the session's secret alone, which the database holds.
        let seed = Secret::new(format!("{} form", session.expose()));
        self.csrf = const_hex::encode(&seed.hash()[..16]);
    }

    /// The message with this id, in the reader's language. The name is short because templates are full of it.
    pub fn t(&self, id: &'static str) -> Text {
        Text(Message::new(id), self.language)
    }

    pub fn say(&self, what: impl Say) -> String {
        what.say(self)
    }

    pub fn number(&self, number: impl Whole) -> String {
        self.language.number(number.whole())
    }

    /// The items to show, and the rest.
    pub fn shorten<'a, T>(&self, items: &'a [T], most: impl Whole) -> (&'a [T], &'a [T]) {
        items.split_at(items.len().min(most.whole() as usize))
    }

    /// What a link or a form says in order to reach `page`.
    pub fn href(&self, page: impl ToUrl) -> String {
        self.href_in(self.workspace.as_deref(), page)
    }

    pub fn href_in(&self, workspace: Option<&str>, page: impl ToUrl) -> String {
        let page = match workspace {
            Some(slug) => urls::in_workspace(slug, page),
            None => page.url(),
        };
        format!("{}{}", self.base, page.without_prefix())
    }

    /// This page's address as it was asked for, workspace and all.
    pub fn requested(&self) -> PageUrl {
        match &self.named_workspace {
            Some(slug) => urls::in_workspace(slug, &self.here),
            None => self.here.clone(),
        }
    }

    pub fn is_at(&self, page: impl ToUrl) -> bool {
        self.path.without_prefix() == page.url().without_prefix()
    }

    pub fn is_under(&self, section: impl ToUrl) -> bool {
        self.path.without_prefix().starts_with(section.url().without_prefix())
    }

    /// Whether this is a later page of a list.
    pub fn has_cursor(&self) -> bool {
        self.here.without_prefix().contains("cursor=")
    }

    /// This page's address with one parameter replaced, from the first page of its list.
    pub fn here_with(&self, name: &str, value: &str) -> String {
        self.href(self.here.with("cursor", "").with(name, value))
    }

    pub fn local(&self, at: &Timestamp) -> ZonedDateTime {
        jiff::Timestamp::from(*at).to_zoned_datetime(self.zone.clone())
    }

    /// `pattern` is a message, since each language writes dates its own way.
    pub fn format(&self, at: &Timestamp, pattern: Message) -> String {
        self.local(at).strftime(&self.say(pattern)).to_string()
    }

    pub fn exact(&self, at: &Timestamp) -> String {
        self.format(at, msg!("format-exact"))
    }

    pub fn date(&self, at: &Timestamp) -> String {
        self.format(at, msg!("format-date"))
    }

    /// `hoje, 09:41`, or with the date.
    pub fn moment(&self, at: &Timestamp) -> String {
        let day = self.local(at).date();
        let today = self.local(&self.now).date();
        let pattern = match (today - day).get_days() {
            0 => msg!("format-today"),
            1 => msg!("format-yesterday"),
            _ => msg!("format-moment"),
        };
        self.format(at, pattern)
    }

    /// `há 12 s` or `em 2 min` within a week, and the date beyond it.
    pub fn relative(&self, at: &Timestamp) -> String {
        let distance = self.now.since(*at).max(at.since(self.now));
        if distance >= DAY * 7 {
            self.date(at)
        } else if distance.as_secs() == 0 {
            self.say(msg!("just-now"))
        } else if *at < self.now {
            self.say(msg!("time-ago", span = self.span(distance)))
        } else {
            self.say(msg!("time-ahead", span = self.span(distance)))
        }
    }

    /// What will happen to a delivery by itself, and when.
    pub fn next_attempt(&self, delivery: &Delivery) -> String {
        if delivery.resend_waiting {
            return self.say(msg!("attempt-on-its-way"));
        }
        // What is overdue goes as soon as there is room.
        let when = |at: Timestamp| self.relative(&at.max(self.now));
        let message = match (delivery.owed, delivery.next_attempt_at()) {
            (Some(NextTry::At(at)), _) => msg!("owed-at", when = when(at)),
            (Some(NextTry::WhenBack { probe_at: Some(at) }), _) => msg!("owed-after-probe", when = when(at)),
            (Some(NextTry::WhenBack { probe_at: None }), _) => msg!("owed-when-back"),
            (None, Some(at)) if at > self.now => msg!("next-attempt", when = when(at)),
            (None, _) => return String::new(),
        };
        self.say(message)
    }

    pub fn span(&self, span: Duration) -> String {
        match span.as_secs() {
            seconds @ ..60 => format!("{seconds} s"),
            seconds @ ..3_600 => format!("{} min", seconds / 60),
            seconds @ ..172_800 => format!("{} h", seconds / 3_600),
            seconds => self.say(msg!("days", count = seconds / 86_400)),
        }
    }
}
