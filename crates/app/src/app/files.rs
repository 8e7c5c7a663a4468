//! Opens other profiles, and takes up the files that the user picks.

use std::path::PathBuf;

use eframe::egui::Context;
use panecam::Source;

use super::App;
use crate::camera::Choice;
use crate::file_dialog::{self, Purpose};
use crate::places;
use crate::shelf::Shelf;
use crate::store::Store;
use crate::trouble::Trouble;

impl App {
    /// Reads a profile that the user has mended.
    pub fn reload_profile(&mut self, context: &Context) {
        let store = Store::open(self.store.profile.path().into());
        if store.mistake.is_some() {
            self.store.mistake = store.mistake;
        } else {
            self.take_up(context, store);
        }
    }

    /// The present one stays if it cannot be saved, or if the other cannot be read.
    pub fn open_profile(&mut self, context: &Context, path: PathBuf) {
        if let Err(error) = self.store.save() {
            self.trouble = Some(Trouble::of_error("notice-save", &error));
            return;
        }
        match Store::open(path) {
            Store { mistake: Some(mistake), .. } => {
                self.trouble = Some(Trouble::new("notice-other-profile", mistake));
            }
            store => self.take_up(context, store),
        }
    }

    /// It begins as a copy of the present one.
    pub fn new_profile(&mut self, context: &Context, name: &str) {
        let Some(path) = places::profile_called(name).filter(|path| !path.exists()) else {
            let advice = self.words.get("notice-profile-name-hint");
            self.trouble = Some(Trouble::new("notice-profile-name", advice));
            return;
        };
        match self.store.copy_to(path.clone()) {
            Ok(()) => self.open_profile(context, path),
            Err(error) => self.trouble = Some(Trouble::of_error("notice-save", &error)),
        }
    }

    /// Nothing is sent until the user starts again.
    fn take_up(&mut self, context: &Context, store: Store) {
        self.stop();
        match self.replace_views(store.profile.settings.all_views()) {
            Ok(()) => {
                self.shelf = Shelf::open(store.profile.path());
                self.store = store;
                self.trouble = None;
                self.interface.forget_profile();
            }
            Err(error) => self.trouble = Some(Trouble::of_error("notice-change", &error)),
        }
        self.restart_source_previews(context);
        self.restore_sources();
    }

    pub fn ask_for_file(&mut self, context: &Context, purpose: Purpose) {
        if !self.file_dialog.is_running() {
            self.file_dialog.start(context, file_dialog::question(purpose, &self.words));
        }
    }

    pub(super) fn follow_file_dialog(&mut self, context: &Context) {
        let Some((purpose, answer)) = self.file_dialog.take_answer().flatten() else { return };
        let path = match answer {
            Ok(path) => path,
            Err(error) => return self.trouble = Some(Trouble::of_error("notice-image", &error)),
        };
        self.put_right("notice-image");
        let image = Choice::unnamed(Source::Image(path.clone()));
        match purpose {
            Purpose::Placeholder => self.store.profile.settings.placeholder = Some(path),
            Purpose::Profile => self.open_profile(context, path),
            Purpose::NewView => {
                self.prepare_in_private();
                self.add_view(image);
            }
            Purpose::Source(id) => {
                // The view may have been removed while the dialog was open.
                let Some(index) = self.slots.iter().position(|slot| slot.id == id) else { return };
                self.prepare_in_private();
                self.choose(index, image);
            }
        }
    }
}
