//! `steel publish --file`. One thread reads while batches are sent, one at a time and in order, so
//! that what has been published is always the start of the file.

pub mod event_file;

use std::path::Path;
use std::time::Duration;

use bytes::Bytes;
use indicatif::{HumanCount, ProgressBar, ProgressDrawTarget, ProgressStyle};
use reqwest::{Method, StatusCode};
use serde_json::json;
use tokio::sync::{mpsc, watch};

use self::event_file::EventFile;
use super::failure::{CONNECTION_LOST, Failure, Result, UNEXPECTED_ANSWER};
use super::input::Source;
use super::output::Output;
use super::remote::Remote;
use crate::app::Code;
use crate::domain::limits;
use crate::domain::problem::Step;

const BATCH_BYTES: usize = 4 << 20;
const START: &[u8] = br#"{"events":["#;
const END: &[u8] = b"]}";
/// A 503 stores nothing, so the batch can safely go again.
const TRIES_WHEN_BUSY: u32 = 12;
const PAUSE_WHEN_BUSY: Duration = Duration::from_secs(5);

struct Batch {
    body: Bytes,
    events: Vec<Position>,
}

/// Where an event of a batch is.
#[derive(Clone, Copy)]
struct Position {
    line_in_file: u64,
    end_in_body: usize,
}

/// Why publishing stopped, and at which line.
struct Stop {
    failure: Failure,
    line: u64,
    /// How many events, from that line on, were sent without an answer.
    in_doubt: usize,
}

#[derive(Default)]
struct Tally {
    published: u64,
    duplicates: u64,
}

/// A batch, or else the mistake in the file that ends the run.
type Read = std::result::Result<Batch, Stop>;

/// Sends the file's events on in batches. Those before a mistake are sent before the mistake is.
fn read_batches(mut file: EventFile, skip: u64, batches: &mpsc::Sender<Read>) {
    let mut has_more = skip_events(&mut file, skip).map(|()| true);
    while let Ok(true) = has_more {
        let mut body = START.to_vec();
        let mut events = Vec::new();
        has_more = fill(&mut file, &mut body, &mut events);
        if events.is_empty() {
            break;
        }
        body.extend_from_slice(END);
        if batches.blocking_send(Ok(Batch { body: body.into(), events })).is_err() {
            return;
        }
    }
    if let Err(failure) = has_more {
        batches.blocking_send(Err(Stop { failure, line: file.line, in_doubt: 0 })).ok();
    }
}

fn skip_events(file: &mut EventFile, count: u64) -> Result<()> {
    for _ in 0..count {
        if file.next_event()?.is_none() {
            return Err(Failure::usage("The file has fewer events than --skip leaves out."));
        }
    }
    Ok(())
}

/// Adds events until the batch is full, or the next would have to be waited for. Returns false at the file's end.
fn fill(file: &mut EventFile, body: &mut Vec<u8>, events: &mut Vec<Position>) -> Result<bool> {
    while let Some(event) = file.next_event()? {
        if !events.is_empty() {
            body.push(b',');
        }
        body.extend_from_slice(event);
        events.push(Position { line_in_file: file.line, end_in_body: body.len() });
        if events.len() >= limits::BATCH_EVENTS || body.len() >= BATCH_BYTES || file.has_caught_up() {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Batch {
    fn first(&self, count: usize) -> Self {
        let end = self.events[count - 1].end_in_body;
        Self { body: [&self.body[..end], END].concat().into(), events: self.events[..count].to_vec() }
    }

    async fn post(&self, remote: &Remote, tally: &mut Tally) -> Result<()> {
        let request = remote.request(Method::POST, &["events", "batch"]).body(self.body.clone());
        let response = remote.open(request).await?;
        if response.status() != StatusCode::ACCEPTED {
            return Err(Failure::unexpected(response.status().as_u16()));
        }
        // The receipts are searched and not parsed, since the server stands idle meanwhile. They hold no
        // free text, so nothing else in them can match.
        let receipts = response.bytes().await.map_err(|error| remote.unreachable(&error))?;
        let duplicates = memchr::memmem::find_iter(&receipts, br#""duplicate":true"#).count();
        tally.duplicates += duplicates as u64;
        tally.published += (self.events.len() - duplicates) as u64;
        Ok(())
    }

    /// A batch is all or nothing, so when one event is refused, those before it are sent again.
    async fn publish(&self, remote: &Remote, tally: &mut Tally) -> std::result::Result<(), Stop> {
        let Err(mut failure) = self.post(remote, tally).await else { return Ok(()) };
        let index = match failure.path.as_slice() {
            [_, Step::Index(index), ..] if *index < self.events.len() => *index,
            _ => 0,
        };
        if index > 0 {
            Box::pin(self.first(index).publish(remote, tally)).await?;
        }

        // The event's place in the batch would mean nothing to the reader, who is given its line.
        failure.extra.remove("details");
        let message = failure.message.trim_start_matches(&format!("events[{index}]"));
        failure.message = message.trim_start_matches(['.', ':', ' ']).to_owned();

        let is_unanswered = failure.is(CONNECTION_LOST) || (failure.is(UNEXPECTED_ANSWER) && failure.is_server_error());
        let in_doubt = if is_unanswered { self.events.len() } else { 0 };
        Err(Stop { failure, line: self.events[index].line_in_file, in_doubt })
    }
}

pub(super) async fn run(remote: &Remote, out: &Output, path: &Path, skip: u64) -> Result<()> {
    let Source { text, progress } = Source::open(path)?;
    let look = if progress.length().is_some() { "{wide_bar} {percent}% {msg}, {eta} left" } else { "{spinner} {msg}" };
    progress.set_style(ProgressStyle::with_template(look).expect("a valid template"));
    progress.set_draw_target(ProgressDrawTarget::stderr());

    let file = EventFile::new(path, text);
    let (sender, batches) = mpsc::channel(1);
    std::thread::spawn(move || read_batches(file, skip, &sender));
    let (cancel, cancelled) = watch::channel(());
    tokio::spawn(async move {
        if tokio::signal::ctrl_c().await.is_ok() {
            cancel.send(()).ok();
        }
    });

    let mut publisher = Publisher { remote, out, progress, cancelled, tally: Tally::default() };
    let ended = publisher.publish_all(batches).await;
    publisher.progress.finish_and_clear();
    ended.map_err(|stop| stop.report(&publisher.tally, skip))?;

    let Tally { published, duplicates } = publisher.tally;
    let mut summary = format!("Events published: {}.", HumanCount(published));
    if duplicates > 0 {
        summary += &format!(" Left out as published before: {}.", HumanCount(duplicates));
    }
    out.tell(&json!({ "published": published, "duplicates": duplicates }), summary)
}

struct Publisher<'a> {
    remote: &'a Remote,
    out: &'a Output,
    progress: ProgressBar,
    /// Changes at Ctrl+C.
    cancelled: watch::Receiver<()>,
    tally: Tally,
}

impl Publisher<'_> {
    async fn publish_all(&mut self, mut batches: mpsc::Receiver<Read>) -> std::result::Result<(), Stop> {
        while let Some(batch) = self.unless_cancelled(batches.recv()).await? {
            self.publish_patiently(&batch?).await?;
            self.progress.set_message(format!("{} events", HumanCount(self.tally.total())));
        }
        Ok(())
    }

    async fn publish_patiently(&mut self, batch: &Batch) -> std::result::Result<(), Stop> {
        for _ in 1..TRIES_WHEN_BUSY {
            match batch.publish(self.remote, &mut self.tally).await {
                Err(stop) if stop.failure.api_code().is_some_and(Code::is_temporary) => {}
                ended => return ended,
            }
            self.progress.suspend(|| self.out.remark("The server is busy. Trying again."));
            self.unless_cancelled(tokio::time::sleep(PAUSE_WHEN_BUSY)).await?;
        }
        batch.publish(self.remote, &mut self.tally).await
    }

    /// Ctrl+C ends only waits. A batch that is under way is finished, so that the count is exact.
    async fn unless_cancelled<T>(&mut self, wait: impl Future<Output = T>) -> std::result::Result<T, Stop> {
        tokio::select! {
            biased;
            Ok(()) = self.cancelled.changed() => Err(Stop { failure: Failure::cancelled(), line: 0, in_doubt: 0 }),
            result = wait => Ok(result),
        }
    }
}

impl Tally {
    fn total(&self) -> u64 {
        self.published + self.duplicates
    }
}

impl Stop {
    /// Adds to the failure what was published, and how to go on.
    fn report(self, tally: &Tally, skipped: u64) -> Failure {
        let Self { mut failure, line, in_doubt } = self;
        let done = skipped + tally.total();
        if !failure.is_cancelled() {
            failure.message = format!("Line {line}: {}", failure.message);
            failure.extra.insert("line".to_owned(), line.into());
        }
        let counts = [
            ("published", tally.published),
            ("duplicates", tally.duplicates),
            ("inDoubt", in_doubt as u64),
            ("skip", done),
        ];
        failure.extra.extend(counts.map(|(name, count)| (name.to_owned(), count.into())));

        let mut hint = match tally.total() {
            0 => "This run published nothing.".to_owned(),
            _ => format!("This run published events {} to {done} of the file, and no others.", skipped + 1),
        };
        if in_doubt > 0 {
            hint += &format!(
                " The next {in_doubt} were sent but not answered: all or none of them are stored. With \
                 idempotency keys, go on with --skip {done}; without, first look in Atividade > Eventos."
            );
        } else if !failure.is_usage() {
            hint += &format!(" Once the cause is put right, go on with --skip {done}.");
        }
        if let Some(own) = &failure.hint {
            hint += &format!(" {own}");
        }
        failure.hint(hint)
    }
}
