//! `steel doctor`. It changes nothing, and can run beside the server.

use std::os::unix::fs::MetadataExt;

use anyhow::ensure;
use bytesize::ByteSize;
use console::style;

use crate::cli::print;
use crate::domain::installation::keyring::Keyring;
use crate::domain::time::Timestamp;
use crate::server::acme::Stored;
use crate::server::certificate::Certificate;
use crate::server::settings::Settings;
use crate::store::files::disk::{Disk, Room};
use crate::store::files::folder::Folder;
use crate::store::files::inspect::Inspection;
use crate::store::installation;

const ENOUGH_OPEN_FILES: u64 = 8_192;

/// A warning or a failure says what to do.
enum Finding {
    Fine(String),
    Warning(String),
    Failure(String),
}
use Finding::*;

pub fn run(settings: &Settings) -> anyhow::Result<()> {
    let folder = settings.storage.folder();
    let database = Inspection::of_folder(&folder)?;
    let keyring = database.key(&folder);
    let checks: [(&str, &dyn Fn() -> anyhow::Result<Finding>); 9] = [
        ("settings", &|| readable(settings)),
        ("permissions", &|| permissions(&folder)),
        ("master key", &|| match &keyring {
            Ok(keyring) => key(&database, keyring, &folder),
            Err(error) => Ok(Failure(error.to_string())),
        }),
        ("integrity", &|| Ok(integrity(&database))),
        ("sending", &|| sending(&database)),
        ("disk", &|| Ok(disk(&Disk::new(folder.path(), settings.storage.min_free_disk.0)))),
        ("open files", &open_files),
        ("certificate", &|| certificate(settings, &database, keyring.as_ref().ok())),
        ("last backup", &|| Ok(backup(settings, &folder))),
    ];
    let mut failures = 0;
    for (name, check) in checks {
        let (word, text) = match check().unwrap_or_else(|error| Failure(format!("{error:#}"))) {
            Fine(text) => (style("ok  ").green(), text),
            Warning(text) => (style("warn").yellow(), text),
            Failure(text) => {
                failures += 1;
                (style("FAIL").red(), text)
            }
        };
        print::line(format_args!("{word}  {name:<12} {text}"))?;
    }
    ensure!(failures == 0, "checks that failed: {failures}");
    Ok(())
}

fn readable(settings: &Settings) -> anyhow::Result<Finding> {
    settings.network()?;
    settings.mailer()?;
    Ok(Fine("readable".into()))
}

fn permissions(folder: &Folder) -> anyhow::Result<Finding> {
    let owner = folder.path().metadata()?.uid();
    for path in [folder.path(), &folder.database(), folder.key_file()].into_iter().filter(|path| path.exists()) {
        let file = path.metadata()?;
        let is_open_to_all = file.mode() & 0o007 != 0;
        let is_open_to_group = file.mode() & 0o070 != 0;
        // A key that is kept elsewhere may belong to another user, who shares it through a group.
        let is_in_folder = path.starts_with(folder.path());
        if is_open_to_all || (is_open_to_group && is_in_folder) {
            return Ok(Warning(format!("others can open it. Run: chmod go= {}", path.display())));
        }
        if file.uid() != owner && is_in_folder {
            return Ok(Failure(format!("it is not the folder's owner's. Run: chown {owner} {}", path.display())));
        }
    }
    Ok(Fine("only the owner can open the data".into()))
}

fn key(database: &Inspection, keyring: &Keyring, folder: &Folder) -> anyhow::Result<Finding> {
    if installation::get(&database.db())?.saved_key == keyring.version() {
        return Ok(Fine("it fits, and an owner has a copy".into()));
    }
    let file = folder.key_file().display();
    Ok(Warning(format!("it fits. Copy {file} off this machine, and confirm that in the pages' banner")))
}

fn integrity(database: &Inspection) -> Finding {
    if let Err(error) = database.check_integrity(true) {
        return Failure(format!("{error:#}. Stop the server, and run `steel restore --replace` with the last backup"));
    }
    if let Err(error) = database.check_format() {
        return Failure(format!("{error:#}"));
    }
    Fine("the database is sound".into())
}

fn sending(database: &Inspection) -> anyhow::Result<Finding> {
    if installation::get(&database.db())?.is_held {
        return Ok(Warning("on hold since a restore. `steel admin resume` ends that".into()));
    }
    Ok(Fine(format!("{} queued", installation::workload(&database.db())?.queued)))
}

fn disk(disk: &Disk) -> Finding {
    let free = ByteSize(disk.free());
    let remedy = "Free some space, enlarge the disk, or shorten STEEL_RETENTION";
    match disk.room() {
        Room::Enough => Fine(format!("{free} free")),
        Room::Low => Warning(format!("only {free} free. {remedy}")),
        Room::Full => Failure(format!("only {free} free, so publishing is refused. {remedy}")),
    }
}

fn open_files() -> anyhow::Result<Finding> {
    let limit = rlimit::Resource::NOFILE.get_hard()?;
    if limit >= ENOUGH_OPEN_FILES {
        return Ok(Fine(format!("up to {limit}")));
    }
    Ok(Warning(format!(
        "only {limit} in this shell. Give the server {ENOUGH_OPEN_FILES} or more, as the service's LimitNOFILE does"
    )))
}

fn certificate(settings: &Settings, database: &Inspection, keyring: Option<&Keyring>) -> anyhow::Result<Finding> {
    if let Some(files) = settings.https.files() {
        return Ok(expiry(&Certificate::read(&files)?, "Renew the files"));
    }
    let Some(domain) = &settings.address.domain else {
        return Ok(Fine("none is needed without STEEL_DOMAIN".into()));
    };
    let issued = match keyring {
        Some(keyring) => Stored::load(&database.db(), keyring)?.certificate(domain),
        None => None,
    };
    let remedy = "See that the domain points here and that port 80 is open; the server's log has the error";
    match issued {
        Some(certificate) => Ok(expiry(&certificate, remedy)),
        None => Ok(Failure(format!("none has been issued. {remedy}"))),
    }
}

fn expiry(certificate: &Certificate, remedy: &str) -> Finding {
    let not_after = certificate.not_after;
    if not_after <= Timestamp::now() {
        Failure(format!("it expired at {not_after}. {remedy}"))
    } else if certificate.is_running_out() {
        Warning(format!("it expires at {not_after}. {remedy}"))
    } else {
        Fine(format!("valid until {not_after}"))
    }
}

fn backup(settings: &Settings, folder: &Folder) -> Finding {
    match folder.last_backup() {
        Some(at) if Timestamp::now().since(at) < settings.backup_interval * 2 => Fine(at.to_string()),
        Some(at) => {
            Warning(format!("as long ago as {at}. Run `steel backup FILE`, and look for errors in the server's log"))
        }
        None => Warning("none yet. Run `steel backup FILE`, and copy it off this machine".into()),
    }
}
