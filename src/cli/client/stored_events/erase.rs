//! `steel events erase`

use std::time::Duration;

use clap::Args;
use indicatif::{HumanCount, ProgressBar};

use crate::api::NoFields;
use crate::app::events::erasures::NewErasure;
use crate::cli::client::answer::Answer;
use crate::cli::client::failure::{Failure, Result};
use crate::cli::client::output::{self, Output};
use crate::cli::client::remote::Remote;
use crate::domain::events::erasure::{Erasure, ErasureStatus};

const POLL_PAUSE: Duration = Duration::from_millis(100);
/// Getting the old bytes out of the files takes a moment, unless a backup is in the way.
const POLLS_WHILE_UNFINISHED: usize = 30;

#[derive(Args)]
pub struct Erase {
    /// A CPF or an e-mail address that stands whole in the data, or a name that is a whole value. Idempotency keys stay
    #[arg(required_unless_present = "counted")]
    text: Option<String>,
    /// Only count
    #[arg(long)]
    dry_run: bool,
    /// Erase exactly the events that this dry run counted
    #[arg(long, value_name = "ID", conflicts_with_all = ["text", "dry_run"])]
    counted: Option<String>,
    /// Do not ask first
    #[arg(short, long)]
    yes: bool,
}

impl Erase {
    pub async fn run(self, remote: &Remote, out: &Output) -> Result<()> {
        if let Some(id) = &self.counted {
            return erase(id, remote, out).await;
        }
        if !self.dry_run && !self.yes && !out.can_ask() {
            return Err(Failure::usage("This cannot be undone, and there is no terminal to ask on.").hint("Add --yes."));
        }
        let asked = NewErasure { text: self.text.expect("the text is required without --counted"), dry_run: true };
        let answer = remote.post::<Erasure>(&["events", "erasures"], &asked).await?;
        let counted = answer.read()?;
        if self.dry_run || counted.total == 0 {
            return out.show(&answer, count);
        }
        if !self.yes {
            out.confirm(&format!("Events with exactly that text: {}. Erase their data for good?", total(&counted)))
                .await?;
        }
        erase(&counted.id.to_string(), remote, out).await
    }
}

async fn erase(id: &str, remote: &Remote, out: &Output) -> Result<()> {
    let started = remote.post::<Erasure>(&["events", "erasures", id, "confirm"], &NoFields {}).await?.read()?;
    if !out.json {
        let command = format!("steel events erase --counted {}", started.id);
        out.remark(format_args!("It goes on if you leave. To follow it again: {command}"));
    }
    let bar = if out.json { ProgressBar::hidden() } else { ProgressBar::new(started.total.unsigned_abs()) };
    let mut polls_while_unfinished = 0;
    loop {
        let answer: Answer<Erasure> = remote.get(&["events", "erasures", id]).await?;
        let erasure = answer.read()?;
        if erasure.status == ErasureStatus::Unfinished {
            polls_while_unfinished += 1;
        }
        if erasure.status == ErasureStatus::Done || polls_while_unfinished > POLLS_WHILE_UNFINISHED {
            bar.finish_and_clear();
            return out.show(&answer, outcome);
        }
        bar.set_position(erasure.erased.unsigned_abs());
        tokio::time::sleep(POLL_PAUSE).await;
    }
}

fn total(erasure: &Erasure) -> HumanCount {
    HumanCount(erasure.total.unsigned_abs())
}

fn count(erasure: &Erasure) -> String {
    if erasure.total == 0 {
        return "No event has exactly that text.".to_owned();
    }
    format!("Would erase: {}. To erase exactly those: steel events erase --counted {}", total(erasure), erasure.id)
}

fn outcome(erasure: &Erasure) -> String {
    let counted_at = output::time(Some(erasure.counted_at));
    let erased = format!(
        "Erased: {}, as counted at {counted_at}. Events that came later were left out.\n\
         Idempotency keys are not erased: each stays until its event expires.",
        total(erasure)
    );
    if erasure.status == ErasureStatus::Done {
        return erased;
    }
    format!("{erased}\nA reader, such as a backup, keeps the old bytes in the server's files. The server keeps trying.")
}
