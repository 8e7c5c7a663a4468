//! The question before the app closes on its viewers.

use eframe::egui::{Label, Ui};

use super::theme::LIVE;
use super::widgets;
use crate::app::App;

impl App {
    pub(super) fn quit_dialog(&mut self, ui: &Ui) {
        if self.presence.question.is_none() {
            return;
        }
        let is_open = widgets::dialog(ui, "quit", 420.0, self.words.get("quit-title"), |ui| {
            ui.add(Label::new(self.words.get("quit-hint")).wrap());
            ui.horizontal_wrapped(|ui| {
                widgets::closing_button(ui, self.words.get("quit-stay"));
                if self.presence.tray.is_shown() && ui.button(self.words.get("quit-stow")).clicked()
                {
                    self.stow(ui.ctx());
                }
                if ui.add(widgets::filled(self.words.get("quit"), LIVE)).clicked() {
                    self.end();
                }
            });
        });
        self.presence.question.take_if(|_| !is_open);
    }
}
