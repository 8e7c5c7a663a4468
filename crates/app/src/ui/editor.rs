//! The large preview, with the crop's frame and the masks on it.

use eframe::egui::emath::RectTransform;
use eframe::egui::{
    Align, Button, Frame, Label, Layout, Margin, Panel, PointerButton, RichText, Role, Sense,
    StrokeKind, Ui, WidgetInfo,
};
use panecam::{Crop, Reason, Stance};

use super::crop_frame::REACH;
use super::theme::{ACCENT, Palette};
use super::{ADD_MASK, CHOOSE, Page, RESET_CROP, UNDO, title, widgets};
use crate::app::App;
use crate::crop;

impl App {
    pub(super) fn editor(&mut self, ui: &mut Ui) {
        let is_opening = self.camera.opening(self.stats.view).is_some();
        ui.horizontal(|ui| {
            if widgets::with_shortcut(ui.button(self.words.get("change-source")), CHOOSE).clicked()
            {
                self.show_chooser(Page::Choosing);
            }
            let choice = self.slot().choice.as_ref().filter(|_| !is_opening);
            let name = choice.map_or(self.words.get("choose-waiting"), |it| self.name_of(it));
            let name = match self.stats.stance {
                Stance::SlideShow => self.words.with("source-show", &[("name", &name)]),
                Stance::Offered => self.words.with("source-offered", &[("name", &name)]),
                Stance::FullScreen => self.words.with("source-full-screen", &[("name", &name)]),
                _ => name,
            };
            title::label(ui, &name, 15.0);
        });
        let Some(size) = self.stats.source_size else { return self.source_gone(ui) };
        let tools = Frame::new().inner_margin(Margin { top: 4, ..Margin::ZERO });
        Panel::bottom("tools").frame(tools).show_separator_line(false).show(ui, |ui| {
            ui.add_enabled_ui(self.can_edit(), |ui| {
                self.mask_tools(ui);
                self.crop_tools(ui);
            });
            self.tool_hint(ui);
        });

        let room = ui.available_rect_before_wrap().shrink(REACH);
        if !room.is_positive() {
            return;
        }
        let shown = widgets::fitted(ui, crop::extent(size), room);
        let palette = Palette::of(ui);
        ui.painter().rect(shown, 0, palette.control, (1.0, palette.line), StrokeKind::Outside);
        let picture = self.source_preview.picture(ui.ctx(), room.size());
        let picture = picture.filter(|it| it.is_of(self.stats.view, self.stats.stance));
        let is_current = picture.is_some_and(|picture| picture.full_size == size);
        if let Some(picture) = picture {
            widgets::picture(ui, &picture.texture, shown, 0);
        }
        let name = || self.words.with("preview-label", &[("size", &widgets::dimensions(size))]);
        ui.interact(shown, ui.scope_id().with("preview"), Sense::hover())
            .widget_info(|| WidgetInfo::labeled(Role::Image, true, name()));
        let to_screen = RectTransform::from_to(crop::area(Crop::default(), size), shown);
        self.viewport_frame(ui, &to_screen);
        if self.can_edit() {
            self.crop_frame(ui, &to_screen, size);
            self.mask_frames(ui, &to_screen, size);
        }
        // A guest goes out as it is drawn here: whole, and with no masks.
        self.interface.shows_masks_in_place = is_current
            && (self.can_edit() || self.stats.stance.is_guest())
            && !is_opening
            && !self.interface.shows_checkup
            && !self.interface.shows_tile
            && self.interface.face_dialog.is_none();
    }

    fn mask_tools(&mut self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| {
            let is_drawing = self.interface.masks.is_drawing;
            let label = self.words.get("mask-add");
            let add = if is_drawing { widgets::filled(label, ACCENT) } else { Button::new(label) };
            let add = widgets::with_shortcut(ui.add_enabled(self.can_add_mask(), add), ADD_MASK);
            match add.clicked_by(PointerButton::Primary) {
                true if is_drawing => self.interface.masks.is_drawing = false,
                true => self.start_drawing_mask(),
                // By the keyboard or a screen reader, which cannot drag.
                false if add.clicked() => self.add_mask(ui),
                false => {}
            }
            let has_selection = self.interface.masks.selected.is_some();
            let remove = ui.add_enabled(has_selection, Button::new(self.words.get("mask-remove")));
            if remove.on_hover_text("Delete").clicked() {
                self.remove_mask();
            }
            let undo = Button::new(self.words.get("undo"));
            let undo = ui.add_enabled(self.slot().edits.can_undo(), undo);
            if widgets::with_shortcut(undo, UNDO).clicked() {
                self.undo();
            }
        });
    }

    fn crop_tools(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            let label = self.words.get("crop-lock");
            widgets::captioned_switch(ui, label, &mut self.store.preferences.lock_aspect);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let is_cropped = self.crop() != self.in_shape(Crop::default());
                let reset = ui.add_enabled(is_cropped, Button::new(self.words.get("crop-reset")));
                if widgets::with_shortcut(reset, RESET_CROP).clicked() {
                    self.set_crop(Crop::default());
                }
            });
        });
    }

    /// Always one line, since the preview must not change its size under a drag.
    fn tool_hint(&self, ui: &mut Ui) {
        let id = match self.stats.stance {
            stance if stance.is_guest() => "guest-hint",
            _ if self.interface.masks.is_drawing => "mask-draw-hint",
            _ if self.mask_has_keyboard(ui) => "mask-hint",
            Stance::FullScreen => "fullscreen-crop-hint",
            _ => "crop-hint",
        };
        ui.add(Label::new(RichText::new(self.words.get(id)).small().weak()).truncate());
    }

    fn source_gone(&mut self, ui: &mut Ui) {
        if self.stats.source_hold == Some(Reason::SlideShowUnclear) {
            return widgets::message(ui, self.words.get("no-preview"), String::new());
        }
        let [what, hint] = match self.slot().wish.wait {
            true => ["source-awaited", "source-awaited-hint"],
            false => ["source-gone", "source-gone-hint"],
        };
        widgets::message(ui, self.words.get(what), self.words.get(hint));
        ui.vertical_centered(|ui| {
            if ui.add(widgets::filled(self.words.get("choose-another"), ACCENT)).clicked() {
                self.show_chooser(Page::Choosing);
            }
        });
    }
}
