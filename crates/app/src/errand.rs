//! Slow work on a thread of its own, whose answer wakes the interface.

use std::sync::mpsc::{self, Receiver, TryRecvError};

use eframe::egui::Context;

use crate::requests::wake;

/// One at a time: starting another drops the answer of the last.
pub struct Errand<T>(Option<Receiver<T>>);

impl<T> Default for Errand<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Send + 'static> Errand<T> {
    pub fn start(&mut self, context: &Context, work: impl FnOnce() -> T + Send + 'static) {
        let (context, (outbox, inbox)) = (context.clone(), mpsc::channel());
        self.0 = Some(inbox);
        std::thread::spawn(move || outbox.send(work()).map(|()| wake(&context)).is_ok());
    }

    pub fn is_running(&self) -> bool {
        self.0.is_some()
    }

    pub fn take_answer(&mut self) -> Option<T> {
        let answer = self.0.as_ref()?.try_recv();
        self.0.take_if(|_| !matches!(answer, Err(TryRecvError::Empty)));
        answer.ok()
    }
}
