//! What the tray, the keys, signals and other launches ask of the app, from threads of their own.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Weak};

use eframe::egui::{Context, ViewportId};
use panecam::{Command, Mode, Session};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Request {
    Show,
    Cover,
    Uncover,
    Freeze,
    Thaw,
    Stop,
    /// It asks first, if viewers would lose the picture.
    Quit,
    End,
}

#[derive(Clone)]
pub struct Requests {
    outbox: Sender<Request>,
    context: Context,
    session: Weak<Session>,
}

impl Requests {
    pub fn open(context: &Context, session: &Arc<Session>) -> (Self, Receiver<Request>) {
        let (outbox, inbox) = mpsc::channel();
        (Self { outbox, context: context.clone(), session: Arc::downgrade(session) }, inbox)
    }

    /// Covering and freezing are done here, since the window's thread may be stuck on the desktop.
    pub fn send(&self, request: Request) {
        let Some(session) = self.session.upgrade() else { return };
        match request {
            Request::Cover => session.obey(Command::SetMode(Mode::Covered)),
            Request::Freeze if session.stats().mode == Mode::Live => {
                session.obey(Command::SetMode(Mode::Frozen));
            }
            _ => drop(self.outbox.send(request)),
        }
        wake(&self.context);
    }
}

/// For other threads, whose `request_repaint` would go to whichever window is being drawn.
pub fn wake(context: &Context) {
    context.request_repaint_of(ViewportId::ROOT);
}
