//! Notices what the user must be told while the app is out of sight, and has the toast say it.

use std::time::{Duration, Instant};

use eframe::egui::Context;
use panecam::{Crop, Offer, Reason, Stance, WindowId};

use super::theme::{ACCENT, HELD, IDLE, LIVE};
use super::toast::Toast;
use crate::app::App;
use crate::hotkey::{Action, DesktopKeys, Outcome};

/// After this, a key that has had no effect is no longer spoken of.
const KEY_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct News {
    /// A press whose effect has yet to come.
    awaited: Option<(Outcome, Instant)>,
    /// The id of the warning that was last given, while it holds.
    warning: Option<&'static str>,
    /// As the session last had them outside a drag, under which no banner may move the preview.
    pub overdue_view: Option<usize>,
    pub offer: Option<Offer>,
    pub dismissed_offer: Option<WindowId>,
}

impl App {
    /// Also while the app's window is hidden. No toast holds a window's title, since it may lie on a
    /// screen that viewers get.
    pub fn follow_news(&mut self, context: &Context, pressed: Option<Outcome>) {
        let key = self.news_of_keys(pressed);
        let warning = self.new_warning();
        let question = self.interface.drag.is_none().then(|| self.new_question()).flatten();
        // Nobody is misled by a camera that is stopped.
        let unasked = warning.or(question).filter(|_| self.is_started());
        self.follow_toast(context, unasked.or(key));
    }

    /// The keys for an action, if it has any.
    pub(super) fn keys_for(&self, action: Action) -> Option<String> {
        if let DesktopKeys::Bound(mut keys) = self.hotkey.desktop_keys() {
            return keys[action as usize].take();
        }
        let keys = self.store.preferences.keys(action);
        (self.hotkey.own.is_some() && !keys.is_off()).then(|| keys.name.clone())
    }

    fn news_of_keys(&mut self, pressed: Option<Outcome>) -> Option<Toast> {
        if let Some(outcome) = pressed {
            self.interface.news.awaited = Some((outcome, Instant::now()));
        }
        self.interface.news.awaited.take_if(|(_, at)| at.elapsed() > KEY_PATIENCE);
        let (text, color) = match self.interface.news.awaited?.0 {
            Outcome::Covered => (self.words.get("hotkey-covered"), HELD),
            Outcome::Live => (self.words.get("state-live"), LIVE),
            Outcome::Uncovered => (self.words.get("hotkey-uncovered"), IDLE),
            Outcome::Missed => (self.words.get("hotkey-missed"), LIVE),
            Outcome::Zooming => (self.zoom_name(self.stats.magnification), ACCENT),
            Outcome::MovingFace => (self.name_of_layout(self.stats.face.layout?), ACCENT),
            Outcome::Freezing => (self.words.get(self.state().0), self.state().1),
            Outcome::Switching if self.stats.next_view.is_some() => return None,
            Outcome::Leaving(stance) if self.stats.stance == stance => return None,
            Outcome::Switching | Outcome::Leaving(_) => {
                let (state, color) = self.state();
                let view = self.own_name_of_view(self.stats.view);
                (format!("{view} – {}", self.words.get(state)), color)
            }
        };
        self.interface.news.awaited = None;
        Some(Toast::brief(text, color))
    }

    /// Why viewers do not get what the speaker takes them to.
    fn new_warning(&mut self) -> Option<Toast> {
        let warning = match self.stats.showing.reason() {
            Some(Reason::SlideShowUnclear) => Some("toast-show-unclear"),
            Some(Reason::MasksMayHaveMoved) if self.stats.stance.is_guest() => {
                Some("toast-guest-covered")
            }
            Some(Reason::MasksMayHaveMoved) => Some("toast-masks-moved"),
            _ => self.stats.face.trouble.as_ref().map(|_| "notice-face"),
        };
        let is_new = std::mem::replace(&mut self.interface.news.warning, warning) != warning;
        warning.filter(|_| is_new).map(|id| Toast::lasting(self.words.get(id), HELD))
    }

    fn new_question(&mut self) -> Option<Toast> {
        let mut toast = None;
        if self.stats.has_left_out_popup && !self.slot().wish.popups {
            self.slot_mut().popup_question.ask();
        }
        let wish = &self.slot().wish;
        let keeps_its_crop = wish.fullscreen_crop.is_none() && wish.crop != Crop::default();
        if self.stats.stance == Stance::FullScreen
            && keeps_its_crop
            && self.slot_mut().fullscreen_question.ask()
        {
            toast = Some(Toast::lasting(self.words.get("toast-full-screen"), ACCENT));
        }
        let old_offer = std::mem::replace(&mut self.interface.news.offer, self.stats.offer.clone());
        let offered = self.stats.offer.as_ref().map(|offer| offer.window);
        if offered.is_some() && offered != old_offer.map(|offer| offer.window) {
            let text = match self.keys_for(Action::TakeOffer) {
                Some(keys) => self.words.with("toast-offer-keys", &[("keys", &keys)]),
                None => self.words.get("toast-offer"),
            };
            toast = Some(Toast::lasting(text, ACCENT));
        }
        let overdue = self.overdue_view();
        let was_overdue = std::mem::replace(&mut self.interface.news.overdue_view, overdue);
        if let Some(view) = overdue.filter(|_| overdue != was_overdue) {
            let text = self.words.with("toast-overdue", &[("view", &self.own_name_of_view(view))]);
            toast = Some(Toast::lasting(text, HELD));
        }
        toast
    }
}
