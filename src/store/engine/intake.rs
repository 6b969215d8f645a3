//! Which of the writer's requests share a commit. A commit costs far more than a job does.

use std::collections::VecDeque;
use std::mem;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use crate::store::Tx;

/// These bound how long the first job of a batch waits for the others to run.
const BATCH_JOBS: usize = 512;
const BATCH_TIME: Duration = Duration::from_millis(20);
/// Jobs that are in no hurry gather for this long, since they write the same few pages. Then they
/// go with the next commit, or after as long again in one of their own.
const GATHERING: Duration = Duration::from_millis(15);

/// When a commit answers this many callers or more, they are taken to be busy publishers who will soon send again.
const CROWD: usize = 8;

/// Called after the commit. Dropping it instead tells the caller that nothing was stored.
pub(super) type Reply = Box<dyn FnOnce()>;
pub(in crate::store) type Job = Box<dyn FnOnce(&mut Tx) -> Reply + Send>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Urgency {
    /// Someone is waiting for it.
    Now,
    /// It can wait some hundredths of a second.
    Soon,
}

pub(super) enum Request {
    Job(Job, Urgency),
    EmptyWal(oneshot::Sender<bool>),
    Close(oneshot::Sender<()>),
}

pub(super) struct Intake {
    requests: Receiver<Request>,
    /// What this batch has yet to run.
    jobs: VecDeque<Job>,
    /// Jobs that are in no hurry, kept for a later batch.
    gathered: Vec<Job>,
    gathering_since: Instant,
    pub wal_waiters: Vec<oneshot::Sender<bool>>,
    pub closing: Option<oneshot::Sender<()>>,
    began: Instant,
    /// How many urgent jobs this batch has taken.
    urgent: usize,
    /// How many urgent jobs it is worth waiting a moment for, judging by the last batch.
    expected: usize,
    /// The last two, so that one checkpoint is not taken for a slow disk.
    commit_times: [Duration; 2],
}

impl Intake {
    pub fn new(requests: Receiver<Request>) -> Self {
        let now = Instant::now();
        Self {
            requests,
            jobs: VecDeque::new(),
            gathered: Vec::new(),
            gathering_since: now,
            wal_waiters: Vec::new(),
            closing: None,
            began: now,
            urgent: 0,
            expected: 0,
            commit_times: [Duration::ZERO; 2],
        }
    }

    /// Waits until a batch should begin. Returns false if none ever will.
    pub fn begin_batch(&mut self) -> bool {
        while self.jobs.is_empty() && self.wal_waiters.is_empty() {
            let patience = (GATHERING * 2).saturating_sub(self.gathering_since.elapsed());
            let wait = if self.gathered.is_empty() { Duration::MAX } else { patience };
            if self.closing.is_none() && self.take_within(wait) {
                continue;
            }
            if self.gathered.is_empty() {
                return false;
            }
            self.jobs.extend(self.gathered.drain(..));
        }
        if self.gathering_since.elapsed() >= GATHERING {
            self.jobs.extend(self.gathered.drain(..));
        }
        self.began = Instant::now();
        true
    }

    /// Publishers that the last commit answered are on their way back. Waiting a moment for them keeps
    /// them from splitting into two groups, each of which waits out the other's sync.
    pub fn next_job(&mut self) -> Option<Job> {
        while self.jobs.is_empty() && self.began.elapsed() < BATCH_TIME {
            let moment = BATCH_TIME.min(self.commit_times[0].min(self.commit_times[1]) * 3 / 4);
            let wait =
                if self.urgent < self.expected { moment.saturating_sub(self.began.elapsed()) } else { Duration::ZERO };
            if !self.take_within(wait) {
                break;
            }
        }
        self.jobs.pop_front()
    }

    /// Call it before anyone is answered. Jobs that a failed batch did not get to fail with it.
    pub fn end_batch(&mut self, commit_time: Duration) {
        self.jobs.clear();
        self.commit_times = [commit_time, self.commit_times[0]];
        let answered = mem::take(&mut self.urgent);
        while self.take_within(Duration::ZERO) {}
        self.expected = if answered >= CROWD { answered + self.urgent } else { 0 };
    }

    /// Takes one request, waiting up to `time` for it. Returns false if none came, or if the batch is full.
    fn take_within(&mut self, time: Duration) -> bool {
        if self.urgent >= BATCH_JOBS {
            return false;
        }
        let Ok(request) = self.requests.recv_timeout(time) else { return false };
        self.take(request);
        true
    }

    fn take(&mut self, request: Request) {
        match request {
            Request::Job(job, Urgency::Now) => {
                self.urgent += 1;
                self.jobs.push_back(job);
            }
            Request::Job(job, Urgency::Soon) => {
                if self.gathered.is_empty() {
                    self.gathering_since = Instant::now();
                }
                self.gathered.push(job);
            }
            Request::EmptyWal(emptied) => self.wal_waiters.push(emptied),
            Request::Close(closed) => self.closing = Some(closed),
        }
    }
}
