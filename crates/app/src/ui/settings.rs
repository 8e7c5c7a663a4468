//! The settings of the view, the picture and the camera.

use eframe::egui::{TextEdit, Ui};
use panecam::{Color, Fit, Follow, FrameRate, OutputSize, Settings, Size, Source};

use super::MIRROR;
use super::widgets::{self, choice, dimensions, hint, switch_row, text_row};
use crate::app::App;
use crate::checkup::Task;
use crate::file_dialog::Purpose;
use crate::hotkey::Action;
use crate::trouble::Trouble;

const SIZES: [(u32, u32); 6] =
    [(640, 360), (640, 480), (1280, 720), (1920, 1080), (2560, 1440), (3840, 2160)];
const RATES: [u32; 6] = [5, 15, 24, 25, 30, 60];
const BACKGROUNDS: [(&str, [u8; 3]); 4] = [
    ("color-black", [0; 3]),
    ("color-grey", [64; 3]),
    ("color-white", [255; 3]),
    ("color-green", [0, 177, 64]),
];

#[derive(PartialEq)]
enum Placeholder {
    Card,
    Image,
    Another,
}

impl App {
    pub(super) fn view_settings(&mut self, ui: &mut Ui) {
        self.zoom_settings(ui);
        let is_window = |source: &Source| matches!(source, Source::Window(_) | Source::WindowId(_));
        // Wayland tells nothing of the windows that it shares.
        let is_wayland = panecam::is_wayland();
        let words = &self.words;
        if !is_wayland || self.slots.iter().any(|slot| is_window(&slot.wish.source)) {
            let follow = &mut self.store.profile.settings.follow;
            let mut is_on = *follow != Follow::None;
            switch_row(ui, words.get("follow-slides"), &mut is_on);
            if is_on != (*follow != Follow::None) {
                *follow = if is_on { Follow::Slides } else { Follow::None };
            }
            let mut is_on = *follow == Follow::Focus;
            switch_row(ui, words.get("follow-focus"), &mut is_on)
                .on_hover_text(words.get("follow-focus-hint"));
            if is_on != (*follow == Follow::Focus) {
                *follow = if is_on { Follow::Focus } else { Follow::Slides };
            }
        }
        let slot = &mut self.slots[self.stats.view];
        ui.push_id(slot.id, |ui| {
            if is_window(&slot.wish.source) {
                switch_row(ui, words.get("popups"), &mut slot.wish.popups)
                    .on_hover_text(words.get("popups-hint"));
            } else if is_wayland && (slot.wish.source == Source::Pick || slot.is_blank()) {
                switch_row(ui, words.get("remember"), &mut slot.wish.remember);
            }
        });
        match self.keys_for(Action::NextView) {
            _ if self.slots.len() == 1 => {}
            Some(keys) => hint(ui, words.with("views-keys", &[("keys", &keys)])),
            None if is_wayland => hint(ui, words.get("views-wayland")),
            None => {}
        }
    }

    pub(super) fn picture_settings(&mut self, ui: &mut Ui) {
        let (settings, words) = (&mut self.store.profile.settings, &self.words);
        widgets::with_shortcut(switch_row(ui, words.get("mirror"), &mut settings.mirror), MIRROR);
        hint(ui, words.get("mirror-hint"));
        switch_row(ui, words.get("cursor"), &mut settings.cursor);
        switch_row(ui, words.get("highlight"), &mut settings.highlight);
        let fits = [Fit::Contain, Fit::Cover, Fit::Stretch]
            .map(|fit| (fit, words.get(&format!("fit-{fit}"))));
        choice(ui, words.get("fit"), &mut settings.fit, fits, String::new());
        self.background_setting(ui);
        self.placeholder_settings(ui);
    }

    fn placeholder_settings(&mut self, ui: &mut Ui) {
        let (settings, words) = (&mut self.store.profile.settings, &self.words);
        let file = settings.placeholder.as_deref().and_then(std::path::Path::file_name);
        let image = file.map(|name| (Placeholder::Image, name.display().to_string()));
        let mut placeholder = if image.is_some() { Placeholder::Image } else { Placeholder::Card };
        let options = [(Placeholder::Card, words.get("placeholder-card"))].into_iter().chain(image);
        let options = options.chain([(Placeholder::Another, words.get("placeholder-choose"))]);
        choice(ui, words.get("placeholder"), &mut placeholder, options, String::new());
        let (label, text) = (words.get("placeholder-text"), &mut settings.placeholder_text);
        if let (_, Some(typed)) = text_row(ui, label, text, Settings::MAX_PLACEHOLDER_TEXT) {
            *text = typed;
        }
        match placeholder {
            Placeholder::Card => settings.placeholder = None,
            Placeholder::Another => self.ask_for_file(ui.ctx(), Purpose::Placeholder),
            Placeholder::Image => {}
        }
    }

    fn name_setting(&mut self, ui: &mut Ui) {
        let name = &mut self.store.profile.settings.name;
        if let (_, Some(typed)) = text_row(ui, self.words.get("camera-name"), name, usize::MAX) {
            let mut trial = Settings::new(Source::Pattern);
            trial.name = typed;
            match trial.validate() {
                Ok(()) => {
                    *name = trial.name;
                    self.interface.has_renamed_camera = true;
                    self.check(ui.ctx(), Task::Glance);
                }
                Err(error) => self.trouble = Some(Trouble::of_error("notice-change", &error)),
            }
        }
        let changes = self.checkup.report.as_ref().and_then(|it| it.changes.as_ref().ok());
        if self.interface.has_renamed_camera && changes.is_some_and(|it| !it.is_empty()) {
            hint(ui, self.words.get("camera-name-setup"));
        }
    }

    fn background_setting(&mut self, ui: &mut Ui) {
        let (color, words) = (&mut self.store.profile.settings.background, &self.words);
        let typed = &mut self.interface.typed_color;
        let named = BACKGROUNDS
            .map(|(id, [red, green, blue])| (Some(Color { red, green, blue }), words.get(id)));
        let mut chosen = Some(*color).filter(|_| typed.is_none());
        chosen.take_if(|color| named.iter().all(|(known, _)| *known != Some(*color)));
        let options = named.into_iter().chain([(None, words.get("color-other"))]);
        choice(ui, words.get("background"), &mut chosen, options, String::new());
        if let Some(chosen) = chosen {
            (*color, *typed) = (chosen, None);
            return;
        }
        let text = typed.get_or_insert_with(|| color.to_string());
        widgets::row(ui, words.get("color-code"), |ui, width| {
            let field = widgets::row_field(ui, width, TextEdit::singleline(text).char_limit(7));
            if field.changed()
                && let Ok(new) = text.trim().parse()
            {
                *color = new;
            } else if !field.has_focus() {
                *text = color.to_string();
            }
            field
        });
    }

    pub(super) fn camera_settings(&mut self, ui: &mut Ui) {
        self.name_setting(ui);
        let (settings, words) = (&mut self.store.profile.settings, &self.words);
        let sizes = SIZES
            .map(|(width, height)| Size::new(width, height))
            .map(|size| (OutputSize::Fixed(size), dimensions(size)));
        let wanted = crate::camera::wanted_size(settings);
        choice(ui, words.get("size"), &mut settings.size, sizes, dimensions(wanted));
        if let Some(kept) = self
            .stats
            .output_size
            .filter(|&size| size != wanted && self.stats.is_being_read == Some(true))
        {
            hint(ui, words.with("size-pending", &[("size", &dimensions(kept))]));
        }
        if cfg!(target_os = "linux") {
            switch_row(ui, words.get("only-size"), &mut settings.only_size);
        }
        let name = |rate: FrameRate| words.with("rate-value", &[("rate", &rate)]);
        let rates = RATES.into_iter().filter_map(|rate| FrameRate::new(rate, 1).ok());
        let other = name(settings.frame_rate);
        choice(
            ui,
            words.get("rate"),
            &mut settings.frame_rate,
            rates.map(|rate| (rate, name(rate))),
            other,
        );
        if self.stats.is_being_read == Some(true) {
            hint(ui, words.with("rate-sent", &[("rate", &self.stats.output_rate.round())]));
        }
        switch_row(ui, words.get("start-covered"), &mut settings.covered);
        switch_row(ui, words.get("cover-on-lock"), &mut settings.cover_on_lock);
        if widgets::wide_button(ui, words.get("check")) {
            self.interface.shows_checkup = true;
            self.check(ui.ctx(), Task::Examine);
        }
    }
}
