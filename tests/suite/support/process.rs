//! The `steel` binary, run on a data folder of its own.

use std::fs::{self, File};

use std::path::PathBuf;
use std::process::{Command, ExitStatus, Output};
use std::sync::atomic::{AtomicU16, Ordering};

use nix::sys::signal::Signal;
use tempfile::TempDir;

use super::children::{ProcessTree, output_of};
use super::waiting::{DEADLINE, eventually, poll_for};

pub const BINARY: &str = env!("CARGO_BIN_EXE_steel");
pub const EMAIL: &str = "dona@example.com";
pub const PASSWORD: &str = "correct horse battery";

/// An address of 127/8 that nothing else uses, so that a port is still free after a restart.
pub fn own_loopback_address() -> String {
    static NEXT: AtomicU16 = AtomicU16::new(257);
    let [high, low] = NEXT.fetch_add(1, Ordering::Relaxed).to_be_bytes();
    format!("127.{}.{high}.{low}", 1 + std::process::id() % 250)
}

pub struct Process {
    pub root: TempDir,
    pub address: String,
    pub binary: String,
    /// A program and its arguments, to run the server under.
    pub wrapper: Vec<String>,
    settings: Vec<(String, String)>,
    child: Option<ProcessTree>,
}

impl Process {
    /// Nothing runs yet. Endpoints may be on loopback, over HTTP or with a certificate of the test authority.
    pub fn new(settings: &[(&str, &str)]) -> Self {
        let root = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let ca_file = root.path().join("ca.pem");
        fs::write(&ca_file, super::certificates::authority_pem()).unwrap();
        let address = format!("{}:0", own_loopback_address());
        let mut process =
            Self { root, address, binary: BINARY.to_owned(), wrapper: Vec::new(), settings: Vec::new(), child: None };
        let defaults = [
            ("STEEL_ALLOW_NETWORKS", "127.0.0.0/8,::1/128"),
            ("STEEL_ALLOW_HTTP", "true"),
            ("STEEL_ENV_FILE", "/dev/null"),
            ("STEEL_CA_FILE", ca_file.to_str().unwrap()),
        ];
        for (name, value) in defaults.iter().chain(settings) {
            process.set(name, value);
        }
        process
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.settings.push((name.to_owned(), value.to_owned()));
    }

    /// From its next start, strace does this to the server's syncs, such as `delay_exit=5ms`.
    pub fn spoil_syncs(&mut self, fault: &str) {
        self.spoil("fsync,fdatasync", fault);
    }

    /// Likewise for any system calls.
    pub fn spoil(&mut self, calls: &str, fault: &str) {
        // strace stops a thread at every system call until it has made a traced one, and each begins with this.
        let traced = format!("set_robust_list,{calls}");
        let line = format!("strace -D -f --seccomp-bpf -o /dev/null -e trace={traced} -e inject={calls}:{fault}");
        self.wrapper = line.split(' ').map(String::from).collect();
    }

    /// From its next start, the server's clock is this far ahead, or behind. If it was started that way, the change
    /// takes hold at once. End it with SIGTERM, so that libfaketime removes its files from /dev/shm.
    pub fn advance_clock(&mut self, seconds: i64) {
        let draft = self.root.path().join("clock.new");
        let file = self.root.path().join("clock");
        fs::write(&draft, format!("{seconds:+}")).unwrap();
        fs::rename(&draft, &file).unwrap();
        // Not the `faketime` program: a signal makes it leave a semaphore, which stops the next one with that pid.
        let line = "env LD_PRELOAD=/usr/$LIB/faketime/libfaketimeMT.so.1 FAKETIME_NO_CACHE=1 \
                    FAKETIME_DONT_FAKE_MONOTONIC=1 FAKETIME_FORCE_MONOTONIC_FIX=0";
        self.wrapper = line.split(' ').map(String::from).collect();
        self.wrapper.push(format!("FAKETIME_TIMESTAMP_FILE={}", file.display()));
    }

    pub fn data_dir(&self) -> PathBuf {
        self.root.path().join("data")
    }

    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.data_dir().join("steel.db")).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        self.wrapped(&[], arguments)
    }

    fn wrapped(&self, wrapper: &[String], arguments: &[&str]) -> Command {
        let mut words = wrapper.iter().map(String::as_str).chain([&*self.binary]).chain(arguments.iter().copied());
        let mut command = Command::new(words.next().unwrap());
        command.args(words).current_dir(self.root.path()).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.env("STEEL_DATA_DIR", self.data_dir()).env("STEEL_LISTEN", &self.address).envs(self.settings.clone());
        command
    }

    pub fn run(&self, arguments: &[&str], input: &[u8]) -> Output {
        output_of(&mut self.command(arguments), input)
    }

    /// What a command printed, which must have ended well or badly as `succeeds` says.
    #[track_caller]
    pub fn says(&self, arguments: &[&str], succeeds: bool) -> String {
        let output = self.run(arguments, b"");
        assert_eq!(output.status.success(), succeeds, "{output:?}");
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }

    /// Returns the credentials that `steel init` prints.
    pub fn init(&self) -> serde_json::Value {
        let output =
            self.run(&["init", "--email", EMAIL, "--password-stdin", "--workspace", "Acme Ltda"], PASSWORD.as_bytes());
        assert!(output.status.success(), "{output:?}");
        serde_json::from_slice(&output.stdout).unwrap()
    }

    pub fn start(&mut self) {
        let earlier = self.log().len();
        let log = File::options().create(true).append(true).open(self.root.path().join("log")).unwrap();
        let mut command = self.wrapped(&self.wrapper, &["serve"]);
        let server = self.child.insert(ProcessTree::start(command.stdout(log.try_clone().unwrap()).stderr(log)));
        let address = poll_for(DEADLINE, || {
            assert_eq!(server.exit_status(), None, "the server did not start");
            let log = fs::read_to_string(self.root.path().join("log")).ok()?;
            let (_, rest) = log[earlier..].split_once("listening on http://")?;
            let (address, _) = rest.split_once('\n')?;
            Some(address.to_owned())
        });
        self.address = address.expect("the server did not start in time");
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.root.path().join("log")).unwrap_or_default()
    }

    pub fn pid(&self) -> u32 {
        self.child.as_ref().unwrap().pid()
    }

    pub fn signal(&self, signal: Signal) {
        self.child.as_ref().unwrap().signal(signal);
    }

    pub fn end(&mut self, signal: Signal) -> ExitStatus {
        self.signal(signal);
        self.child.take().unwrap().wait()
    }

    /// Waits for it to end, and lets the thread's other tasks run meanwhile.
    pub async fn ended(&mut self) -> ExitStatus {
        let mut server = self.child.take().unwrap();
        eventually(async || server.exit_status()).await
    }

    pub fn kill_and_restart(&mut self) {
        self.end(Signal::SIGKILL);
        self.start();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // The server ends before its folder is removed.
        self.child = None;
        if std::thread::panicking() {
            eprintln!("the server's log:\n{}", self.log());
        }
    }
}

/// `VmRSS` is the resident memory now, and `VmHWM` its peak. `None` once the process has ended.
pub fn megabytes_of(pid: u32, field: &str) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let line = status.lines().find(|line| line.starts_with(field))?;
    Some(line.split_whitespace().nth(1)?.parse::<f64>().ok()? * 1_024.0 / 1e6)
}
