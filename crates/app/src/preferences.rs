//! What the profile's `[app]` table holds.

use std::str::FromStr;

use panecam::{Error, Profile};

use crate::hotkey::{Action, Keys};
use crate::words::LANGUAGES;

/// As a language or a theme.
pub const SYSTEM: &str = "system";
pub const THEMES: [&str; 2] = ["light", "dark"];

#[derive(Clone, PartialEq)]
pub struct Preferences {
    pub language: &'static str,
    pub theme: &'static str,
    /// For each of [`Action::ALL`].
    pub hotkeys: [Keys; Action::ALL.len()],
    /// Whether Wayland's desktop is asked for those.
    pub desktop_keys: bool,
    pub lock_aspect: bool,
    /// Whether the app has an icon in the tray, and stays there when its window is closed.
    pub tray: bool,
    /// Whether to say so when some apps cannot see the camera.
    pub suggest_setup: bool,
}

impl Preferences {
    pub fn read(profile: &Profile) -> Result<Self, Error> {
        let keys = |action: Action| {
            Ok::<_, Error>(profile.extra(action.profile_key())?.unwrap_or(action.default_keys()))
        };
        let [cover, next_view, take_offer, zoom, face, freeze] = Action::ALL.map(keys);
        Ok(Self {
            language: profile.extra("language")?.map_or(SYSTEM, |Language(code)| code),
            theme: profile.extra("theme")?.map_or(SYSTEM, |Theme(name)| name),
            hotkeys: [cover?, next_view?, take_offer?, zoom?, face?, freeze?],
            desktop_keys: profile.extra("desktop_keys")?.unwrap_or(false),
            lock_aspect: profile.extra("lock_aspect")?.unwrap_or(false),
            tray: profile.extra("tray")?.unwrap_or(false),
            suggest_setup: profile.extra("suggest_setup")?.unwrap_or(true),
        })
    }

    pub fn keys(&self, action: Action) -> &Keys {
        &self.hotkeys[action as usize]
    }

    /// Only what differs from `old`, so that defaults stay out of the file.
    pub fn write(&self, old: &Self, profile: &mut Profile) {
        for (new, old) in self.entries().into_iter().zip(old.entries()) {
            if new != old {
                profile.set_extra(new.0, new.1);
            }
        }
    }

    fn entries(&self) -> [(&'static str, String); 12] {
        let keys = |action: Action| (action.profile_key(), self.keys(action).name.clone());
        [
            ("language", self.language.into()),
            ("theme", self.theme.into()),
            keys(Action::Cover),
            keys(Action::NextView),
            keys(Action::TakeOffer),
            keys(Action::Zoom),
            keys(Action::NextFace),
            keys(Action::Freeze),
            ("desktop_keys", self.desktop_keys.to_string()),
            ("lock_aspect", self.lock_aspect.to_string()),
            ("tray", self.tray.to_string()),
            ("suggest_setup", self.suggest_setup.to_string()),
        ]
    }
}

struct Language(&'static str);

impl FromStr for Language {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        system_or_one_of(&LANGUAGES.map(|(code, ..)| code), text).map(Self)
    }
}

struct Theme(&'static str);

impl FromStr for Theme {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        system_or_one_of(&THEMES, text).map(Self)
    }
}

fn system_or_one_of(names: &[&'static str], text: &str) -> Result<&'static str, String> {
    let known = [&SYSTEM].into_iter().chain(names).find(|name| name.eq_ignore_ascii_case(text));
    known.copied().ok_or_else(|| format!("choose one of {SYSTEM}, {}", names.join(", ")))
}
