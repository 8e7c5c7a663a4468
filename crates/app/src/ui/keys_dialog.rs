//! The dialog in which the global keys are seen and changed.

use eframe::egui::{Event, Key, Modifiers, ScrollArea, Ui};

use super::widgets::{self, choice, hint, switch_row};
use crate::app::App;
use crate::hotkey::{Action, DesktopKeys, Keys};

#[derive(Default)]
pub struct KeysDialog {
    pub recording: Option<Recording>,
}

/// The wait for the user to press new keys. No key is global meanwhile.
pub struct Recording {
    action: Action,
    /// They count once they are let go, or their repetition would be their first use.
    held: Option<Keys>,
    /// The id of a text.
    prompt: &'static str,
}

impl App {
    pub(super) fn keys_dialog(&mut self, ui: &Ui) {
        let Some(mut dialog) = self.interface.keys_dialog.take() else { return };
        dialog.recording.take_if(|recording| self.record(ui, recording));
        let height = ui.ctx().content_rect().height() - 170.0;
        let is_open = widgets::dialog(ui, "keys", 420.0, self.words.get("keys-title"), |ui| {
            ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                if self.hotkey.own.is_some() {
                    self.own_keys(ui, &mut dialog);
                } else if panecam::is_wayland() {
                    self.desktop_keys(ui);
                }
            });
            widgets::closing_button(ui, self.words.get("close"));
        });
        self.interface.keys_dialog = is_open.then_some(dialog);
    }

    fn own_keys(&mut self, ui: &mut Ui, dialog: &mut KeysDialog) {
        let words = &self.words;
        let name =
            |keys: &Keys| if keys.is_off() { words.get("hotkey-off") } else { keys.name.clone() };
        for action in Action::ALL {
            let own = self.store.preferences.keys(action).clone();
            let free = action.choices().filter(|keys| self.is_free(keys, action));
            let options = free.map(|keys| (Some(keys.clone()), name(&keys)));
            let options = options.chain([(None, words.get("hotkey-other"))]);
            let (label, mut chosen) = (words.get(action.label()), Some(own.clone()));
            choice(ui, label, &mut chosen, options.collect::<Vec<_>>(), name(&own));
            match chosen {
                Some(keys) => self.store.preferences.hotkeys[action as usize] = keys,
                None => {
                    dialog.recording =
                        Some(Recording { action, held: None, prompt: "hotkey-press" })
                }
            }
            if let Some(recording) = dialog.recording.as_ref().filter(|it| it.action == action) {
                widgets::warning(ui, words.get(recording.prompt));
            }
        }
        hint(ui, words.get("keys-hint"));
    }

    fn is_free(&self, keys: &Keys, action: Action) -> bool {
        let clashes =
            |other| other != action && self.store.preferences.keys(other).clash_with(keys);
        !Action::ALL.into_iter().any(clashes)
    }

    /// Takes this frame's keys from every widget, and tells whether the recording is over.
    fn record(&mut self, ui: &Ui, recording: &mut Recording) -> bool {
        let events: Vec<_> = ui.input_mut(|input| {
            input.events.extract_if(.., |event| matches!(event, Event::Key { .. })).collect()
        });
        for event in events {
            let Event::Key { key, physical_key, pressed, modifiers, .. } = event else { continue };
            if let Some(keys) = recording.held.take_if(|_| !pressed) {
                self.store.preferences.hotkeys[recording.action as usize] = keys;
                return true;
            } else if key == Key::Escape {
                return true;
            } else if pressed && !(Key::ShiftLeft..=Key::SuperRight).contains(&key) {
                // With Shift, a digit's key is known by its sign, which hotkeys have no name for.
                let keys =
                    [Some(key), physical_key].into_iter().find_map(|it| chord(modifiers, it?));
                match keys {
                    Some(keys) if self.is_free(&keys, recording.action) => {
                        recording.held = Some(keys)
                    }
                    Some(_) => recording.prompt = "hotkey-taken",
                    None => {}
                }
            }
        }
        false
    }

    fn desktop_keys(&mut self, ui: &mut Ui) {
        let words = &self.words;
        switch_row(ui, words.get("desktop-keys"), &mut self.store.preferences.desktop_keys);
        match self.hotkey.desktop_keys() {
            DesktopKeys::Bound(keys) => {
                for (action, keys) in Action::ALL.into_iter().zip(keys) {
                    let keys = keys.unwrap_or_else(|| words.get("hotkey-off"));
                    ui.label(format!("{}: {keys}", words.get(action.label())));
                }
                hint(ui, words.get("desktop-keys-hint"));
            }
            DesktopKeys::Failed(cause) => {
                hint(ui, words.with("desktop-keys-failed", &[("cause", &cause)]));
                hint(ui, words.get("hotkey-wayland"));
            }
            DesktopKeys::Unbound => hint(ui, words.get("hotkey-wayland")),
        }
    }
}

/// `None` for keys that people type with, which every other program would lose.
fn chord(modifiers: Modifiers, key: Key) -> Option<Keys> {
    let is_function_key = (Key::F1..=Key::F35).contains(&key);
    let held = [(modifiers.ctrl, "Ctrl+"), (modifiers.alt, "Alt+"), (modifiers.shift, "Shift+")];
    let held = held.into_iter().filter_map(|(is_held, name)| is_held.then_some(name));
    let name: String = held.chain([key.name()]).collect();
    name.parse().ok().filter(|_| modifiers.ctrl || modifiers.alt || is_function_key)
}
