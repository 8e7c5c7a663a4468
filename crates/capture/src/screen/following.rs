//! Decides which window is shown as windows come and go, on any [`Desktop`].
//!
//! Waiting takes a window that matched at the start or was created later. It never takes an older
//! one whose title comes to match, as a mail program's does with each subject.
//!
//! A closed window is replaced only with `wait`, and only by one that was created later, belongs
//! to the same app, and has the title that the first had when it was chosen. Or, also with
//! `takes_replacement`, by the one that its process opens in its place at once.

use std::time::Instant;

use panecam_base::{Error, ErrorKind, NextStep, Result, WindowId};
use panecam_pipeline::{Capture, Lull, Offer, Pointer, Reason, Refresh, Shot, Stance, Steering};
use panecam_pixel::{Rows, Size};

use super::hosting::Host;
use super::matching::{self, Query};
use super::shows::{Role, role_of};
use super::{Desktop, ScreenOptions, WindowInfo, WindowWatch};

/// Of the log lines that hold a window's title. It is unlike our other targets, so that a log which
/// is kept or sent to others gets no titles unless it asks for them.
pub const TITLE_LOG_TARGET: &str = "window_title";

pub(super) struct Follower {
    desktop: Box<dyn Desktop>,
    options: ScreenOptions,
    steering: Steering,
    state: State,
    /// Present while a window is awaited.
    watch: Option<Box<dyn WindowWatch>>,
    /// How many windows were taken up after the start.
    replacements: u64,
    has_logged_delay: bool,
}

enum State {
    /// No window has matched yet.
    Searching(Query),
    Chosen(Box<Host>),
}

impl Follower {
    pub(super) fn by_text(
        desktop: Box<dyn Desktop>,
        text: &str,
        options: &ScreenOptions,
    ) -> Result<Self> {
        let query = Query::new(text, options.window_app.as_deref());
        match query.find(&desktop.windows()?) {
            Ok(window) => Self::by_id(desktop, window.id, options),
            Err(error) if options.wait && error.kind() == ErrorKind::NotFound => {
                let watch = desktop.watch_windows(&|window| !query.matches(window))?;
                log::info!(target: TITLE_LOG_TARGET, "waiting for a window that matches {query}");
                let searching = Self::new(desktop, State::Searching(query), options);
                Ok(Self { watch: Some(watch), ..searching })
            }
            Err(error) => Err(error),
        }
    }

    pub(super) fn by_id(
        desktop: Box<dyn Desktop>,
        id: WindowId,
        options: &ScreenOptions,
    ) -> Result<Self> {
        let missing = |whose: &str| {
            Error::new(ErrorKind::NotFound, format!("there is no window {id}{whose}"))
                .advise(NextStep::ListSources)
        };
        let window = desktop.window(id)?.ok_or_else(|| missing(""))?;
        if window.is_panecams() {
            return Err(Error::invalid("that window is panecam's own; choose another"));
        }
        // Ids are given out again, so a saved one may now be another program's.
        if let Some(app) = &options.window_app
            && !matching::is_of_app(&window, app)
        {
            return Err(missing(&format!(" of {app:?}")));
        }
        let state = State::choose(&*desktop, window, options)?.ok_or_else(|| missing(""))?;
        Ok(Self::new(desktop, state, options))
    }

    /// The user has just pointed at it, so it may be any program's.
    pub(super) fn picked(
        desktop: Box<dyn Desktop>,
        id: WindowId,
        options: &ScreenOptions,
    ) -> Result<Self> {
        Self::by_id(desktop, id, &ScreenOptions { window_app: None, ..options.clone() })
    }

    fn new(desktop: Box<dyn Desktop>, state: State, options: &ScreenOptions) -> Self {
        Self {
            desktop,
            options: options.clone(),
            steering: Steering::default(),
            state,
            watch: None,
            replacements: 0,
            has_logged_delay: false,
        }
    }

    /// `None` before a window is found.
    fn host(&self) -> Option<&Host> {
        match &self.state {
            State::Chosen(host) => Some(host),
            State::Searching(_) => None,
        }
    }

    /// Starts the wait for a replacement once the window has closed.
    fn follow_chosen(&mut self) -> Result<()> {
        let State::Chosen(host) = &mut self.state else { return Ok(()) };
        let polled = host.poll(&*self.desktop, &self.options);
        let Host { chosen, capture, closed_at, .. } = &mut **host;
        if capture.is_closed() && closed_at.is_none() {
            *closed_at = Some(Instant::now());
            let until = if self.options.wait { " until it is opened again" } else { "" };
            log::info!("the window has closed; showing \"No signal\"{until}");
        }
        if capture.is_closed() && self.options.wait && self.watch.is_none() {
            let watch = self.desktop.watch_windows(&|window| {
                window.app != chosen.app && !capture.was_created_since_closing(window.id)
            });
            self.watch = self.unless_unavailable(watch)?;
        }
        self.unless_unavailable(polled).map(drop)
    }

    /// The window to switch to, if there is one.
    fn successor(&mut self) -> Result<Option<WindowInfo>> {
        if let Some(host) =
            self.host().filter(|_| self.options.wait || self.options.takes_replacement)
        {
            let replacement = host.replacement(&*self.desktop);
            if let Some(window) = self.unless_unavailable(replacement)?.flatten() {
                return Ok(Some(window));
            }
        }
        let Some(watch) = &mut self.watch else { return Ok(None) };
        let Some(windows) = watch.windows()? else { return Ok(None) };
        Ok(match &self.state {
            State::Searching(query) => match query.find(&windows) {
                Err(error) if error.kind() == ErrorKind::Ambiguous => {
                    self.log_delay(TITLE_LOG_TARGET, &error);
                    None
                }
                found => found.ok(),
            },
            State::Chosen(host) => windows.into_iter().find(|window| {
                (&window.app, &window.title) == (&host.chosen.app, &host.chosen.title)
                    && host.capture.was_created_since_closing(window.id)
                    && role_of(window) != Some(Role::Console)
            }),
        })
    }

    /// A window system that does not answer is asked again at the next poll.
    fn unless_unavailable<T>(&mut self, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(error) if error.kind() == ErrorKind::Unavailable => {
                self.log_delay(module_path!(), &error);
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }

    fn log_delay(&mut self, target: &str, cause: &Error) {
        if !std::mem::replace(&mut self.has_logged_delay, true) {
            log::warn!(target: target, "still waiting, since {cause}");
        }
    }
}

impl State {
    /// `None` if the window has closed since it was described.
    fn choose(
        desktop: &dyn Desktop,
        chosen: WindowInfo,
        options: &ScreenOptions,
    ) -> Result<Option<Self>> {
        let Some(host) = Host::open(desktop, chosen, options)? else { return Ok(None) };
        let WindowInfo { id, title, app, .. } = &host.chosen;
        let [title, app] = [title, app].map(|name| panecam_base::printable(name));
        log::info!(target: TITLE_LOG_TARGET, "showing \"{title}\" ({app}, window {id})");
        Ok(Some(Self::Chosen(Box::new(host))))
    }
}

impl Capture for Follower {
    fn poll(&mut self) -> Result<()> {
        self.follow_chosen()?;
        let Some(window) = self.successor()? else { return Ok(()) };
        let chosen = State::choose(&*self.desktop, window, &self.options);
        if let Some(state) = self.unless_unavailable(chosen)?.flatten() {
            let old = std::mem::replace(&mut self.state, state);
            if let (State::Chosen(old), State::Chosen(new)) = (old, &mut self.state) {
                // The program's next run is known by the first title.
                new.chosen.title = old.chosen.title;
            }
            self.steer(&self.steering.clone());
            self.watch = None;
            self.replacements += 1;
            self.has_logged_delay = false;
        }
        Ok(())
    }

    fn refresh(&mut self, frame: u64) -> Result<Refresh> {
        match &mut self.state {
            State::Chosen(host) => host.refresh(frame),
            State::Searching(_) => Ok(Refresh::Changed(Rows::NONE)),
        }
    }

    fn shot(&self) -> Option<Shot> {
        self.host()?.shot()
    }

    fn size(&self) -> Option<Size> {
        self.host()?.size()
    }

    fn hold(&self) -> Option<Reason> {
        self.host()?.hold()
    }

    fn lull(&self) -> Option<Lull> {
        self.host()?.lull()
    }

    fn is_window(&self) -> bool {
        true
    }

    fn window(&self) -> Option<WindowId> {
        self.host().map(|host| host.chosen.id)
    }

    fn pointer(&mut self) -> Option<Pointer> {
        let State::Chosen(host) = &mut self.state else { return None };
        host.captures().next()?.pointer()
    }

    fn subject(&self) -> u64 {
        self.replacements << 32 | u64::from(self.host().map_or(0, Host::guest_number))
    }

    fn fallback(&self) -> Option<String> {
        self.host()?.shown()?.fallback()
    }

    fn set_cursor(&mut self, is_shown: bool) -> Result<bool> {
        self.options.cursor = is_shown;
        let State::Chosen(host) = &mut self.state else { return Ok(true) };
        host.captures().try_fold(true, |all, capture| Ok(capture.set_cursor(is_shown)? && all))
    }

    fn steer(&mut self, steering: &Steering) {
        self.steering.clone_from(steering);
        if let State::Chosen(host) = &mut self.state {
            host.steer(steering);
        }
    }

    fn stance(&self) -> Stance {
        self.host().map(Host::stance).unwrap_or_default()
    }

    fn has_focus(&self) -> bool {
        self.host().is_some_and(Host::has_focus)
    }

    fn has_left_out_popup(&self) -> bool {
        self.host().and_then(Host::shown).is_some_and(|capture| capture.has_left_out_popup())
    }

    fn offer(&self) -> Option<Offer> {
        self.host()?.offer()
    }

    fn take_offer(&mut self, offered: Option<WindowId>) {
        if let State::Chosen(host) = &mut self.state {
            host.accept(offered);
        }
    }
}
