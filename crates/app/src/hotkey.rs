//! The keys that work whichever program has the keyboard.

#[cfg(target_os = "linux")]
mod desktop;
#[cfg(not(windows))]
mod keysyms;
/// Each system exports a `Listener` with the same methods. However many apps have the same key,
/// one of them hears each press.
#[cfg_attr(windows, path = "hotkey/windows.rs")]
#[cfg_attr(not(windows), path = "hotkey/x11.rs")]
mod system;

use std::str::FromStr;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};

use eframe::egui::Context;
use global_hotkey::hotkey::HotKey;
use panecam::{Command, Mode, Reply, Session, Showing, Stance};

use crate::requests::{Request, Requests, wake};
#[cfg(target_os = "linux")]
use crate::{preferences::Preferences, words::Words};

/// For each of [`Action::ALL`]. No key here types a letter with AltGr, or switches a Linux console.
/// The third shows viewers another window, so it must be one that nobody presses for another program.
const DEFAULTS: [&str; Action::ALL.len()] = [
    "Ctrl+Shift+F8",
    "Ctrl+Shift+F9",
    "Ctrl+Alt+Shift+F10",
    "Ctrl+Shift+F7",
    "Ctrl+Shift+F6",
    "Ctrl+Shift+F11",
];
const OTHER_CHOICES: [&str; 4] = ["Ctrl+Shift+Space", "Pause", "ScrollLock", OFF];
const OFF: &str = "off";

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    /// Covers or uncovers every camera.
    Cover,
    NextView,
    /// Shows the window that is on offer, or goes back from it.
    TakeOffer,
    Zoom,
    NextFace,
    Freeze,
}

impl Action {
    /// If two have the same keys, the earlier one gets them.
    pub const ALL: [Self; 6] =
        [Self::Cover, Self::NextView, Self::TakeOffer, Self::Zoom, Self::NextFace, Self::Freeze];

    pub fn profile_key(self) -> &'static str {
        [
            "hotkey",
            "next_view_hotkey",
            "offer_hotkey",
            "zoom_hotkey",
            "face_hotkey",
            "freeze_hotkey",
        ][self as usize]
    }

    /// The name of its text.
    pub fn label(self) -> &'static str {
        [
            "hotkey",
            "hotkey-next-view",
            "hotkey-offer",
            "hotkey-zoom",
            "hotkey-face",
            "hotkey-freeze",
        ][self as usize]
    }

    pub fn default_keys(self) -> Keys {
        DEFAULTS[self as usize].parse().expect("it is well formed")
    }

    pub fn choices(self) -> impl Iterator<Item = Keys> {
        let others = OTHER_CHOICES.map(|name| name.parse().expect("each is well formed"));
        std::iter::once(self.default_keys()).chain(others)
    }
}

#[derive(Clone, PartialEq)]
pub struct Keys {
    /// As the profile has it.
    pub name: String,
    combination: Option<HotKey>,
}

impl Keys {
    pub fn clash_with(&self, other: &Self) -> bool {
        !self.is_off() && self.combination == other.combination
    }

    pub fn is_off(&self) -> bool {
        self.combination.is_none()
    }
}

impl FromStr for Keys {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let combination = (!name.eq_ignore_ascii_case(OFF)).then(|| name.parse()).transpose();
        let advice = |_| format!("write it as in \"{}\", or \"{OFF}\"", DEFAULTS[0]);
        Ok(Self { name: name.into(), combination: combination.map_err(advice)? })
    }
}

/// What came of a press.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Covered,
    Live,
    /// No camera is live all the same, since each is frozen, stopped or the like.
    Uncovered,
    /// Some other program did not obey.
    Missed,
    /// The next view has been asked for.
    Switching,
    /// Another window is about to take the place of the one that stands so.
    Leaving(Stance),
    Zooming,
    MovingFace,
    Freezing,
}

impl Outcome {
    fn of(replies: &[Reply]) -> Self {
        if replies.iter().any(|reply| reply.showing == Showing::Live) {
            Self::Live
        } else if replies.iter().all(|reply| reply.mode == Mode::Covered) {
            Self::Covered
        } else {
            Self::Uncovered
        }
    }
}

/// For each of [`Action::ALL`].
type Bindings = [Option<HotKey>; Action::ALL.len()];

type Act = Arc<dyn Fn(Action) + Send + Sync>;

/// How the keys stand on Wayland, where the desktop chooses them.
#[derive(Clone, Default)]
#[cfg_attr(windows, expect(dead_code))]
pub enum DesktopKeys {
    #[default]
    Unbound,
    /// In the desktop's words, for each of [`Action::ALL`].
    Bound([Option<String>; Action::ALL.len()]),
    Failed(String),
}

pub struct Hotkey {
    /// `None` on Wayland.
    pub own: Option<OwnKeys>,
    #[cfg(target_os = "linux")]
    desktop: desktop::Shortcuts,
    outcomes: Receiver<Outcome>,
}

/// Those that the app takes itself.
pub struct OwnKeys {
    listener: system::Listener,
    /// Whether or not the system gave them.
    wanted: Bindings,
    bound: Arc<Mutex<Bindings>>,
}

impl Hotkey {
    pub fn new(context: &Context, session: &Arc<Session>, requests: Requests) -> Self {
        let (outbox, outcomes) = mpsc::channel();
        let shared = (outbox, context.clone(), Arc::clone(session), requests);
        let act: Act = Arc::new(move |action| {
            let (outbox, context, session, requests) = shared.clone();
            // A thread for each press, as the last may still be waiting for a suspended program.
            std::thread::spawn(move || {
                let _ = outbox.send(perform(&session, &requests, action));
                wake(&context);
            });
        });
        Self {
            #[cfg(target_os = "linux")]
            desktop: desktop::Shortcuts::new(context, Arc::clone(&act)),
            own: (!panecam::is_wayland()).then(|| OwnKeys::start(act)).flatten(),
            outcomes,
        }
    }

    /// The desktop may open a dialog for this, so it waits for the user's switch.
    #[cfg(target_os = "linux")]
    pub fn ask_desktop(&mut self, preferences: &Preferences, words: &Words) {
        self.desktop.follow(preferences.desktop_keys && panecam::is_wayland(), preferences, words);
    }

    pub fn desktop_keys(&self) -> DesktopKeys {
        #[cfg(target_os = "linux")]
        return self.desktop.keys();
        #[cfg(windows)]
        DesktopKeys::Unbound
    }

    /// Whether another app of ours has keys, which only [`Self::poll`] takes over.
    pub fn is_waiting(&self) -> bool {
        #[cfg(windows)]
        return self.own.as_ref().is_some_and(|own| own.listener.is_waiting());
        #[cfg(target_os = "linux")]
        false
    }

    /// To be called a few times a second. It gives the outcome of the last press since then.
    pub fn poll(&mut self) -> Option<Outcome> {
        #[cfg(windows)]
        self.own.iter_mut().for_each(|own| own.listener.take_over());
        self.outcomes.try_iter().last()
    }
}

impl OwnKeys {
    fn start(act: Act) -> Option<Self> {
        let bound = Arc::new(Mutex::new(Bindings::default()));
        let bindings = Arc::clone(&bound);
        let listener = system::Listener::start(move |id| {
            let bindings = *bindings.lock().unwrap_or_else(PoisonError::into_inner);
            let is_it =
                |action: &Action| bindings[*action as usize].is_some_and(|it| it.id() == id);
            Action::ALL.into_iter().find(is_it).into_iter().for_each(&*act);
        });
        let listener = listener.inspect_err(|error| log::warn!("{error}")).ok()?;
        Some(Self { listener, wanted: Bindings::default(), bound })
    }

    /// Takes the keys for each of [`Action::ALL`]. It is `None` if they are the same as last time,
    /// and otherwise names any that cannot be had.
    pub fn bind(&mut self, keys: [Option<&Keys>; Action::ALL.len()]) -> Option<Result<(), String>> {
        let wanted = keys.map(|keys| keys?.combination);
        if std::mem::replace(&mut self.wanted, wanted) == wanted {
            return None;
        }
        let mut bound = *self.bound.lock().unwrap_or_else(PoisonError::into_inner);
        // Those that stay are never let go, so that no press of theirs is lost.
        let kept: Vec<_> =
            bound.into_iter().flatten().filter(|it| wanted.contains(&Some(*it))).collect();
        bound
            .into_iter()
            .flatten()
            .filter(|it| !kept.contains(it))
            .for_each(|it| self.listener.remove(it));
        bound = Bindings::default();
        let mut outcome = Ok(());
        for (place, keys) in keys.into_iter().enumerate() {
            let Some(Keys { name, combination: Some(combination) }) = keys else { continue };
            let is_free = !bound.contains(&Some(*combination));
            let mut add =
                || self.listener.add(*combination).inspect_err(|error| log::warn!("{error}"));
            if is_free && (kept.contains(combination) || add().is_ok()) {
                bound[place] = Some(*combination);
            } else {
                outcome = Err(name.clone());
            }
        }
        *self.bound.lock().unwrap_or_else(PoisonError::into_inner) = bound;
        Some(outcome)
    }
}

fn perform(session: &Session, requests: &Requests, action: Action) -> Outcome {
    match action {
        Action::Cover => {
            let replies = session.toggle_all().inspect_err(|error| log::warn!("{error}"));
            replies.map_or(Outcome::Missed, |replies| Outcome::of(&replies))
        }
        Action::NextView => {
            session.obey(Command::NextView);
            Outcome::Switching
        }
        Action::TakeOffer => {
            let stance = session.stats().stance;
            session.obey(Command::TakeOffer);
            Outcome::Leaving(stance)
        }
        Action::Zoom => {
            session.obey(Command::ToggleZoom);
            Outcome::Zooming
        }
        Action::NextFace => {
            session.obey(Command::NextFace);
            Outcome::MovingFace
        }
        Action::Freeze => {
            let is_frozen = session.stats().mode == Mode::Frozen;
            requests.send(if is_frozen { Request::Thaw } else { Request::Freeze });
            Outcome::Freezing
        }
    }
}
