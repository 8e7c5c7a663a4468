//! The notification area. The icon lives on the window's thread, whose loop brings its messages.

use eframe::egui::Context;

use super::{Icon, Look, draw};

pub struct Tray(Option<Icon>);

impl Tray {
    pub fn new(_: &Context) -> Self {
        Self(None)
    }

    pub fn set(&mut self, look: Option<Look>) {
        draw(&mut self.0, look.as_ref());
    }

    pub fn is_shown(&self) -> bool {
        self.0.is_some()
    }
}
