//! Programs run beside a server: `steel`'s client commands, and the examples.

use std::fs::{self, File};
use std::net::TcpListener;

use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};

use nix::sys::signal::Signal;
use serde_json::Value;
use tempfile::TempDir;

use super::children::{ProcessTree, output_of};
use super::process::BINARY;
use super::{Server, eventually, text};

#[derive(Debug)]
pub struct Ended {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Ended {
    pub async fn of(mut command: Command, input: &[u8]) -> Self {
        let input = input.to_vec();
        let output = tokio::task::spawn_blocking(move || output_of(&mut command, &input)).await.unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), out, err }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.code, Some(0), "{self:?}");
        serde_json::from_str(&self.out).unwrap()
    }

    /// The error that it ended with, which must have this exit status and code.
    #[track_caller]
    pub fn error(&self, exit: i32, code: &str) -> Value {
        let last_line = self.err.lines().last().unwrap_or_default();
        let error = serde_json::from_str::<Value>(last_line).unwrap_or_default()["error"].take();
        assert_eq!((self.code, &error["code"]), (Some(exit), &code.into()), "{self:?}");
        error
    }
}

impl Server {
    /// A shell with `steel` on its path, and the owner's token in its environment.
    pub fn shell(&self, line: &str) -> Command {
        let mut command = Command::new("bash");
        let path = format!("{}:{}", BINARY.trim_end_matches("/steel"), std::env::var("PATH").unwrap());
        command
            .args(["-o", "pipefail", "-c", line])
            .current_dir(self.process.root.path())
            .env_clear()
            .env("PATH", path);
        command.env("STEEL_URL", &self.origin).env("STEEL_TOKEN", text(&self.credentials["token"]));
        command.env("STEEL_ENV_FILE", "/dev/null").env("STEEL_CONFIG_DIR", self.process.root.path().join("config"));
        command
    }

    pub async fn run(&self, line: &str) -> Ended {
        Ended::of(self.shell(line), b"").await
    }

    /// The same shell on a pseudo-terminal.
    pub fn terminal(&self, line: &str) -> Command {
        let mut command = self.shell(r#"exec script --quiet --return --flush --command "$LINE" /dev/null"#);
        command.env("LINE", line).env("TERM", "xterm");
        command
    }
}

/// A program that runs until it is told to stop, or dropped.
pub struct Program {
    child: ProcessTree,
    folder: TempDir,
}

impl Program {
    pub fn start(command: &mut Command) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let [out, err] = ["out", "err"].map(|name| File::create(folder.path().join(name)).unwrap());
        Self { child: ProcessTree::start(command.stdin(Stdio::piped()).stdout(out).stderr(err)), folder }
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.folder.path().join(name)).unwrap()).into_owned()
    }

    /// Waits for the words on either stream, and returns both.
    pub async fn says(&self, words: &str) -> String {
        eprintln!("waiting for {words}");
        eventually(async || Some(self.read("out") + &self.read("err")).filter(|said| said.contains(words))).await
    }

    /// The lines of JSON that it has finished writing.
    pub fn lines(&self) -> Vec<Value> {
        self.read("out")
            .split_inclusive('\n')
            .filter(|line| line.ends_with('\n'))
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    pub fn pid(&self) -> u32 {
        self.child.pid()
    }

    pub fn signal(&self, signal: Signal) {
        self.child.signal(signal);
    }

    pub async fn ended(&mut self) -> Ended {
        let status = eventually(async || self.child.exit_status()).await;
        Ended { code: status.code(), out: self.read("out"), err: self.read("err") }
    }

    pub async fn listens_on(&self, port: u16) {
        eventually(async || tokio::net::TcpStream::connect(("127.0.0.1", port)).await.ok()).await;
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("a program said:\n{:.3000}\n{:.3000}", self.read("out"), self.read("err"));
        }
    }
}

/// It is below the ports that the kernel hands out, so that no other test gets it before it is bound.
pub fn free_port() -> u16 {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    let next = || 20_000 + ((std::process::id() * 100 + TAKEN.fetch_add(1, Ordering::Relaxed)) % 12_000) as u16;
    std::iter::repeat_with(next).take(12_000).find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}

pub fn project_file(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}
