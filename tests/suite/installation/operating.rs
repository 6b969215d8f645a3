//! Starting the server: its folder, key and settings.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use nix::sys::signal::Signal;
use steel_webhooks::runtime::threads;
use steel_webhooks::store;
use steel_webhooks::store::files::folder::Folder;

use crate::support::api::{Answer, Api};
use crate::support::children::{exit_code_with_no_reader, output_of};
use crate::support::process::{BINARY, EMAIL, Process};
use crate::support::program::project_file;
use crate::support::{Server, eventually, in_time, text};

#[track_caller]
fn refuses_to_start(process: &Process, arguments: &[&str], words: &[&str]) {
    let output = process.run(&[&["serve"], arguments].concat(), b"");
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && words.iter().all(|word| said.contains(word)), "{said}");
}

#[tokio::test]
async fn a_first_start_makes_a_private_folder_and_init_works_while_it_serves() {
    let mut process = Process::new(&[]);
    process.start();
    let mode = |name| fs::metadata(process.data_dir().join(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!([".", "steel.db", "steel.db-wal", "master.key"].map(mode), [0o700, 0o600, 0o600, 0o600]);

    let api = Api::new(format!("http://{}", process.address), process.init()["token"].as_str());
    api.get("/me").await.data(200);
    Answer::to(api.client.get(format!("{}/healthz", api.origin))).await.data(200);
    let again = process.run(&["init", "--email", "other@example.com", "--password-stdin"], b"another password\n");
    assert!(!again.status.success() && String::from_utf8_lossy(&again.stderr).contains("already has an owner"));
}

#[test]
fn a_second_server_on_the_same_folder_refuses_to_start() {
    refuses_to_start(&Server::start().process, &["--listen", "127.0.0.1:0"], &["another server is using"]);
}

#[tokio::test]
async fn a_wrong_or_missing_key_stops_the_start_with_the_remedy_and_harms_nothing() {
    let mut server = Server::start();
    let endpoint = server.endpoint("http://127.0.0.1:1/").await;
    server.process.end(Signal::SIGTERM);
    let path = server.process.data_dir().join("master.key");
    let key = fs::read_to_string(&path).unwrap();

    for (content, cause) in
        [(format!("1:{}", "ab".repeat(32)), "is not the master key of this database"), ("oops".into(), "line 1")]
    {
        fs::write(&path, content).unwrap();
        refuses_to_start(&server.process, &[], &[cause, "STEEL_MASTER_KEY_FILE"]);
    }
    fs::remove_file(&path).unwrap();
    refuses_to_start(&server.process, &[], &["is missing", "STEEL_MASTER_KEY_FILE"]);
    assert!(!path.exists());

    let pasted = server.process.root.path().join("pasted.key");
    fs::write(&pasted, format!("\u{feff}\r\n {}", key.to_uppercase().replace('\n', " \r\n\r\n"))).unwrap();
    server.process.set("STEEL_MASTER_KEY_FILE", pasted.to_str().unwrap());
    server.process.start();
    assert_eq!(text(&server.get(&format!("{}/secret", endpoint.path)).await.data(200)["secret"]), endpoint.secret);
}

#[test]
fn a_newer_database_is_refused() {
    let mut server = Server::start();
    server.process.end(Signal::SIGTERM);
    server.database().pragma_update(None, "user_version", 999).unwrap();
    refuses_to_start(&server.process, &[], &["newer version"]);
}

#[test]
fn a_bad_setting_is_named_and_a_sloppy_one_is_understood() {
    let process = Process::new(&[]);
    refuses_to_start(&process, &["--retry-schedule", "1m,5"], &["retry-schedule", "5 is not a duration"]);
    refuses_to_start(&process, &["--allow-networks", "office"], &["office is not a network"]);
    refuses_to_start(&process, &["--ca-file", "/dev/null"], &["STEEL_CA_FILE", "no certificate"]);
    refuses_to_start(&process, &["--listen", "8080"], &["STEEL_LISTEN"]);
    Process::new(&[
        ("STEEL_RETRY_SCHEDULE", " 1m, 2H ,"),
        ("STEEL_ALLOW_HTTP", "Yes"),
        ("STEEL_ALLOW_NETWORKS", "127.0.0.1 , ::1"),
    ])
    .start();
}

#[test]
fn a_duration_in_months_or_years_is_refused_with_a_suggestion_of_days() {
    let process = Process::new(&[]);
    for (value, suggestion) in [("1M", "30d"), ("1h30M", "30d"), ("1y", "365d"), ("2Y", "365d"), ("1month", "30d")] {
        refuses_to_start(&process, &["--retention", value], &["retention", suggestion]);
    }
    assert!(process.says(&["webhooks", "deliveries", "list", "--since", "1M"], false).contains("30d"));
}

/// Runs itself again as the process that must die.
#[tokio::test]
async fn the_process_ends_if_the_writer_dies() {
    let Some(folder) = std::env::var_os("DOOMED_FOLDER") else {
        let mut command = Command::new(std::env::current_exe().unwrap());
        let folder = Process::new(&[]);
        command.arg("the_process_ends_if_the_writer_dies").env("DOOMED_FOLDER", folder.root.path());
        let output = output_of(&mut command, b"");
        assert_eq!(output.status.code(), Some(threads::EXIT_CODE));
        return;
    };
    let opened = store::open(&Folder::at(folder.as_ref(), None), None).unwrap();
    opened.store.transaction::<(), store::Error>(|_| panic!("a fault in the writer")).await.ok();
    in_time(std::future::pending::<()>()).await;
}

#[test]
fn the_manual_has_every_setting_with_its_default() {
    let manual = fs::read_to_string(project_file("docs/operating.md")).unwrap();
    let row = regex::Regex::new(r"(?m)^\| `(STEEL_\w+)` \| (?:`([^`]*)` )?\| \w").unwrap();
    let documented: BTreeMap<_, _> = row
        .captures_iter(&manual)
        .map(|row| (row[1].to_owned(), row.get(2).map_or("", |default| default.as_str()).to_owned()))
        .collect();
    let command = <steel_webhooks::server::settings::Settings as clap::Args>::augment_args(clap::Command::new("serve"));
    let settings = command.get_arguments().filter_map(|setting| {
        let default = setting.get_default_values().first().map_or("", |default| default.to_str().unwrap());
        Some((setting.get_env()?.to_str()?.to_owned(), default.to_owned()))
    });
    assert_eq!(documented, settings.collect());
}

#[test]
fn the_settings_file_is_read_as_people_save_it() {
    let process = Process::new(&[("STEEL_ENV_FILE", "steel.env")]);
    let says = |content: &[u8]| {
        fs::write(process.root.path().join("steel.env"), content).unwrap();
        process.says(&["serve"], false)
    };
    assert!(
        says("\u{feff}# Ajustes\r\n\r\n  STEEL_RETENTION = soon \r\n".as_bytes()).contains("soon is not a duration")
    );
    assert!(says(b"# Ajustes\rSTEEL_RETENTION=soon\r").contains("soon is not a duration"));
    assert!(process.says(&["--json", "doctor"], false).contains("soon is not a duration"));
    assert!(says(b"STEEL_RETENSION=90d\n").contains("STEEL_RETENSION, which is no setting"));
    assert!(says(b"STEEL_RETENTION=1d\nSTEEL_RETENTION=2d\n").contains("STEEL_RETENTION twice"));
    let said = says(b"\nSTEEL_SMTP_URL=my secret\n");
    assert!(said.contains("line 2") && !said.contains("secret"), "{said}");
}

#[tokio::test]
async fn nothing_in_the_settings_file_is_expanded() {
    let mut process = Process::new(&[("STEEL_ENV_FILE", "steel.env"), ("STEEL_BACKUP_INTERVAL", "100ms")]);
    let cases = [
        ("Senha$2027x", "Senha$2027x"),
        ("${PATH}#1", "${PATH}#1"),
        (r"d'agua\n\ # a comment", r"d'agua\n\"),
        (r#""gzip -c $1 > \"x\" it's""#, r#"gzip -c $1 > "x" it's"#),
        ("'a # $b\n\"c\"\\'", "a # $b\n\"c\"\\"),
        (" # nothing", ""),
    ];
    let mut file = "export STEEL_BACKUP_COMMAND=\"cp $1 away.db; env -0 >draft; mv draft variables\"\n".to_owned();
    for (number, (written, _)) in cases.iter().enumerate() {
        file.push_str(&format!("VALUE_{number}={written}\n"));
    }
    fs::write(process.root.path().join("steel.env"), file).unwrap();
    process.start();

    let variables = eventually(async || fs::read_to_string(process.root.path().join("variables")).ok()).await;
    for (number, (_, meant)) in cases.iter().enumerate() {
        assert!(variables.split('\0').any(|variable| variable == format!("VALUE_{number}={meant}")), "{meant}");
    }
    assert!(process.root.path().join("away.db").exists());
}

#[test]
fn the_domain_gets_a_line_of_its_own_in_the_settings_file() {
    let process = Process::new(&[]);
    let file = process.root.path().join("steel.env");
    fs::write(&file, "STEEL_DOMAIN=old.example.com\nSTEEL_RETENTION=7d").unwrap();
    let script = process.says(&["service", "install", "--print", "--domain", "hooks.example.com"], true);
    let steps = script.split_once("\nSETTINGS\n").unwrap().1.split_once("cat >").unwrap().0;
    let steps = steps.replace("/etc/steel/steel.env", file.to_str().unwrap());
    output_of(Command::new("sh").args(["-c", &steps]), b"");
    assert_eq!(fs::read_to_string(file).unwrap(), "STEEL_RETENTION=7d\nSTEEL_DOMAIN=hooks.example.com\n");
}

#[test]
#[ignore = "needs systemd-analyze"]
fn systemd_accepts_the_unit() {
    let process = Process::new(&[]);
    let script = process.says(&["service", "install", "--print", "--domain", "hooks.example.com"], true);
    assert!(output_of(Command::new("sh").args(["-n", "-c", &script]), b"").status.success());
    let unit = script.split_once("<<'UNIT'\n").unwrap().1.split_once("UNIT\n").unwrap().0;
    let file = process.root.path().join("steel.service");
    fs::write(&file, unit.replace("/usr/local/bin/steel", BINARY)).unwrap();
    let output = output_of(Command::new("systemd-analyze").arg("verify").arg(file), b"");
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn a_closed_pipe_is_no_failure_and_hides_none() {
    let process = Process::new(&[]);
    process.init();
    for (line, exit) in
        [("doctor", 0), ("backup copy.db", 0), ("service install --print", 0), ("doctor --min-free-disk 900TB", 1)]
    {
        let mut command = process.command(&Vec::from_iter(line.split(' ')));
        assert_eq!(exit_code_with_no_reader(&mut command), Some(exit), "{line}");
    }
}

#[test]
fn a_limit_that_a_token_cannot_have_is_refused() {
    let process = Process::new(&[]);
    process.init();
    for (flags, named) in
        [(["--kind", "write", "--types", "a.b"], "--types"), (["--kind", "publish", "--days", "3"], "--days")]
    {
        assert!(process.says(&[&["admin", "token", "--email", EMAIL][..], &flags].concat(), false).contains(named));
    }
}
