//! Warns before the disk is full, and says when it is and when it no longer is.

use std::time::Duration;

use bytesize::ByteSize;

use super::tell_all;
use crate::app::App;
use crate::domain::alerts::alert::AlertKind;
use crate::store::files::disk::Room;
use crate::store::{self, Tx, installation};

const PAUSE: Duration = Duration::from_millis(200);

pub async fn run(app: &App, tick: Duration) {
    let mut told = None;
    loop {
        let mut news = app.store.news();
        let mut trouble = app.store.trouble();
        app.disk.tend_ballast();
        let room = app.disk.room();
        let free = app.disk.free();
        // Hovering at a level must not make an alert each time, so good news needs a margin.
        let is_sure = match room {
            Room::Enough => free / 5 * 4 >= app.disk.warning_level(),
            Room::Low => told != Some(Room::Full) || free >= app.disk.warning_level() / 2,
            Room::Full => true,
        };
        if told != Some(room) && is_sure {
            let by_mail = app.has_mail();
            let noted = app.store.transaction(move |tx| note(tx, room, &ByteSize(free).to_string(), by_mail)).await;
            told = if noted.is_ok() { Some(room) } else { None };
        }
        tokio::time::sleep(PAUSE).await;
        let longest_wait = if room == Room::Full { PAUSE } else { tick };
        tokio::select! {
            _ = news.changed() => {}
            _ = trouble.changed() => {}
            () = tokio::time::sleep(longest_wait) => {}
        }
    }
}

/// Records how much room there is, and tells everyone if that is news.
fn note(tx: &mut Tx, room: Room, free: &str, by_mail: bool) -> store::Result<()> {
    let (kind, is_news) = match room {
        Room::Enough => {
            let was_low = installation::end_trouble(tx, AlertKind::DiskLow)?;
            let was_full = installation::end_trouble(tx, AlertKind::DiskFull)?;
            (AlertKind::DiskFree, was_low || was_full)
        }
        Room::Low => {
            installation::end_trouble(tx, AlertKind::DiskFull)?;
            (AlertKind::DiskLow, installation::add_trouble(tx, AlertKind::DiskLow, free)?)
        }
        Room::Full => {
            installation::add_trouble(tx, AlertKind::DiskLow, free)?;
            (AlertKind::DiskFull, installation::add_trouble(tx, AlertKind::DiskFull, free)?)
        }
    };
    if is_news {
        tracing::warn!("{}: {free} is free", kind.name());
        tell_all(tx, kind, free, by_mail)?;
    }
    Ok(())
}
