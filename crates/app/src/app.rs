//! The app's state, and what it does between pictures of itself.

mod files;
mod presence;
mod sources;
mod views;

pub use views::Subject;

use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::egui::{Context, Ui, ViewportCommand};
use panecam::{Command, Crop, Error, Mode, Part, PreviewKind, Reason, Session, Stance, Stats};

use crate::camera::{self, Camera, Event};
use crate::catalog::Catalog;
use crate::checkup::{Checkup, Task};
use crate::errand::Errand;
use crate::hotkey::{Action, Hotkey};
use crate::preferences::Preferences;
use crate::previews::{self, LivePreview};
use crate::requests::{Request, Requests, wake};
use crate::shelf::Shelf;
use crate::slot::Slot;
use crate::store::Store;
use crate::trouble::Trouble;
use crate::ui::{self, Interface};
use crate::veil::Veil;
use crate::words::Words;
use crate::{crop, file_dialog, tray};
use presence::Presence;

/// How soon the signs follow what happens outside the app.
const STATUS_INTERVAL: Duration = Duration::from_millis(500);

pub struct App {
    /// The user's wishes. Nothing but a command of theirs changes it.
    pub store: Store,
    pub words: Words,
    pub camera: Camera,
    /// How the run stands. The session owns that, and this is its last report.
    pub stats: Stats,
    pub catalog: Catalog,
    pub checkup: Checkup,
    pub source_preview: LivePreview,
    /// A small one, for the strip of views.
    pub thumbnail_preview: LivePreview,
    pub output_preview: LivePreview,
    pub hotkey: Hotkey,
    /// One for each of the session's views.
    pub slots: Vec<Slot>,
    /// Whether the app has frozen the picture, until the user has seen what they chose.
    pub is_preparing: bool,
    pub veil: Veil,
    pub camera_failure: Option<Error>,
    /// The last, until it is dismissed or put right.
    pub trouble: Option<Trouble>,
    pub presence: Presence,
    file_dialog: Errand<file_dialog::Answer>,
    pub interface: Interface,
    /// Those that have been put into effect.
    preferences: Option<Preferences>,
    last_subject: Subject,
    /// The view that a switch is waiting for, and since when.
    awaited: Option<(usize, Instant)>,
    shelf: Shelf,
    title: String,
}

impl App {
    pub fn new(context: &Context, store: Store) -> Result<Self, Error> {
        ui::theme::install(context);
        #[cfg(all(windows, debug_assertions))]
        crate::widget_list::write_if_asked(context);
        // Otherwise a slow hand, or a busy machine, turns a click into nothing.
        context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
        let camera = Camera::start(context, &store.profile.settings)?;
        let session = Arc::clone(&camera.session);
        let (requests, inbox) = Requests::open(context, &session);
        camera.close_on_request(requests.clone());
        tray::send_clicks_to(requests.clone());
        let hotkey = Hotkey::new(context, &session, requests.clone());
        session.on_raise(move || requests.send(Request::Show));
        let window = context.clone();
        session.on_change(move |_| wake(&window));
        wake_for_readers(context, &session);
        let preview = |kind, interval| LivePreview::start(context, session.preview(kind), interval);
        let slots: Vec<_> = store.profile.settings.all_views().into_iter().map(Slot::new).collect();
        let mut app = Self {
            words: Words::new(store.preferences.language),
            stats: session.stats(),
            catalog: Catalog::start(context),
            checkup: Checkup::default(),
            source_preview: preview(PreviewKind::Source, previews::SMOOTH),
            thumbnail_preview: preview(PreviewKind::Source, views::THUMBNAIL_INTERVAL),
            output_preview: preview(PreviewKind::Output, previews::SMOOTH),
            hotkey,
            is_preparing: false,
            veil: Veil::default(),
            camera_failure: None,
            trouble: None,
            presence: Presence::new(context, inbox),
            file_dialog: Errand::default(),
            interface: Interface::default(),
            preferences: None,
            last_subject: (slots[0].id, Stance::default()),
            awaited: None,
            shelf: Shelf::open(store.profile.path()),
            title: String::new(),
            slots,
            store,
            camera,
        };
        app.follow_preferences(context);
        app.listen();
        app.restore_sources();
        if app.store.preferences.suggest_setup || cfg!(windows) {
            app.check(context, Task::Glance);
        }
        Ok(app)
    }

    fn listen(&self) {
        self.camera.session.listen().unwrap_or_else(|error| log::warn!("{error}"));
    }

    pub fn is_started(&self) -> bool {
        self.stats.showing.reason() != Some(Reason::Stopped)
    }

    pub fn start_or_stop(&mut self) {
        if self.is_started() {
            self.stop();
        } else if self.slot().choice.is_some() {
            self.resume();
            if self.store.profile.settings.covered {
                self.obey(Command::SetMode(Mode::Covered));
            }
            self.camera.session.set_standby(false);
            self.read_stats();
        }
    }

    /// With nothing chosen, the window is drawn only when something has changed. Without a GPU,
    /// each drawing is dear.
    fn is_at_rest(&self) -> bool {
        self.slots.iter().all(Slot::is_blank)
            && !self.is_started()
            && !self.store.has_changed()
            && !self.interface.is_moving()
            && !self.hotkey.is_waiting()
            && !self.presence.is_waiting()
    }

    fn stop(&mut self) {
        self.camera.session.set_standby(true);
        self.read_stats();
    }

    /// Goes live. It vouches for the view and its masks only if the user has them before their eyes.
    pub fn resume(&mut self) {
        if self.interface.shows_masks_in_place && !self.stats.stance.is_guest() {
            self.slot_mut().is_unconfirmed = false;
            self.uncover_former_places();
        }
        self.apply();
        // As late as can be, since the session may have gone on to another view.
        self.read_stats();
        let has_looked = self.interface.shows_masks_in_place;
        self.camera.session.obey(if has_looked {
            Command::SetMode(Mode::Live)
        } else {
            Command::GoLive
        });
        self.read_stats();
    }

    pub fn toggle(&mut self, mode: Mode) {
        if self.is_started() {
            let shows_it = mode == Mode::Frozen && self.stats.mode == Mode::Frozen;
            if shows_it && self.is_preparing && self.interface.shows_masks_in_place {
                self.slot_mut().is_unconfirmed = false;
            }
            self.obey(Command::Toggle(mode));
        }
    }

    pub fn obey(&mut self, command: Command) {
        // A mask that was drawn in this very frame must be in force before anything is shown.
        self.apply();
        self.camera.session.obey(command);
        self.read_stats();
    }

    /// The one that the editor shows.
    pub fn crop(&self) -> Crop {
        self.slot().crop(self.stats.stance)
    }

    /// Not while another window has taken the view's place, or it is unknown which crop it needs.
    pub fn can_edit(&self) -> bool {
        self.slot().choice.is_some()
            && matches!(self.stats.stance, Stance::Ordinary | Stance::FullScreen)
    }

    /// It can be undone, and viewers see no more than before until the user agrees.
    pub fn set_crop(&mut self, crop: Crop) {
        let crop = self.in_shape(crop);
        if self.can_edit() && crop != self.crop() {
            let stance = self.stats.stance;
            self.slot_mut().begin_edit();
            self.slot_mut().put_crop(stance, crop);
        }
    }

    /// With wider margins, if the crop's shape is locked.
    pub fn in_shape(&self, crop: Crop) -> Crop {
        match (self.stats.source_size, self.aspect()) {
            (Some(size), Some(aspect)) => crop::trimmed(crop, size, aspect),
            _ => crop,
        }
    }

    /// The shape that the crop is locked to.
    pub fn aspect(&self) -> Option<f32> {
        let size = camera::wanted_size(&self.store.profile.settings);
        self.store.preferences.lock_aspect.then(|| size.width as f32 / size.height as f32)
    }

    pub fn check(&mut self, context: &Context, task: Task) {
        self.checkup.start(context, &self.store.profile.settings.name, task);
    }

    pub fn try_camera_again(&mut self, context: &Context) {
        self.camera.reopen_outputs();
        self.check(context, Task::Examine);
    }

    fn handle(&mut self, context: &Context, event: Event) {
        match event {
            Event::Opened(index, choice, chooser) => {
                self.show_opened(context, index, choice, chooser);
            }
            Event::NotOpened(index, error) => self.show_not_opened(context, index, &error),
            Event::Changed(Part::Outputs) => {
                self.camera_failure = None;
                // A mended profile may have renamed the camera.
                self.listen();
            }
            Event::Changed(_) => {}
            Event::Refused(Part::Outputs, error)
                if self.camera.session.stats().output_size.is_none() =>
            {
                self.camera_failure = Some(error);
                self.check(context, Task::Examine);
            }
            Event::Refused(part, error) => {
                if part == Part::Capture {
                    // The switch goes back, so that it never says the pointer is hidden while it shows.
                    let panecam::Settings { cursor, highlight, .. } =
                        self.camera.session.settings();
                    self.store.profile.settings.cursor = cursor;
                    self.store.profile.settings.highlight = highlight;
                }
                self.trouble = Some(Trouble::of_error("notice-change", &error));
            }
        }
    }

    fn put_right(&mut self, what: &str) {
        self.trouble.take_if(|trouble| trouble.what == what);
    }

    fn follow_preferences(&mut self, context: &Context) {
        let new = self.store.preferences.clone();
        let old = self.preferences.replace(new.clone());
        if old.is_none_or(|old| (old.language, old.theme) != (new.language, new.theme)) {
            self.words = Words::new(new.language);
            ui::theme::choose(context, new.theme);
        }
    }

    /// A key is taken from other programs only while it has something to do.
    fn bind_keys(&mut self, context: &Context) {
        let has_use = |action| match action {
            _ if self.interface.is_recording_keys() => false,
            Action::Cover => true,
            Action::NextView => self.slots.len() > 1,
            Action::TakeOffer => self.stats.offer.is_some() || self.stats.stance == Stance::Offered,
            Action::Zoom | Action::Freeze => self.is_started(),
            Action::NextFace => self.is_started() && self.stats.face.layout.is_some(),
        };
        let wanted = Action::ALL.map(|it| has_use(it).then(|| self.store.preferences.keys(it)));
        #[cfg(target_os = "linux")]
        self.hotkey.ask_desktop(&self.store.preferences, &self.words);
        match self.hotkey.own.as_mut().and_then(|own| own.bind(wanted)) {
            Some(Ok(())) => self.put_right("notice-hotkey"),
            Some(Err(name)) => self.trouble = Some(Trouble::new("notice-hotkey", name)),
            None => return,
        }
        context.request_repaint();
    }

    /// Takes note of what the session says of the view that it shows.
    fn follow_source(&mut self) {
        if self.camera.opening(self.stats.view).is_some() {
            return;
        }
        self.slot_mut().is_window = self.stats.is_source_a_window;
        let is_measured = self.can_edit() && self.stats.source_size.is_some();
        if is_measured && std::mem::take(&mut self.slot_mut().must_take_shape) {
            let (stance, crop) = (self.stats.stance, self.in_shape(self.crop()));
            if crop != self.crop() {
                self.slot_mut().put_crop(stance, crop);
            }
        }
    }

    /// For another pointer the desktop is asked again, and anything may come of it.
    fn distrust_shares(&mut self) {
        if panecam::is_wayland()
            && self.camera.is_changing_cursor(self.store.profile.settings.shows_pointer())
        {
            for slot in self.slots.iter_mut().filter(|slot| slot.is_picked()) {
                slot.is_window = false;
                slot.is_unconfirmed |= slot.wish.remember;
            }
        }
    }

    fn apply(&mut self) {
        if !self.is_started() {
            self.slots.iter_mut().for_each(|slot| slot.edits.uncover_all());
        }
        self.distrust_shares();
        let slots = self.slots.iter().enumerate();
        let lasting = slots.clone().filter(|(index, slot)| *index == 0 || !slot.is_blank());
        self.store.profile.settings.set_all_views(lasting.map(|(_, slot)| slot.to_save()));
        let mut wishes = self.store.profile.settings.clone();
        if wishes.placeholder.is_none() && wishes.placeholder_text.trim().is_empty() {
            // The app's language need not be the system's.
            wishes.placeholder_text = self.words.get("state-no-signal");
        }
        wishes.set_all_views(slots.map(|(index, slot)| {
            let size = self.stats.source_size.filter(|_| index == self.stats.view);
            let size = size.filter(|_| !self.stats.stance.is_guest());
            slot.for_viewers(size, self.veil.lets_viewers_see_the_screen())
        }));
        self.camera.apply(wishes);
    }

    /// A view of a screen has no picture until the veil is down, so a switch to it waits for that.
    fn follow_veil(&mut self, context: &Context) {
        self.distrust_shares();
        let must_look = self.stats.showing.reason() == Some(Reason::MasksMayHaveMoved);
        let is_on_air = self.is_started() && self.stats.mode == Mode::Live && !must_look;
        let shows_screen = self.slot().may_show_the_app();
        let next = self.stats.next_view.and_then(|view| self.slots.get(view));
        let awaits_screen = next.is_some_and(Slot::may_show_the_app);
        let was_down = self.veil.lets_viewers_see_the_screen();
        self.veil.follow(context, is_on_air && (shows_screen || awaits_screen));
        if shows_screen && !was_down && self.veil.lets_viewers_see_the_screen() {
            // A slow capture may have begun before the veil. None from before a standby is sent.
            self.camera.session.set_standby(true);
            self.camera.session.set_standby(false);
        }
    }
}

/// Readers come and go, and outputs fail, also while the app is at rest.
fn wake_for_readers(window: &Context, session: &Arc<Session>) {
    let (window, session) = (window.clone(), Arc::downgrade(session));
    let look = move || {
        let session = session.upgrade()?;
        let Stats { is_being_read, readers, output_size, output_rate, face, .. } = session.stats();
        let outputs = (output_size, output_rate.round(), session.wait(Duration::ZERO));
        Some((is_being_read, readers, outputs, face.open_webcam.is_some()))
    };
    std::thread::spawn(move || {
        let mut last = look();
        while last.is_some() {
            std::thread::sleep(STATUS_INTERVAL);
            let new = look();
            if std::mem::replace(&mut last, new) != last {
                wake(&window);
            }
        }
    });
}

impl eframe::App for App {
    /// Also runs while the window is hidden.
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        while let Some(event) = self.camera.next_event() {
            self.handle(context, event);
        }
        // First, so that the figures are from after whatever the key has asked for.
        let key = self.hotkey.poll();
        self.follow_requests(context);
        self.read_stats();
        self.follow_focus(context);
        self.follow_closing(context);
        self.follow_source();
        if self.checkup.poll() {
            self.camera.reopen_outputs();
        }
        self.follow_file_dialog(context);
        self.follow_preferences(context);
        self.is_preparing &= self.is_started() && self.stats.mode != Mode::Live;
        self.follow_veil(context);
        self.bind_keys(context);
        self.apply();
        self.follow_news(context, key);
        if let Err(error) = self.store.save_if_due() {
            log::warn!("{error}");
            self.trouble = Some(Trouble::of_error("notice-save", &error));
        }
        // The task bar tells what is on camera, even with the window minimised.
        let title = format!("{} – panecam", self.words.get(self.state().0));
        if self.title != title {
            self.title.clone_from(&title);
            context.send_viewport_cmd(ViewportCommand::Title(title));
        }
        self.follow_tray(context);
        self.keep_shared_window_current(context);
        if !self.is_at_rest() {
            context.request_repaint_after(STATUS_INTERVAL);
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
        self.veil.note_drawn(ui.ctx());
        // Before this frame is seen, since it may name new keys or ask for some.
        self.bind_keys(ui.ctx());
        self.apply();
        if !self.is_at_rest() {
            ui.ctx().request_repaint_after(STATUS_INTERVAL);
        }
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        self.end();
    }
}
