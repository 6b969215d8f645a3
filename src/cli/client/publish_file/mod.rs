//! `steel publish --file`. One thread reads while batches are sent, one at a time and in order, so
//! that what has been published is always the start of the file.

pub mod event_file;

use std::path::Path;
use std::time::Duration;

use bytes::Bytes;
use indicatif::{HumanCount, ProgressDrawTarget, ProgressStyle};
use reqwest::Method;
use serde_json::json;
use tokio::sync::{mpsc, watch};

use self::event_file::EventFile;
use super::failure::{Failure, Result};
use super::input::Source;
use super::output::Output;
use super::remote::Remote;
use crate::domain::limits;

const BATCH_BYTES: usize = 4 << 20;
const START: &[u8] = br#"{"events":["#;
const END: &[u8] = b"]}";
/// A 503 stores nothing, so the batch can safely go again.
const TRIES_WHEN_BUSY: u32 = 12;
const PAUSE_WHEN_BUSY: Duration = Duration::from_secs(5);

struct Batch {
    body: Bytes,
    /// Each event's line, and where it ends in the body.
    events: Vec<(u64, usize)>,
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

fn read_batches(mut file: EventFile, mut skip: u64, batches: &mpsc::Sender<std::result::Result<Batch, Stop>>) {
    let mut ended = None;
    while ended.is_none() {
        let (mut body, mut events) = (START.to_vec(), Vec::new());
        while ended.is_none() && events.len() < limits::BATCH_EVENTS && body.len() < BATCH_BYTES {
            match file.next_event() {
                Ok(Some(_)) if skip > 0 => skip -= 1,
                Ok(Some(event)) => {
                    body.extend_from_slice(if events.is_empty() { b"" } else { b"," });
                    body.extend_from_slice(event);
                    events.push((file.line, body.len()));
                    if file.has_caught_up() {
                        break;
                    }
                }
                Ok(None) if skip > 0 => {
                    ended = Some(Err(Failure::usage("The file has fewer events than --skip leaves out.")))
                }
                other => ended = Some(other.map(drop)),
            }
        }
        body.extend_from_slice(END);
        if !events.is_empty() && batches.blocking_send(Ok(Batch { body: body.into(), events })).is_err() {
            return;
        }
    }
    if let Some(Err(failure)) = ended {
        batches.blocking_send(Err(Stop { failure, line: file.line, in_doubt: 0 })).ok();
    }
}

impl Batch {
    fn first(&self, count: usize) -> Self {
        Self {
            body: [&self.body[..self.events[count - 1].1], END].concat().into(),
            events: self.events[..count].to_vec(),
        }
    }

    async fn post(&self, remote: &Remote, tally: &mut Tally) -> Result<()> {
        let response =
            remote.open(remote.request(Method::POST, &["events", "batch"], &[]).body(self.body.clone())).await?;
        if response.status() != 202 {
            return Err(Failure::refused(response.status().as_u16(), &serde_json::Value::Null));
        }
        // Counted and not parsed, since the server stands idle meanwhile. Receipts hold nobody's free text.
        let receipts = response.bytes().await.map_err(|error| remote.unreachable(&error))?;
        let duplicates = memchr::memmem::find_iter(&receipts, br#""duplicate":true"#).count();
        tally.duplicates += duplicates as u64;
        tally.published += (self.events.len() - duplicates) as u64;
        Ok(())
    }

    /// A batch is all or nothing, so when one event is refused, those before it are sent again.
    async fn publish(&self, remote: &Remote, tally: &mut Tally) -> std::result::Result<(), Stop> {
        let Err(mut failure) = self.post(remote, tally).await else { return Ok(()) };
        let refused = failure.extra.remove("details").and_then(|details| details[0]["path"][1].as_u64());
        let index = refused.map(|index| index as usize).filter(|index| *index < self.events.len()).unwrap_or(0);
        if index > 0 {
            Box::pin(self.first(index).publish(remote, tally)).await?;
        }
        failure.message = failure
            .message
            .trim_start_matches(&format!("events[{index}]"))
            .trim_start_matches(['.', ':', ' '])
            .to_owned();
        let unanswered = &*failure.code == "CONNECTION_LOST"
            || (&*failure.code == "UNEXPECTED_ANSWER" && failure.status >= Some(500));
        Err(Stop { failure, line: self.events[index].0, in_doubt: if unanswered { self.events.len() } else { 0 } })
    }
}

pub(super) async fn run(remote: &Remote, out: &Output, path: &Path, skip: u64) -> Result<()> {
    let Source { text, progress } = Source::open(path)?;
    let look = if progress.length().is_some() { "{wide_bar} {percent}% {msg}, {eta} left" } else { "{spinner} {msg}" };
    progress.set_style(ProgressStyle::with_template(look).expect("a valid template"));
    progress.set_draw_target(ProgressDrawTarget::stderr());

    let ((sender, mut batches), file) = (mpsc::channel(1), EventFile::new(path, text));
    std::thread::spawn(move || read_batches(file, skip, &sender));
    // Ctrl+C lets the batch under way finish, so that the count is exact.
    let (cancel, mut cancelled) = watch::channel(());
    tokio::spawn(async move { tokio::signal::ctrl_c().await.map(|()| cancel.send(())) });

    let (mut tally, mut refused, mut tries) = (Tally::default(), None, 0);
    let ended = loop {
        let next = async {
            let Some(batch) = refused.take() else { return batches.recv().await };
            tokio::time::sleep(PAUSE_WHEN_BUSY).await;
            Some(Ok(batch))
        };
        let batch = tokio::select! {
            biased;
            Ok(()) = cancelled.changed() => break Err(Stop { failure: Failure::cancelled(), line: 0, in_doubt: 0 }),
            batch = next => match batch {
                Some(Ok(batch)) => batch,
                other => break other.transpose().map(drop),
            },
        };
        tries += 1;
        match batch.publish(remote, &mut tally).await {
            Ok(()) => tries = 0,
            Err(stop)
                if ["OVERLOADED", "STORAGE_UNAVAILABLE"].contains(&&*stop.failure.code) && tries < TRIES_WHEN_BUSY =>
            {
                progress.suspend(|| out.remark("The server is busy. Trying again."));
                refused = Some(batch);
            }
            Err(stop) => break Err(stop),
        }
        progress.set_message(format!("{} events", HumanCount(tally.published + tally.duplicates)));
    };
    progress.finish_and_clear();
    ended.map_err(|stop| stop.report(&tally, skip))?;

    let Tally { published, duplicates } = tally;
    let repeats = if duplicates > 0 {
        format!(" Left out as published before: {}.", HumanCount(duplicates))
    } else {
        String::new()
    };
    out.tell(
        &json!({ "published": published, "duplicates": duplicates }),
        format_args!("Events published: {}.{repeats}", HumanCount(published)),
    )
}

impl Stop {
    fn report(self, tally: &Tally, skipped: u64) -> Failure {
        let Self { mut failure, line, in_doubt } = self;
        let done = skipped + tally.published + tally.duplicates;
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
        let published = match tally.published + tally.duplicates {
            0 => "This run published nothing.".to_owned(),
            _ => format!("This run published events {} to {done} of the file, and no others.", skipped + 1),
        };
        let state = match in_doubt {
            0 if failure.code.as_ref() == "USAGE" => published,
            0 => format!("{published} Once the cause is put right, go on with --skip {done}."),
            _ => format!(
                "{published} The next {in_doubt} were sent but not answered: all or none of them are stored. With \
                 idempotency keys, go on with --skip {done}; without, first look in Atividade > Eventos."
            ),
        };
        let hint = failure.hint.take().map_or(state.clone(), |hint| format!("{state} {hint}"));
        failure.hint(hint)
    }
}
