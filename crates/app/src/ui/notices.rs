//! Banners for what needs the user's attention.

use eframe::egui::accesskit::Live;
use eframe::egui::{Color32, Frame, Label, Margin, ScrollArea, Sides, Stroke, Ui};
use panecam::{Crop, ErrorKind, Mode, Reason, Stance, Status};

use super::theme::{HELD, LIVE, Palette, RADIUS};
use super::widgets;
use crate::app::App;
use crate::slot::Slot;
use crate::trouble::Trouble;

/// Below this width, buttons beside the text would squeeze it.
const NARROW: f32 = 520.0;
/// What banners leave to the editor, since some ask the user to check its preview.
const EDITOR_HEIGHT: f32 = 260.0;

impl App {
    /// Only the most pressing, so that the picture keeps its room. A failed command is always told.
    pub(super) fn notices(&mut self, ui: &mut Ui) {
        ScrollArea::vertical().max_height(ui.available_height() - EDITOR_HEIGHT).show(ui, |ui| {
            // First, since it answers what the user has just done, and a second may be out of sight.
            let has_failed = self.failure_notice(ui);
            let has_told = self.overdue_notice(ui) || self.picture_notice(ui);
            // An offer soon passes, so it waits for no other.
            let has_told = self.offer_notice(ui) || has_told;
            if !has_told && !has_failed {
                self.other_notice(ui);
            }
        });
    }

    fn failure_notice(&mut self, ui: &mut Ui) -> bool {
        let Some(trouble) = &self.trouble else { return false };
        if self.banner(ui, LIVE, trouble, &["dismiss"]).is_some() {
            self.trouble = None;
        }
        true
    }

    /// Why viewers get less than the editor shows, and the way on. False if there is nothing to say.
    fn picture_notice(&mut self, ui: &mut Ui) -> bool {
        let (stance, can_edit) = (self.stats.stance, self.can_edit());
        if self.interface.drag.is_none() {
            let Slot { wish, edits, .. } = self.slot();
            self.interface.offers_uncovering = edits.withholds_margins(wish, stance)
                || !edits.left_behind(&wish.masks, self.stats.source_size).is_empty();
        }
        let has_looked = self.interface.shows_masks_in_place;
        let is_cropped_away =
            can_edit && self.stats.source_size.is_some() && self.crop_area().is_none();
        let (what, hint, buttons): (_, _, &[_]) = match self.stats.showing.reason() {
            _ if is_cropped_away => {
                ("notice-cropped-away", "notice-cropped-away-hint", &["crop-reset"])
            }
            Some(Reason::MasksMayHaveMoved) => {
                let (what, hint) = match stance {
                    Stance::SlideShow => ("notice-masked-show", "notice-unmasked-hint"),
                    Stance::Offered => ("notice-masked-offer", "notice-unmasked-hint"),
                    _ => ("notice-masks-moved", "notice-masks-moved-hint"),
                };
                (what, hint, if has_looked { &["resume"] } else { &[] })
            }
            _ if self.stats.source_hold == Some(Reason::SlideShowUnclear) => {
                ("notice-show-unclear", "notice-show-unclear-hint", &[])
            }
            _ if self.is_preparing && has_looked && self.stats.mode == Mode::Frozen => {
                ("notice-preparing", "notice-preparing-hint", &["show-viewers"])
            }
            _ if self.slot().is_unconfirmed && has_looked => {
                ("notice-unconfirmed", "notice-unconfirmed-hint", &["confirm-share"])
            }
            _ if self.interface.offers_uncovering && has_looked && can_edit => {
                ("notice-place-left", "notice-place-left-hint", &["uncover"])
            }
            _ => return false,
        };
        match self.banner(ui, HELD, &Trouble::new(what, self.words.get(hint)), buttons) {
            Some("resume" | "show-viewers") => self.resume(),
            Some("confirm-share") => self.slot_mut().is_unconfirmed = false,
            Some("uncover") => self.uncover_former_places(),
            Some(_) => self.set_crop(Crop::default()),
            None => {}
        }
        true
    }

    fn other_notice(&mut self, ui: &mut Ui) {
        let is_taken = self.camera_failure.as_ref().is_some_and(|it| it.kind() == ErrorKind::Busy);
        if let Some(reason) = self.stats.source_hold.filter(|&it| it != Reason::SlideShowUnclear) {
            let (what, hint) = match reason {
                Reason::Minimized => ("notice-minimized", "notice-minimized-hint"),
                Reason::OnOtherDesktop => ("notice-other-desktop", "notice-other-desktop-hint"),
                Reason::DesktopSilent => ("notice-desktop-silent", "notice-desktop-silent-hint"),
                _ => ("notice-not-drawn", "notice-not-drawn-hint"),
            };
            self.banner(ui, HELD, &Trouble::new(what, self.words.get(hint)), &[]);
        } else if let Some(error) = &self.stats.face.trouble {
            self.banner(ui, HELD, &Trouble::of_error("notice-face", error), &[]);
        } else if let Some(mistake) = &self.store.mistake {
            if self.banner(ui, LIVE, &Trouble::new("notice-profile", mistake), &["retry"]).is_some()
            {
                self.reload_profile(ui.ctx());
            }
        } else if let Some(trouble) = self.camera_trouble(is_taken) {
            let buttons: &[_] = if is_taken { &["retry"] } else { &["set-up", "retry"] };
            match self.banner(ui, LIVE, &trouble, buttons) {
                Some("retry") => self.try_camera_again(ui.ctx()),
                Some(_) => self.interface.shows_checkup = true,
                None => {}
            }
        } else if !(self.guess_notice(ui) || self.fullscreen_notice(ui) || self.popup_notice(ui))
            && self.store.preferences.suggest_setup
            && self.checkup.fault(Status::Warning, "camera.v4l2").is_some()
        {
            let trouble = Trouble::new("notice-few-apps", "");
            match self.banner(ui, HELD, &trouble, &["set-up", "dismiss"]) {
                Some("dismiss") => self.store.preferences.suggest_setup = false,
                Some(_) => self.interface.shows_checkup = true,
                None => {}
            }
        }
    }

    fn camera_trouble(&self, is_taken: bool) -> Option<Trouble> {
        const WHAT: &str = "notice-no-camera";
        // The doctor does not count a camera that another program is feeding as a fault.
        let finding = self.checkup.fault(Status::Problem, "camera.").filter(|_| !is_taken);
        // Its commands are for the set-up dialog.
        (finding.map(|finding| Trouble::of_finding(finding).without_detail().leading_to(WHAT)))
            .or_else(|| Some(Trouble::of_error(WHAT, self.camera_failure.as_ref()?)))
    }

    /// Returns the button that was pressed.
    pub(super) fn banner(
        &self,
        ui: &mut Ui,
        color: Color32,
        trouble: &Trouble,
        buttons: &[&'static str],
    ) -> Option<&'static str> {
        let text = |ui: &mut Ui| {
            ui.vertical(|ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                ui.add_space(4.0);
                let headline = ui.add(Label::new(trouble.headline(&self.words)).wrap());
                ui.ctx().accesskit_node_builder(headline.id, |node| node.set_live(Live::Polite));
                if !trouble.detail.is_empty() {
                    widgets::detail(ui, &trouble.detail);
                }
                ui.add_space(4.0);
            });
        };
        let mut pressed = None;
        let mut button = |ui: &mut Ui, id| {
            // By its own id, so that the keyboard never passes to the next banner's button.
            let button = ui.push_id(id, |ui| ui.button(self.words.get(id))).inner;
            if widgets::kept_in_view(button).clicked() {
                pressed = Some(id);
            }
        };
        let fill = Palette::of(ui).panel.lerp_to_gamma(color, 0.14);
        let frame = Frame::new().fill(fill).stroke(Stroke::new(1.0, color)).corner_radius(RADIUS);
        frame.inner_margin(Margin::symmetric(12, 7)).show(ui, |ui| {
            ui.set_width(ui.available_width());
            // The usual fill of a button is lost on the banner's.
            ui.visuals_mut().widgets.inactive.weak_bg_fill = Palette::of(ui).panel;
            ui.visuals_mut().widgets.inactive.bg_stroke.color = color;
            if ui.available_width() >= NARROW {
                let buttons = |ui: &mut Ui| buttons.iter().rev().for_each(|id| button(ui, id));
                Sides::new().shrink_left().wrap().show(ui, text, buttons);
            } else {
                text(ui);
                if !buttons.is_empty() {
                    ui.horizontal(|ui| buttons.iter().for_each(|id| button(ui, id)));
                }
            }
        });
        ui.add_space(2.0);
        pressed
    }
}
