//! The settings of the app itself: its profile, its keys, and how it stays out of the way.

use std::path::PathBuf;

use eframe::egui::Ui;

use super::widgets::{self, choice, hint, switch_row, text_row};
use crate::app::App;
use crate::file_dialog::Purpose;
use crate::preferences::{SYSTEM, THEMES};
use crate::trouble::Trouble;
use crate::words::LANGUAGES;
use crate::{login, places};

const MAX_PROFILE_NAME: usize = 60;

/// What is read from the disk once, when the tab is opened.
pub struct AppTab {
    profiles: Vec<PathBuf>,
    starts_at_login: bool,
    is_naming: bool,
}

#[derive(PartialEq)]
enum Wanted {
    Profile(PathBuf),
    New,
    Elsewhere,
}

impl App {
    pub(super) fn app_settings(&mut self, ui: &mut Ui) {
        let own = self.store.profile.path().to_owned();
        let mut tab = self.interface.app_tab.take().unwrap_or_else(|| AppTab {
            profiles: places::profiles(),
            starts_at_login: login::is_on(&own),
            is_naming: false,
        });
        self.profile_setting(ui, &mut tab);

        let (preferences, words) = (&mut self.store.preferences, &self.words);
        switch_row(ui, words.get("tray"), &mut preferences.tray);
        if preferences.tray && !self.presence.tray.is_shown() {
            hint(ui, words.get("tray-missing"));
        }
        let mut is_on = tab.starts_at_login;
        switch_row(ui, words.get("login"), &mut is_on).on_hover_text(words.get("login-hint"));
        if is_on != tab.starts_at_login {
            if let Err(error) = login::set(is_on, &own) {
                self.trouble = Some(Trouble::new("notice-change", error));
            }
            tab.starts_at_login = login::is_on(&own);
        }
        let system = || [(SYSTEM, words.get("follow-system"))].into_iter();
        let languages = system().chain(LANGUAGES.map(|(code, name, _)| (code, name.into())));
        choice(ui, words.get("language"), &mut preferences.language, languages, String::new());
        let themes = system().chain(THEMES.map(|it| (it, words.get(&format!("theme-{it}")))));
        choice(ui, words.get("theme"), &mut preferences.theme, themes, String::new());
        if widgets::wide_button(ui, words.get("keys")) {
            self.interface.keys_dialog = Some(Default::default());
        }
        self.interface.app_tab = (self.store.profile.path() == own).then_some(tab);
    }

    fn profile_setting(&mut self, ui: &mut Ui, tab: &mut AppTab) {
        let (own, words) = (self.store.profile.path().to_owned(), &self.words);
        let name = |path: &PathBuf| match path.file_stem() {
            Some(stem) if *path != places::profile() => stem.display().to_string(),
            _ => words.get("profile-default"),
        };
        let listed = tab.profiles.iter().map(|path| (Wanted::Profile(path.clone()), name(path)));
        let others = [(Wanted::New, "profile-new"), (Wanted::Elsewhere, "profile-open")];
        let options = listed.chain(others.map(|(wanted, id)| (wanted, words.get(id))));
        let mut wanted = Wanted::Profile(own.clone());
        choice(ui, words.get("profile"), &mut wanted, options, name(&own));
        tab.is_naming |= wanted == Wanted::New;
        if tab.is_naming {
            let (field, typed) = text_row(ui, words.get("profile-name"), "", MAX_PROFILE_NAME);
            if wanted == Wanted::New {
                field.request_focus();
            }
            tab.is_naming = !field.lost_focus();
            if let Some(name) = typed {
                self.new_profile(ui.ctx(), &name);
            }
        }
        match wanted {
            Wanted::Profile(path) if path != own => self.open_profile(ui.ctx(), path),
            Wanted::Elsewhere => self.ask_for_file(ui.ctx(), Purpose::Profile),
            _ => {}
        }
    }
}
