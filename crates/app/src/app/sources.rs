//! Choosing a view's source, and finding the last one again. Only the user's own choice is saved.

use eframe::egui::Context;
use panecam::{Command, Error, ErrorKind, Found, Mode, Source, SourceInfo};

use super::App;
use crate::camera::{Choice, Chooser};
use crate::edits::{Edits, Framing};
use crate::shelf::Kept;
use crate::slot::{Question, Slot};
use crate::trouble::Trouble;
use crate::{previews, ui};

impl App {
    /// Opens each view's source for previewing. What only may be that source is offered instead.
    pub(super) fn restore_sources(&mut self) {
        // Listing would start XWayland where that waits for its first client.
        let is_listed = |slot: &Slot| !matches!(slot.wish.source, Source::None | Source::Pick);
        let among = self.slots.iter().any(is_listed).then(panecam::list_sources);
        let among = among.and_then(Result::ok).unwrap_or_default();
        (0..self.slots.len()).for_each(|index| self.restore_source(index, &among));
    }

    fn restore_source(&mut self, index: usize, among: &[SourceInfo]) {
        let slot = &mut self.slots[index];
        let source = slot.wish.source.clone();
        match &source {
            Source::None => {}
            Source::Image(_) | Source::Pattern => self.restore(index, Choice::unnamed(source)),
            // Opening it would begin a share, or a dialog, that nobody has asked for.
            Source::Pick => {
                let can_restore = slot.wish.remember && panecam::is_wayland();
                slot.guess = can_restore.then(|| Choice::unnamed(Source::Pick));
            }
            _ => {
                match find(slot, among) {
                    Some(Found::Same(info)) => return self.restore(index, (&info).into()),
                    Some(Found::Guess(info)) => slot.guess = Some((&info).into()),
                    _ => {}
                }
                if let (Source::Window(text), true) = (&source, slot.wish.wait) {
                    self.restore(index, Choice { title: text.clone(), ..Choice::unnamed(source) });
                }
            }
        }
    }

    /// For a view whose window was not open at launch. Nobody expects it any more, so it is only offered.
    pub(super) fn look_again_for(&mut self, index: usize) {
        let slot = &mut self.slots[index];
        let is_missing = slot.choice.is_none() && self.camera.opening(index).is_none();
        if is_missing && !matches!(slot.wish.source, Source::None | Source::Pick) {
            slot.guess = match find(slot, &panecam::list_sources().unwrap_or_default()) {
                Some(Found::Same(info) | Found::Guess(info)) => Some((&info).into()),
                _ => None,
            };
        }
    }

    fn restore(&mut self, index: usize, choice: Choice) {
        self.camera.open(index, choice, self.slots[index].wish.clone(), Chooser::Profile);
    }

    pub fn take_guess(&mut self, index: usize, guess: Choice) {
        // Nobody has seen what it shows.
        self.prepare_in_private();
        match guess.source {
            Source::Pick if self.camera.opening(index).is_some() => {}
            Source::Pick => self.restore(index, guess),
            _ => self.choose(index, guess),
        }
    }

    /// Holds a live picture, so that the user sees what comes next before viewers do.
    pub fn prepare_in_private(&mut self) {
        if self.is_started() && self.stats.mode == Mode::Live {
            self.obey(Command::SetMode(Mode::Frozen));
            self.is_preparing = true;
        }
    }

    /// A source comes back with its own crop and masks. A new one starts uncropped, under the
    /// view's present masks. With any masks, viewers get it only once the user has looked.
    pub fn choose(&mut self, index: usize, choice: Choice) {
        // A double click must not open two dialogs.
        if self.camera.opening(index) == Some(&choice.source) {
            return;
        }
        // Another view may be of the same window.
        (0..self.slots.len()).for_each(|other| self.shelve(other));
        self.shelve(index);
        if choice.source != Source::Pick {
            self.shelf.recognize(&choice.source, &panecam::list_sources().unwrap_or_default());
        }
        let Kept { mut view, edits } = self.as_chosen(index, &choice);
        edits.for_viewers(&view, None).put_into(&mut view);
        // The session doubts masks only when their source takes the place of another.
        if self.slots[index].choice.is_none() && !view.masks.is_empty() {
            self.prepare_in_private();
        }
        self.camera.open(index, choice, view, Chooser::User);
    }

    /// What a view becomes with this source.
    fn as_chosen(&self, index: usize, choice: &Choice) -> Kept {
        let slot = &self.slots[index];
        let mut view = slot.wish.clone();
        view.source = choice.lasting_source.clone();
        view.window_app = Some(choice.app.clone()).filter(|app| !app.is_empty());
        view.wait &= matches!(view.source, Source::Window(_));
        view.remember &= view.source == Source::Pick;
        // The desktop does not say what it shares, but a further view is hardly of the same again.
        let is_another_share = choice.source == Source::Pick && index > 0 && slot.is_blank();
        if let Some(kept) = self.shelf.get(&choice.source).filter(|_| !is_another_share) {
            Framing::of(&kept.view).put_into(&mut view);
            return Kept { view, edits: kept.edits.clone() };
        }
        view.crop = Default::default();
        view.fullscreen_crop = None;
        Kept { view, edits: Edits::default() }
    }

    fn shelve(&mut self, index: usize) {
        let Slot { wish, choice, edits, .. } = &self.slots[index];
        let source = choice.as_ref().map_or(&wish.source, |choice| &choice.source);
        self.shelf.put(source.clone(), Kept { view: wish.clone(), edits: edits.clone() });
    }

    /// For a source that its view is about to lose.
    pub(super) fn shelve_for_good(&mut self, index: usize) {
        self.shelve(index);
        let Slot { wish, edits, .. } = &self.slots[index];
        if let Err(error) = self.shelf.store(wish, edits) {
            self.trouble = Some(Trouble::of_error("notice-save", &error));
        }
    }

    pub(super) fn show_opened(
        &mut self,
        context: &Context,
        index: usize,
        choice: Choice,
        chooser: Chooser,
    ) {
        let is_added = index > 0 && self.slots[index].is_blank();
        if chooser == Chooser::User {
            self.shelve_for_good(index);
            let Kept { view, edits } = self.as_chosen(index, &choice);
            let slot = &mut self.slots[index];
            slot.wish = view;
            slot.edits = edits;
            slot.must_take_shape = true;
            self.put_right("notice-source");
        }
        let slot = &mut self.slots[index];
        // The offer stands for as long as the profile's window is only waited for.
        slot.guess.take_if(|_| !matches!(choice.source, Source::Window(_)));
        slot.is_unconfirmed = chooser == Chooser::Profile && choice.source == Source::Pick;
        slot.is_window = false;
        slot.fullscreen_question = Question::Unasked;
        slot.thumbnail = None;
        slot.first_thumbnail = Default::default();
        let is_shown = index == self.stats.view;
        if !is_shown && !is_added && !matches!(choice.source, Source::Window(_) | Source::Pick) {
            let source = choice.source.clone();
            let size = previews::pixels(context, ui::THUMBNAIL_SIZE);
            slot.first_thumbnail.start(context, move || panecam::thumbnail(&source, size).ok());
        }
        slot.choice = Some(choice);
        self.restart_source_previews(context);
        if is_added || is_shown {
            self.interface.show_editor();
        }
        if is_added {
            self.show_view(index);
        }
    }

    pub(super) fn show_not_opened(&mut self, context: &Context, index: usize, error: &Error) {
        if error.kind() != ErrorKind::Cancelled {
            self.trouble = Some(Trouble::of_error("notice-source", error));
        }
        if index > 0 && self.slots[index].is_blank() {
            self.remove_view(context, index);
        }
    }
}

fn find(slot: &Slot, among: &[SourceInfo]) -> Option<Found> {
    let app = slot.wish.window_app.as_deref().unwrap_or_default();
    panecam::find_again(&slot.wish.source, app, among)
}
