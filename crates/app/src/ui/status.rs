//! What viewers see, whether there are any, and the buttons that decide it.

use eframe::egui::{
    Align2, Button, Color32, FontId, Frame, Label, Margin, RichText, Role, Sense, Sides, Stroke,
    StrokeKind, Ui, WidgetInfo, vec2,
};
use panecam::{Mode, Reason, Showing, Stance};

use super::theme::{ACCENT, HELD, IDLE, LIVE, Palette, RADIUS, READ};
use super::{COVER, FREEZE, START, widgets};
use crate::app::App;
use crate::hotkey::Action;
use crate::{camera, crop};

/// Of all but the picture.
pub const CONTROLS_HEIGHT: f32 = 164.0;

impl App {
    /// The id of a word for what the camera sends, and its colour.
    pub fn state(&self) -> (&'static str, Color32) {
        match self.stats.showing {
            Showing::Live if self.stats.stance == Stance::SlideShow => ("state-show", LIVE),
            Showing::Live if self.stats.stance == Stance::Offered => ("state-offered", LIVE),
            Showing::Live => ("state-live", LIVE),
            Showing::Frozen => ("state-frozen", HELD),
            Showing::Placeholder(Reason::Stopped) => ("state-stopped", IDLE),
            Showing::Placeholder(Reason::ScreenLocked) => ("state-locked", HELD),
            Showing::Placeholder(Reason::MasksMayHaveMoved) => ("state-masks-moved", HELD),
            Showing::Placeholder(Reason::SlideShowUnclear) => ("state-covered", HELD),
            Showing::Placeholder(Reason::NoSignal) => ("state-no-signal", HELD),
            Showing::Placeholder(reason) if reason.is_hold() => ("state-no-signal", HELD),
            Showing::Held(_) => ("state-held", HELD),
            _ => ("state-covered", HELD),
        }
    }

    pub(super) fn status(&mut self, ui: &mut Ui, preview_height: f32) {
        let (state, color) = self.state();
        ui.spacing_mut().item_spacing.y = 6.0;
        ui.scope(|ui| {
            ui.spacing_mut().interact_size.y = 20.0;
            let caption = Label::new(RichText::new(self.words.get("viewers-see")).weak());
            let pill =
                Frame::new().fill(color).corner_radius(10).inner_margin(Margin::symmetric(9, 0));
            let word = RichText::new(self.words.get(state)).size(12.0).color(Color32::WHITE);
            Sides::new().shrink_left().truncate().show(
                ui,
                |ui| ui.add(caption),
                |ui| pill.show(ui, |ui| ui.label(word)),
            );
        });
        self.viewers_picture(ui, preview_height, color);
        self.reader_sign(ui);
        self.buttons(ui);
    }

    fn viewers_picture(&mut self, ui: &mut Ui, max_height: f32, color: Color32) {
        let width = ui.available_width();
        let (room, response) = ui.allocate_exact_size(
            vec2(width, max_height.min(width * 9.0 / 16.0).round()),
            Sense::hover(),
        );
        response
            .widget_info(|| WidgetInfo::labeled(Role::Image, true, self.words.get("viewers-see")));
        let wanted = camera::wanted_size(&self.store.profile.settings);
        let shape = crop::extent(self.stats.output_size.unwrap_or(wanted));
        let area = widgets::fitted(ui, shape, room);
        if self.veil.hides_pictures() {
            let text = self.words.get("no-preview");
            let font = FontId::proportional(12.0);
            let ink = Palette::of(ui).faint;
            ui.painter().text(area.center(), Align2::CENTER_CENTER, text, font, ink);
        } else if !self.interface.shows_tile
            && let Some(picture) = self.output_preview.picture(ui.ctx(), area.size())
        {
            widgets::picture(ui, &picture.texture, area, 4);
        }
        let stroke = if self.is_started() {
            Stroke::new(2.0, color)
        } else {
            Stroke::new(1.0, Palette::of(ui).line)
        };
        ui.painter().rect_stroke(area, 4, stroke, StrokeKind::Outside);
    }

    fn reader_sign(&self, ui: &mut Ui) {
        let (stats, palette) = (&self.stats, Palette::of(ui));
        let apps: Vec<_> = stats.readers.iter().map(|reader| reader.app.as_deref()).collect();
        let text = match (stats.is_being_read, &apps[..]) {
            (Some(true), [Some(app)]) => {
                self.words.with("reader-named", &[("apps", &super::title::plain(app))])
            }
            (Some(true), _) => self.words.get("reader-yes"),
            (Some(false), _) => self.words.get("reader-no"),
            (None, _) if stats.output_size.is_none() => self.words.get("reader-no-camera"),
            (None, _) => self.words.get("reader-unknown"),
        };
        let is_read = stats.is_being_read == Some(true);
        let (fill, ink) =
            if is_read { (READ, Color32::WHITE) } else { (palette.canvas, palette.faint) };
        Frame::new().fill(fill).corner_radius(RADIUS).inner_margin(Margin::symmetric(8, 0)).show(
            ui,
            |ui| {
                ui.set_width(ui.available_width());
                ui.horizontal(|ui| {
                    let lamp = ui.allocate_space(vec2(10.0, 10.0)).1.center();
                    let light = if is_read { ink } else { Color32::TRANSPARENT };
                    ui.painter().circle(lamp, 4.0, light, Stroke::new(1.5, ink));
                    ui.add(Label::new(RichText::new(text).size(12.0).color(ink)).truncate());
                });
            },
        );
    }

    fn buttons(&mut self, ui: &mut Ui) {
        let width = ui.available_width();
        let (label, fill) = if self.is_started() { ("stop", LIVE) } else { ("start", ACCENT) };
        let button = widgets::filled(self.words.get(label), fill).corner_radius(RADIUS);
        let response = ui
            .add_enabled_ui(self.is_started() || self.slot().choice.is_some(), |ui| {
                ui.add_sized([width, 38.0], button)
            })
            .inner;
        if widgets::with_shortcut(response, START).clicked() {
            self.start_or_stop();
        }
        ui.horizontal(|ui| {
            if !self.is_started() {
                ui.disable();
            }
            let size = [(width - ui.spacing().item_spacing.x) / 2.0, 30.0];
            for (label, mode, shortcut) in
                [("freeze", Mode::Frozen, FREEZE), ("cover", Mode::Covered, COVER)]
            {
                let (label, is_on) =
                    (self.words.get(label), self.is_started() && self.stats.mode == mode);
                let button =
                    if is_on { widgets::filled(label.clone(), HELD) } else { Button::new(&label) };
                let response = ui.add_sized(size, button.corner_radius(RADIUS));
                response.widget_info(|| {
                    WidgetInfo::selected(Role::Button, self.is_started(), is_on, &label)
                });
                if widgets::with_shortcut(response, shortcut).clicked() {
                    self.toggle(mode);
                }
            }
        });
        self.keys_under_buttons(ui);
    }

    /// The global ones, or where there are none the window's own.
    fn keys_under_buttons(&self, ui: &mut Ui) {
        ui.add_space(-3.0);
        ui.columns(2, |columns| {
            let keys = [(Action::Freeze, FREEZE), (Action::Cover, COVER)];
            for (ui, (action, own)) in columns.iter_mut().zip(keys) {
                let keys = self.keys_for(action).unwrap_or_else(|| ui.ctx().format_shortcut(&own));
                ui.vertical_centered(|ui| {
                    ui.add(Label::new(RichText::new(keys).small().weak()).truncate())
                });
            }
        });
    }
}
