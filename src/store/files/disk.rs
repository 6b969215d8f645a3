//! The free space on the data folder's disk.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

const READING_LASTS: Duration = Duration::from_millis(100);
const MOST_BALLAST: u64 = 32 << 20;
/// Less than this is a disk that has really filled up.
const CRUMBS: u64 = 256 << 10;
/// People are warned at this many times the floor.
const WARNING_FACTOR: u64 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Room {
    Enough,
    Low,
    /// Publishing is refused.
    Full,
}

pub struct Disk {
    path: PathBuf,
    floor: u64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    free: u64,
    read_at: Option<Instant>,
    /// A nameless file that holds space, to give up when something else fills the disk: even deleting needs room.
    ballast: Option<File>,
    ballast_bytes: u64,
}

impl Disk {
    pub fn new(path: &Path, floor: u64) -> Self {
        Self { path: path.into(), floor, state: Mutex::default() }
    }

    /// A disk that cannot tell is not taken for a full one.
    pub fn free(&self) -> u64 {
        fs4::available_space(&self.path).unwrap_or(u64::MAX / 2)
    }

    /// What a backup must leave free.
    pub fn warning_level(&self) -> u64 {
        self.floor.saturating_mul(WARNING_FACTOR)
    }

    /// The free space below which events are refused. It rises once the ballast is dropped, because that space is for
    /// cleaning up and not for new events.
    fn floor_now(&self, state: &State) -> u64 {
        self.floor.max(if state.ballast.is_some() { CRUMBS } else { state.ballast_bytes * 2 })
    }

    /// Whether to take events of this size. They count twice, for the WAL, until the disk is read again.
    pub fn admits(&self, bytes: usize) -> bool {
        let needed = bytes as u64 * 2;
        let mut state = self.state.lock();
        let fits = |state: &State| state.free >= self.floor_now(state).saturating_add(needed);
        if !fits(&state) || state.read_at.is_none_or(|at| at.elapsed() > READING_LASTS) {
            state.free = self.free();
            state.read_at = Some(Instant::now());
        }
        let fits = fits(&state);
        state.free = state.free.saturating_sub(needed);
        fits
    }

    pub fn room(&self) -> Room {
        match self.free() {
            free if free < self.floor_now(&self.state.lock()) => Room::Full,
            free if free < self.warning_level() => Room::Low,
            _ => Room::Enough,
        }
    }

    /// Drops the ballast if the disk is full, and takes it up when there is room again.
    pub fn tend_ballast(&self) {
        let mut state = self.state.lock();
        let free = self.free();
        if free < CRUMBS {
            state.ballast = None;
        } else if state.ballast.is_none() && free > state.ballast_bytes * 4 {
            state.ballast_bytes = MOST_BALLAST.min(free / 8);
            state.ballast = tempfile::tempfile_in(&self.path)
                .ok()
                .filter(|file| fs4::FileExt::allocate(file, state.ballast_bytes).is_ok());
        }
    }
}
