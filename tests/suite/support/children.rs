//! Starts programs so that neither they nor what they start outlive the test.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::Duration;

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;

use super::waiting::poll_for;

/// The slowest program is Schemathesis, on a machine that runs other tests too.
const LONGEST_RUN: Duration = Duration::from_mins(10);

/// A program and all that it starts. Dropping it kills them.
pub struct ProcessTree(Child);

impl ProcessTree {
    pub fn start(command: &mut Command) -> Self {
        Self(command.process_group(0).spawn().unwrap())
    }

    pub fn pid(&self) -> u32 {
        self.0.id()
    }

    /// Goes to the whole process group, like a terminal's signals.
    pub fn signal(&self, signal: Signal) {
        killpg(Pid::from_raw(self.pid() as i32), signal).ok();
    }

    /// `None` while the program runs.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.0.try_wait().unwrap()
    }

    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        poll_for(LONGEST_RUN, || self.exit_status()).expect("the program did not end")
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        // Some leave the group: `script` gives its command a session of its own. They are found by their parents,
        // so this comes before any of those is killed.
        if self.exit_status().is_none() {
            for pid in descendants_of(self.pid()) {
                kill(Pid::from_raw(pid as i32), Signal::SIGKILL).ok();
            }
        }
        self.signal(Signal::SIGKILL);
        self.0.wait().ok();
    }
}

/// The fields of `/proc/PID/stat` that follow the name: the state, the parent, and so on. `None` if it is gone.
pub fn stat_of(pid: u32) -> Option<Vec<String>> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let (_, fields) = stat.rsplit_once(") ")?;
    Some(fields.split(' ').map(String::from).collect())
}

pub fn descendants_of(ancestor: u32) -> Vec<u32> {
    let pids = fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    let parents: Vec<(u32, u32)> = pids.filter_map(|pid| Some((pid, stat_of(pid)?[1].parse().ok()?))).collect();
    let mut descendants = Vec::new();
    let mut unvisited = vec![ancestor];
    while let Some(visited) = unvisited.pop() {
        for &(child, _) in parents.iter().filter(|(_, parent)| *parent == visited) {
            descendants.push(child);
            unvisited.push(child);
        }
    }
    descendants
}

/// Runs a program to its end.
#[track_caller]
pub fn output_of(command: &mut Command, input: &[u8]) -> Output {
    let stdout = tempfile::tempfile().unwrap();
    let stderr = tempfile::tempfile().unwrap();
    command.stdin(Stdio::piped()).stdout(stdout.try_clone().unwrap()).stderr(stderr.try_clone().unwrap());
    let mut program = ProcessTree::start(command);

    let mut stdin = program.0.stdin.take().unwrap();
    let input = input.to_vec();
    // A command that refuses its arguments ends without reading.
    std::thread::spawn(move || stdin.write_all(&input).ok());
    let status = program.wait();
    Output { status, stdout: contents(stdout), stderr: contents(stderr) }
}

fn contents(mut file: File) -> Vec<u8> {
    let mut bytes = Vec::new();
    file.rewind().unwrap();
    file.read_to_end(&mut bytes).unwrap();
    bytes
}

/// Runs a program whose output goes to a pipe that its reader has closed.
#[track_caller]
pub fn exit_code_with_no_reader(command: &mut Command) -> Option<i32> {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    ProcessTree::start(command.stdin(Stdio::null()).stdout(writer).stderr(Stdio::null())).wait().code()
}
