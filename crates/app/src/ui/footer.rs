//! The foot of the window: who gets what size or what to do next, and the app's other shapes.

use eframe::egui::{Button, Label, RichText, Role, Sides, Ui, WidgetInfo};

use super::{title, widgets};
use crate::app::App;

impl App {
    pub(super) fn footer(&mut self, ui: &mut Ui) {
        ui.spacing_mut().interact_size.y = 24.0;
        let text = |ui: &mut Ui| {
            ui.add(Label::new(RichText::new(self.audience()).small().weak()).truncate());
        };
        let buttons = |ui: &mut Ui| {
            let shrinks = ui.button(self.words.get("small-view")).clicked();
            let (label, is_open) =
                (self.words.get("shared-open"), self.interface.has_shared_window());
            let shared = ui.add(Button::new(&label).selected(is_open));
            shared.widget_info(|| WidgetInfo::selected(Role::Button, true, is_open, &label));
            (shrinks, shared.on_hover_text(self.words.get("shared-open-hint")).clicked())
        };
        let (shrinks, shares) = Sides::new().shrink_left().truncate().show(ui, text, buttons).1;
        if shares {
            self.toggle_shared_window(ui.ctx());
        }
        self.set_compact(ui.ctx(), shrinks);
    }

    fn audience(&self) -> String {
        let (stats, words) = (&self.stats, &self.words);
        let sent = |reader: &panecam::Reader| {
            let size = widgets::dimensions(reader.size);
            match reader.app.as_deref().map(title::plain) {
                Some(app) => words.with("size-sent-to", &[("size", &size), ("app", &app)]),
                None => words.with("size-sent", &[("size", &size)]),
            }
        };
        let mut parts: Vec<_> = stats.readers.iter().map(sent).collect();
        parts.sort();
        parts.dedup();
        if self.camera.name() != self.store.profile.settings.name {
            parts.insert(0, words.with("name-pending", &[("name", &self.camera.name())]));
        }
        if self.interface.has_shared_window() {
            parts.push(words.with("shared-hint", &[("name", &words.get("shared-title"))]));
        } else if stats.output_size.is_some() && stats.is_being_read != Some(true) {
            parts.push(words.with("reader-hint", &[("name", &self.store.profile.settings.name)]));
        }
        parts.join("  ·  ")
    }
}
