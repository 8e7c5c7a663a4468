//! A StatusNotifierItem. It has a thread of its own, since every change waits for the session bus.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use eframe::egui::Context;

use super::{Look, draw};
use crate::requests::wake;

const BUS: &str = "org.freedesktop.DBus";
/// A desktop that has no tray, as GNOME without an extension, lacks this name.
const WATCHER: &str = "org.kde.StatusNotifierWatcher";
const WATCHER_INTERVAL: Duration = Duration::from_secs(2);

pub struct Tray {
    looks: Sender<Option<Look>>,
    is_shown: Arc<AtomicBool>,
}

impl Tray {
    pub fn new(context: &Context) -> Self {
        let ((looks, inbox), is_shown) = (mpsc::channel(), Arc::new(AtomicBool::new(false)));
        let (context, flag) = (context.clone(), Arc::clone(&is_shown));
        std::thread::spawn(move || {
            serve(&inbox, |is_shown| {
                if flag.swap(is_shown, Ordering::Relaxed) != is_shown {
                    wake(&context);
                }
            })
        });
        Self { looks, is_shown }
    }

    pub fn set(&mut self, look: Option<Look>) {
        let _ = self.looks.send(look);
    }

    pub fn is_shown(&self) -> bool {
        self.is_shown.load(Ordering::Relaxed)
    }
}

fn serve(looks: &Receiver<Option<Look>>, tell: impl Fn(bool)) {
    let (mut icon, mut bus) = (None, None);
    loop {
        match looks.recv_timeout(if icon.is_some() { WATCHER_INTERVAL } else { Duration::MAX }) {
            Ok(look) => draw(&mut icon, look.as_ref()),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        tell(icon.is_some() && zbus::block_on(has_watcher(&mut bus)).unwrap_or(false));
    }
}

async fn has_watcher(bus: &mut Option<zbus::Connection>) -> zbus::Result<bool> {
    let bus = match bus {
        Some(bus) => bus,
        None => bus.insert(zbus::Connection::session().await?),
    };
    bus.call_method(Some(BUS), "/", Some(BUS), "NameHasOwner", &WATCHER).await?.body().deserialize()
}
