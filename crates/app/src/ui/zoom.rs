//! The zoom's settings, its frame on the large preview, and the picture as small as a call shows it.

use eframe::egui::emath::RectTransform;
use eframe::egui::{
    Color32, Frame, Id, Modal, Rect, Role, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, pos2,
    vec2,
};
use panecam::{Fit, Viewport, Zoom};

use super::widgets::{self, choice, hint, switch_row};
use crate::app::App;
use crate::hotkey::Action;
use crate::{camera, crop};

const FACTORS: [u16; 4] = [150, 200, 300, 400];
/// In pixels. Call apps shrink a camera to this in a gallery.
const TILE: Vec2 = vec2(640.0, 360.0);
/// Text of 14 pixels can still be read at half its size.
const MAX_SHRINKING: f32 = 2.0;

impl App {
    pub(super) fn zoom_name(&self, times: f64) -> String {
        if times > 1.0 { format!("{times}×") } else { self.words.get("zoom-whole") }
    }

    pub(super) fn zoom_settings(&mut self, ui: &mut Ui) {
        let name = |zoom| match zoom {
            Zoom::Percent(percent) => self.zoom_name(f64::from(percent) / 100.0),
            _ => self.words.get(&format!("zoom-{zoom}")),
        };
        let options = [Zoom::Off, Zoom::Auto].into_iter().chain(FACTORS.map(Zoom::Percent));
        let mut zoom = self.slot().wish.zoom;
        let (options, other) = (options.map(|it| (it, name(it))), name(zoom));
        ui.push_id(self.slot().id, |ui| {
            choice(ui, self.words.get("zoom"), &mut zoom, options, other)
        });
        self.slot_mut().wish.zoom = zoom;
        if zoom != Zoom::Off {
            switch_row(ui, self.words.get("zoom-cuts"), &mut self.store.profile.settings.zoom_cuts);
            if let Some(keys) = self.keys_for(Action::Zoom) {
                hint(ui, self.words.with("zoom-keys", &[("keys", &keys)]));
            }
        }
        if zoom != Zoom::Auto && self.shrinking(ui).is_some_and(|it| it > MAX_SHRINKING) {
            widgets::warning(ui, self.words.get("zoom-too-small"));
        }
        self.interface.shows_tile |= widgets::wide_button(ui, self.words.get("tile"));
    }

    /// How many times smaller than on this screen a call's tile shows the source's text.
    fn shrinking(&self, ui: &Ui) -> Option<f32> {
        let ratios = self.crop_area()?.size() / TILE;
        let is_trimmed = self.store.profile.settings.fit == Fit::Cover;
        let ratio = if is_trimmed { ratios.min_elem() } else { ratios.max_elem() };
        Some(ratio / self.stats.magnification.max(1.0) as f32 / ui.pixels_per_point())
    }

    pub(super) fn viewport_frame(&self, ui: &Ui, to_screen: &RectTransform) {
        let Some(Viewport { x, y, width, height }) = self.stats.viewport else { return };
        let area = Rect::from_min_size(pos2(x as f32, y as f32), vec2(width as f32, height as f32));
        let shown = to_screen.transform_rect(area);
        for (width, color) in [(4.0, Color32::BLACK), (2.0, Color32::YELLOW)] {
            ui.painter().rect_stroke(shown, 2, Stroke::new(width, color), StrokeKind::Middle);
        }
        let name = || self.name_of_frame("viewport-label", 0, area);
        ui.interact(shown, ui.scope_id().with("viewport"), Sense::hover())
            .widget_info(|| WidgetInfo::labeled(Role::Image, true, name()));
    }

    /// One of the picture's pixels on each of the screen's.
    pub(super) fn tile_dialog(&mut self, ui: &Ui) {
        let frame = Frame::popup(ui.style()).inner_margin(12).corner_radius(12);
        let dialog = Modal::new(Id::unique("tile")).frame(frame).show(ui.ctx(), |ui| {
            let size = TILE / ui.pixels_per_point();
            ui.set_width(size.x);
            let (room, response) = ui.allocate_exact_size(size, Sense::hover());
            response.widget_info(|| {
                WidgetInfo::labeled(Role::Image, true, self.words.get("tile-label"))
            });
            let wanted = camera::wanted_size(&self.store.profile.settings);
            let area =
                widgets::fitted(ui, crop::extent(self.stats.output_size.unwrap_or(wanted)), room);
            if !self.veil.hides_pictures()
                && let Some(picture) = self.output_preview.picture(ui.ctx(), size)
            {
                widgets::picture(ui, &picture.texture, area, 0);
            }
            hint(ui, self.words.get("tile-hint"));
            if ui.button(self.words.get("close")).clicked() {
                ui.close();
            }
        });
        self.interface.shows_tile = !dialog.should_close();
    }
}
