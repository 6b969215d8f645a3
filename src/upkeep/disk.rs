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
        let (mut news, mut trouble) = (app.store.news(), app.store.trouble());
        app.disk.tend_ballast();
        let (room, free, by_mail) = (app.disk.room(), app.disk.free(), app.has_mail());
        // Hovering at a level must not make an alert each time, so good news needs a margin.
        let is_sure = match room {
            Room::Enough => free / 5 * 4 >= app.disk.warning_level(),
            Room::Low => told != Some(Room::Full) || free >= app.disk.warning_level() / 2,
            Room::Full => true,
        };
        if told != Some(room) && is_sure {
            told = app
                .store
                .transaction(move |tx| note(tx, room, &ByteSize(free).to_string(), by_mail))
                .await
                .ok()
                .map(|()| room);
        }
        tokio::time::sleep(PAUSE).await;
        tokio::select! {
            _ = news.changed() => {}
            _ = trouble.changed() => {}
            () = tokio::time::sleep(if room == Room::Full { PAUSE } else { tick }) => {}
        }
    }
}

fn note(tx: &mut Tx, room: Room, free: &str, by_mail: bool) -> store::Result<()> {
    let news = match room {
        Room::Enough => (installation::end_trouble(tx, AlertKind::DiskLow)?
            | installation::end_trouble(tx, AlertKind::DiskFull)?)
        .then_some(AlertKind::DiskFree),
        Room::Low => {
            installation::end_trouble(tx, AlertKind::DiskFull)?;
            installation::add_trouble(tx, AlertKind::DiskLow, free)?.then_some(AlertKind::DiskLow)
        }
        Room::Full => {
            installation::add_trouble(tx, AlertKind::DiskLow, free)?;
            installation::add_trouble(tx, AlertKind::DiskFull, free)?.then_some(AlertKind::DiskFull)
        }
    };
    news.map_or(Ok(()), |kind| {
        tracing::warn!("{}: {free} is free", kind.name());
        tell_all(tx, kind, free, by_mail)
    })
}
