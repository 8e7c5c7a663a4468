//! The tabs that the settings are under, each short enough to need no scrolling.

use eframe::egui::{
    Align2, CursorIcon, Role, Sense, Stroke, StrokeKind, TextStyle, Ui, WidgetInfo, vec2,
};

use super::theme::{ACCENT, Palette};
use crate::app::App;

type Draw = fn(&mut App, &mut Ui);

/// Each has the id of its name.
const TABS: [(&str, Draw); 5] = [
    ("tab-view", App::view_settings),
    ("tab-face", App::face_settings),
    ("tab-picture", App::picture_settings),
    ("tab-camera", App::camera_settings),
    ("tab-app", App::app_settings),
];

impl App {
    /// Returns the one that was clicked.
    pub(super) fn tabs(&self, ui: &mut Ui) -> Option<usize> {
        let (palette, font) = (Palette::of(ui), TextStyle::Body.resolve(ui.style()));
        let names = TABS.map(|(id, _)| self.words.get(id));
        let width = |name: &String| {
            ui.painter().layout_no_wrap(name.clone(), font.clone(), palette.text).size().x
        };
        let widths = names.each_ref().map(width);
        let spare = (ui.available_width() - widths.iter().sum::<f32>()) / TABS.len() as f32;
        let mut clicked = None;
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            for (index, (name, width)) in names.iter().zip(widths).enumerate() {
                let size = vec2((width + spare).floor(), 28.0);
                let (area, tab) = ui.allocate_exact_size(size, Sense::click());
                let is_open = index == self.interface.tab;
                tab.widget_info(|| WidgetInfo::selected(Role::Tab, true, is_open, name));
                let ink = if is_open || tab.hovered() { palette.text } else { palette.faint };
                let painter = ui.painter();
                painter.text(area.center(), Align2::CENTER_CENTER, name, font.clone(), ink);
                let line = if is_open { (2.0, ACCENT) } else { (1.0, palette.line) };
                painter.hline(area.x_range(), area.bottom(), line);
                if tab.has_focus() {
                    painter.rect_stroke(
                        area,
                        4,
                        Stroke::new(2.0, palette.focus),
                        StrokeKind::Inside,
                    );
                }
                if tab.on_hover_cursor(CursorIcon::PointingHand).clicked() {
                    clicked = Some(index);
                }
            }
        });
        clicked
    }

    pub(super) fn settings(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.y = 4.0;
        let (id, draw) = TABS[self.interface.tab];
        ui.push_id(id, |ui| draw(self, ui));
    }
}
