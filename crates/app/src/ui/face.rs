//! The face's settings.

use eframe::egui::Ui;
use panecam::{Command, FaceLayout, Webcam, WebcamInfo};

use super::face_dialog::FaceDialog;
use super::title;
use super::widgets::{choice, hint, switch_row, wide_button};
use crate::app::App;
use crate::errand::Errand;
use crate::hotkey::Action;

const LAYOUTS: [FaceLayout; 4] =
    [FaceLayout::Corner, FaceLayout::Side, FaceLayout::Only, FaceLayout::Off];

/// They are looked for only when the user opens their list, since that opens each for a moment.
#[derive(Default)]
pub struct Webcams {
    found: Vec<WebcamInfo>,
    search: Errand<Vec<WebcamInfo>>,
    is_list_open: bool,
    /// So that the switch brings back this one, and no other.
    last_chosen: Option<Webcam>,
}

impl App {
    pub(super) fn name_of_layout(&self, layout: FaceLayout) -> String {
        self.words.get(&format!("face-{layout}"))
    }

    pub(super) fn face_settings(&mut self, ui: &mut Ui) {
        let face = &mut self.store.profile.settings.face;
        let mut is_on = face.is_some();
        switch_row(ui, self.words.get("face"), &mut is_on);
        let last_chosen = &mut self.interface.webcams.last_chosen;
        *last_chosen = face.take().or(last_chosen.take());
        *face = is_on.then(|| last_chosen.clone().unwrap_or(Webcam::Auto));
        if !is_on {
            return;
        }
        self.webcam_setting(ui);
        let old = self.stats.face.layout.unwrap_or(self.store.profile.settings.face_layout);
        let (mut layout, layouts) = (old, LAYOUTS.map(|it| (it, self.name_of_layout(it))));
        choice(ui, self.words.get("face-layout"), &mut layout, layouts, String::new());
        if layout != old {
            self.store.profile.settings.face_layout = layout;
            // The key may have left the saved layout, which this may be again.
            self.obey(Command::SetFace(layout));
        }
        if let Some(keys) = self.keys_for(Action::NextFace) {
            hint(ui, self.words.with("face-keys", &[("keys", &keys)]));
        }
        if wide_button(ui, self.words.get("face-adjust")) {
            self.interface.face_dialog = Some(FaceDialog::open(ui.ctx(), &self.camera.session));
        }
        let is_open = self.stats.face.open_webcam.is_some();
        hint(ui, self.words.get(if is_open { "webcam-open" } else { "webcam-closed" }));
    }

    fn webcam_setting(&mut self, ui: &mut Ui) {
        let (webcams, settings) = (&mut self.interface.webcams, &mut self.store.profile.settings);
        if let Some(found) = webcams.search.take_answer() {
            webcams.found = found;
        }
        let found =
            webcams.found.iter().map(|it| (Some(it.webcam.clone()), title::plain(&it.name)));
        let options =
            [(Some(Webcam::Auto), self.words.get("webcam-auto"))].into_iter().chain(found);
        let other =
            title::plain(&settings.face.as_ref().map(Webcam::to_string).unwrap_or_default());
        let is_open = choice(ui, self.words.get("webcam"), &mut settings.face, options, other);
        if !std::mem::replace(&mut webcams.is_list_open, is_open) && is_open {
            let settings = self.camera.session.settings();
            webcams
                .search
                .start(ui.ctx(), move || panecam::list_webcams(&settings).unwrap_or_default());
        }
    }
}
