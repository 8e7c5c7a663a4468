//! The profile, and when it is saved.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use panecam::{Error, ErrorKind, Profile, Settings};

use crate::preferences::Preferences;

/// So that a drag is written once, and not at every step.
const SAVE_DELAY: Duration = Duration::from_secs(1);

pub struct Store {
    /// Its views are only what is to be saved of the app's slots.
    pub profile: Profile,
    pub preferences: Preferences,
    /// Why the file could not be read. While there is one, nothing is saved.
    pub mistake: Option<Error>,
    saved: (Settings, Preferences),
    unsaved_since: Option<Instant>,
    has_failed: bool,
}

impl Store {
    pub fn open(path: PathBuf) -> Self {
        let with_preferences = |profile| Ok((Preferences::read(&profile)?, profile));
        let loaded = Profile::load(&path).and_then(with_preferences);
        let mistake =
            loaded.as_ref().err().filter(|error| error.kind() != ErrorKind::NotFound).cloned();
        let (preferences, profile) = (loaded.or_else(|_| with_preferences(Profile::new(path))))
            .expect("an empty profile has no wrong value");
        let saved = (profile.settings.clone(), preferences.clone());
        Self { profile, preferences, mistake, saved, unsaved_since: None, has_failed: false }
    }

    /// Writes these settings as a new profile.
    pub fn copy_to(&self, path: PathBuf) -> Result<(), Error> {
        let mut profile = Profile::new(path);
        profile.settings = self.profile.settings.clone();
        self.preferences.write(&Preferences::read(&profile)?, &mut profile);
        profile.save()
    }

    pub fn save_if_due(&mut self) -> Result<(), Error> {
        let is_due = self.has_changed()
            && self.unsaved_since.get_or_insert_with(Instant::now).elapsed() >= SAVE_DELAY;
        if is_due { self.save() } else { Ok(()) }
    }

    /// What has failed is tried again here, though it is not due until the next change.
    pub fn save(&mut self) -> Result<(), Error> {
        if !self.has_changed() && !self.has_failed {
            return Ok(());
        }
        self.preferences.write(&self.saved.1, &mut self.profile);
        self.saved = (self.profile.settings.clone(), self.preferences.clone());
        self.unsaved_since = None;
        let outcome = self.profile.save();
        self.has_failed = outcome.is_err();
        outcome
    }

    pub fn has_changed(&self) -> bool {
        self.mistake.is_none()
            && (&self.profile.settings, &self.preferences) != (&self.saved.0, &self.saved.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_could_not_be_saved_at_once_is_saved_at_the_end() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("profile.toml");
        let mut store = Store::open(path.clone());
        store.profile.settings.cursor = true;
        store.preferences.language = "ja";
        std::fs::create_dir(&path).unwrap();
        store.save().unwrap_err();
        std::fs::remove_dir(&path).unwrap();
        store.save().unwrap();
        let saved = Store::open(path);
        assert!(saved.profile.settings.cursor && saved.preferences.language == "ja");
    }

    #[test]
    fn a_wrong_profile_names_its_line_and_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("profile.toml");
        for text in [
            "mirror = true\nfit = snug\n",
            "[app]\nlock_aspect = 'maybe'\n",
            "[app]\ntheme = 'drak'\n",
            "[app]\nlanguage = 'jp'\n",
            "[app]\nhotkey = 'Ctrl+Any'\n",
        ] {
            std::fs::write(&path, text).unwrap();
            let mut store = Store::open(path.clone());
            assert!(store.mistake.as_ref().unwrap().to_string().contains("line 2"));
            store.profile.settings.cursor = true;
            store.save().unwrap();
            assert_eq!(std::fs::read_to_string(&path).unwrap(), text);
        }
    }
}
