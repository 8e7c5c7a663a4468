//! Where the app is: in its window, in the tray, or on its way out.

use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use eframe::egui::{Context, UserAttentionType, ViewportCommand};
use panecam::{Command, Mode};

use super::App;
use crate::requests::Request;
use crate::tray::{Look, Tray};

/// At login, the tray may come after the app.
const TRAY_PATIENCE: Duration = Duration::from_secs(10);
/// So that a double click on the window's button does not answer its own question.
const READING_TIME: Duration = Duration::from_millis(700);

pub struct Presence {
    requests: Receiver<Request>,
    pub tray: Tray,
    look: Option<Look>,
    is_focused: bool,
    /// Whether the window is hidden, with only the tray to bring it back.
    pub is_stowed: bool,
    /// Since when it has been so, with no tray.
    stranded_since: Option<Instant>,
    /// When the user was asked whether to quit, until they answer.
    pub question: Option<Instant>,
}

impl Presence {
    pub fn new(context: &Context, requests: Receiver<Request>) -> Self {
        let tray = Tray::new(context);
        Self {
            requests,
            tray,
            look: None,
            is_focused: false,
            is_stowed: false,
            stranded_since: None,
            question: None,
        }
    }

    pub fn is_waiting(&self) -> bool {
        self.stranded_since.is_some()
    }
}

impl App {
    pub(super) fn follow_requests(&mut self, context: &Context) {
        while let Ok(request) = self.presence.requests.try_recv() {
            self.read_stats();
            match (request, self.stats.mode) {
                (Request::Show, _) => self.raise(context),
                (Request::Uncover, Mode::Covered) => self.obey(Command::Toggle(Mode::Covered)),
                // Nobody has seen yet what viewers would get.
                (Request::Thaw, Mode::Frozen) if self.is_preparing => self.raise(context),
                (Request::Thaw, Mode::Frozen) => self.obey(Command::Toggle(Mode::Frozen)),
                (Request::Stop, _) => self.stop(),
                (Request::Quit, _) if self.must_ask() => self.ask_before_quitting(context),
                (Request::Quit | Request::End, _) => self.end(),
                _ => {}
            }
        }
    }

    pub(super) fn follow_closing(&mut self, context: &Context) {
        if !context.input(|input| input.viewport().close_requested()) {
            return;
        }
        context.send_viewport_cmd(ViewportCommand::CancelClose);
        // On Wayland a logout comes as such a request, and waits for the window to go.
        let may_be_logout = panecam::is_wayland() && !self.presence.is_focused;
        if self.must_ask() {
            self.ask_before_quitting(context);
        } else if self.presence.tray.is_shown() && !may_be_logout {
            self.stow(context);
        } else {
            self.end();
        }
    }

    /// While there may be viewers. A second request is an answer, since Wayland may leave the
    /// question out of sight.
    fn must_ask(&self) -> bool {
        let is_unknown = self.is_started() && self.stats.output_size.is_some();
        let is_read = self.stats.is_being_read.unwrap_or(is_unknown);
        let has_answered = self.presence.question.is_some_and(|at| at.elapsed() > READING_TIME);
        (is_read || self.interface.has_shared_window()) && !has_answered
    }

    pub(super) fn follow_focus(&mut self, context: &Context) {
        // Only the raw input is kept up while the window is hidden.
        let is_focused =
            context.input(|input| input.raw.focused && input.viewport().visible() != Some(false));
        if !is_focused {
            self.interface.stop_recording_keys();
        }
        if !std::mem::replace(&mut self.presence.is_focused, is_focused) && is_focused {
            // At login, the app is there before the windows that it shows.
            self.look_again_for(self.stats.view);
        }
    }

    fn ask_before_quitting(&mut self, context: &Context) {
        self.presence.question.get_or_insert_with(Instant::now);
        self.raise(context);
    }

    /// Wayland lets no window hide itself, so there it is only minimised.
    pub fn stow(&mut self, context: &Context) {
        self.presence.question = None;
        self.presence.is_stowed = self.store.preferences.tray && !panecam::is_wayland();
        context.send_viewport_cmd(match self.presence.is_stowed {
            true => ViewportCommand::Visible(false),
            false => ViewportCommand::Minimized(true),
        });
    }

    fn raise(&mut self, context: &Context) {
        self.presence.is_stowed = false;
        for command in [
            ViewportCommand::Visible(true),
            ViewportCommand::Minimized(false),
            ViewportCommand::Focus,
            // For desktops that let no program take the keyboard.
            ViewportCommand::RequestUserAttention(UserAttentionType::Informational),
        ] {
            context.send_viewport_cmd(command);
        }
        context.request_repaint();
    }

    pub(super) fn follow_tray(&mut self, context: &Context) {
        let look = self.store.preferences.tray.then(|| self.look_of_tray());
        let presence = &mut self.presence;
        if presence.look != look {
            presence.look.clone_from(&look);
            presence.tray.set(look);
        }
        let is_stranded = presence.is_stowed && !presence.tray.is_shown();
        presence.stranded_since =
            is_stranded.then(|| presence.stranded_since.unwrap_or_else(Instant::now));
        if presence.stranded_since.is_some_and(|since| since.elapsed() > TRAY_PATIENCE) {
            self.raise(context);
        }
    }

    /// It has no Start, since nobody would see what that sends.
    fn look_of_tray(&self) -> Look {
        let mut menu = vec![(Request::Show, "tray-show")];
        if self.is_started() {
            menu.extend(match self.stats.mode {
                Mode::Covered => &[(Request::Uncover, "tray-uncover")][..],
                Mode::Frozen => &[(Request::Cover, "cover"), (Request::Thaw, "tray-thaw")],
                _ => &[(Request::Cover, "cover"), (Request::Freeze, "freeze")],
            });
            menu.push((Request::Stop, "stop"));
        }
        menu.push((Request::Quit, "quit"));
        Look {
            tooltip: self.title.clone(),
            lamp: self.is_started().then(|| self.state().1),
            menu: menu.into_iter().map(|(request, id)| (request, self.words.get(id))).collect(),
        }
    }

    pub fn end(&mut self) -> ! {
        self.camera.close();
        self.store.save().unwrap_or_else(|error| log::warn!("{error}"));
        // Windows would go on showing the icon of a process that has gone.
        self.presence.tray.set(None);
        // Nothing is left to do, and the rest has no time limit: the drivers are torn down, a source
        // is joined, and eframe ends only if one more event comes for the window that it has closed.
        std::process::exit(0);
    }
}
