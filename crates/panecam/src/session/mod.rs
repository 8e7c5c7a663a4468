//! A running camera, as its owner sees it.

mod changes;
mod choices;
mod commands;
#[cfg(all(test, target_os = "linux", feature = "pipewire", feature = "vulkan"))]
mod gpu_loss;
mod meter;
mod views;

pub use commands::Command;

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use panecam_base::{Stop, lock};
use panecam_capture::ScreenLock;
use panecam_pipeline::{Capture, Change, FaceThread, Feed, Outputs, SourceThread, Watch, Workers};

use crate::control::{self, Audience, Listening, Target};
use crate::{
    Error, FileUse, Mode, Output, Part, Preview, PreviewKind, Reply, Result, Settings, Showing,
    Source, Stats, WindowId, sinks, sources,
};
use choices::Choices;
use commands::Ledger;
use meter::Meter;

/// How often the screen's lock is looked at.
const HOUSEKEEPING_INTERVAL: Duration = Duration::from_millis(200);

/// A source that is being shown on its outputs, by threads of its own. Dropping it stops it.
///
/// Threads may share it. A call that is opening a source holds up no other.
pub struct Session {
    shared: Arc<Shared>,
    /// Its lock also makes changes take turns, once they have opened what they need.
    outputs: Mutex<Workers>,
    /// How many chosen sources have been shown, to notice one that came during another change.
    sources_chosen: AtomicU64,
    /// One for each view, until the session stops.
    sources: Mutex<Vec<Arc<SourceThread>>>,
    /// From when a webcam is first chosen until the session stops.
    face: Mutex<Option<FaceThread>>,
    watch: Watch,
    helpers: Mutex<Workers>,
    listening: Mutex<Option<Listening>>,
}

/// What the helper threads need.
pub(crate) struct Shared {
    feed: Arc<Feed>,
    stop: Stop,
    settings: Mutex<Settings>,
    meter: Mutex<Meter>,
    choices: Choices,
    ledger: Mutex<Ledger>,
    raise_window: Mutex<Option<Box<dyn Fn() + Send>>>,
    observer: Mutex<Option<Observer>>,
}

struct Observer {
    tell: Box<dyn Fn(&Stats) + Send>,
    told: Option<(Showing, usize, Option<WindowId>)>,
}

impl Session {
    /// Returns once the source is open and every output is ready. If it fails, no file has changed.
    pub fn start(settings: &Settings) -> Result<Self> {
        settings.validate()?;
        FileUse::check(settings, [])?;
        let placeholder = sources::make_placeholder(settings)?;
        let stop = Stop::default();
        let open = |(view, alone): (usize, &Settings)| {
            let capture = sources::open(alone, &stop).and_then(|it| check_crop(alone, it));
            capture.map_err(|error| settings.about_view(view, error))
        };
        let captures =
            settings.for_each_view().iter().enumerate().map(open).collect::<Result<_>>()?;
        let feed = Feed::new(settings.frame_rate, settings.is_live());
        feed.change(Change { placeholder: Some(placeholder), ..Change::default() });
        Self::start_on(settings, settings.frame_limit(), feed, captures, stop)
    }

    /// Shows a source that the settings do not describe, live and until it is stopped.
    pub(crate) fn start_with(settings: &Settings, capture: Box<dyn Capture>) -> Result<Self> {
        settings.validate()?;
        FileUse::check(settings, [])?;
        let feed = Feed::new(settings.frame_rate, true);
        Self::start_on(settings, None, feed, vec![check_crop(settings, capture)?], Stop::default())
    }

    fn start_on(
        settings: &Settings,
        frame_limit: Option<u64>,
        feed: Arc<Feed>,
        captures: Vec<Box<dyn Capture>>,
        stop: Stop,
    ) -> Result<Self> {
        let canvas = settings.canvas(captures[0].size())?;
        if settings.covered {
            feed.set_mode(Mode::Covered.internal());
        }
        let start = |capture| SourceThread::start(&feed, capture).map(Arc::new);
        let sources: Vec<_> = captures.into_iter().map(start).collect::<Result<_>>()?;
        changes::tell_feed(&feed, settings, |view| Some(&*sources[view]), None);

        let opened = Outputs::new(&feed, canvas, settings.engine.internal())?;
        let meter = Mutex::new(Meter::new(&opened, settings));
        let shared = Arc::new(Shared {
            feed,
            stop,
            settings: Mutex::new(settings.clone()),
            meter,
            choices: Choices::default(),
            ledger: Mutex::new(Ledger::new()),
            raise_window: Mutex::default(),
            observer: Mutex::default(),
        });
        let outputs = Workers::default();
        let session = Self {
            shared: Arc::clone(&shared),
            sources: Mutex::new(sources),
            face: Mutex::default(),
            watch: outputs.watch(),
            outputs: Mutex::new(outputs),
            sources_chosen: AtomicU64::default(),
            helpers: Mutex::default(),
            listening: Mutex::default(),
        };
        // Before the first frame, in case the screen is locked already.
        let mut screen_lock = None;
        shared.follow_lock(&mut screen_lock);
        session.prepare_for_face(settings)?;
        if !settings.outputs.iter().all(Output::is_camera) {
            shared.feed.await_face(canvas);
        }
        sinks::start_all(settings, frame_limit, &opened, &mut lock(&session.outputs))?;
        if shared.feed.is_live() {
            lock(&session.helpers).spawn_helper("house", move || shared.keep_house(screen_lock))?;
        }
        Ok(session)
    }

    fn prepare_for_face(&self, settings: &Settings) -> Result<()> {
        let mut thread = lock(&self.face);
        if settings.face.is_some() && thread.is_none() && !self.shared.stop.is_raised() {
            *thread = Some(FaceThread::start(&self.shared.feed, sources::open_webcam)?);
        }
        Ok(())
    }

    /// The settings in force.
    pub fn settings(&self) -> Settings {
        lock(&self.shared.settings).clone()
    }

    /// Changes the settings. The source and the picture change together, from the next frame on,
    /// and readers are not interrupted. If it fails, the old settings stay in force.
    ///
    /// Cameras have to be opened again for a new `size`, `format`, `matrix`, `range`, `engine`,
    /// `outputs`, `name` or `frames`. While an app is reading one, that is refused as
    /// [`Busy`](crate::ErrorKind::Busy). A session that writes files can change none of those, nor
    /// its rate. A reader gets no higher rate than it agreed to.
    ///
    /// It returns once a new source is open. What other threads change meanwhile takes effect at
    /// once, and stays. If one chooses another source, this is [`Cancelled`](crate::ErrorKind::Cancelled).
    pub fn update(&self, settings: &Settings) -> Result<()> {
        let old = self.settings();
        let is_choice = (&old.source, old.wait) != (&settings.source, settings.wait);
        let edit = |now: &mut Settings| {
            crate::settings::table::copy_changes(&old, settings, now);
            if is_choice {
                copy_source(settings, now);
            }
        };
        if Part::ALL.iter().all(|&part| part == Part::Picture || !part.differs(&old, settings)) {
            return self.change_picture(&edit);
        }
        self.change(&edit, is_choice.then_some(0))
    }

    /// Like [`Session::update`], but takes only one part from `settings`. So a program can leave
    /// each slow part to a thread of its own, and a part that is refused holds back no other.
    ///
    /// [`Part::Source`] always opens the source, and brings the crop with it. The masks stay.
    pub fn update_part(&self, part: Part, settings: &Settings) -> Result<()> {
        match part {
            Part::Picture => self.change_picture(&|now| part.copy(settings, now)),
            Part::Source => self.change(&|now| copy_source(settings, now), Some(0)),
            _ => self.change(&|now| part.copy(settings, now), None),
        }
    }

    /// Updates [`Part::Source`], and has [`Source::Pick`](crate::Source::Pick) ask again, whatever
    /// was remembered.
    pub fn switch(&self, settings: &Settings) -> Result<()> {
        self.change_asking(&|now| copy_source(settings, now), Some(0), true)
    }

    /// Takes effect for every frame that is begun after this returns.
    pub fn obey(&self, command: Command) {
        self.shared.obey(command, Audience::Named);
    }

    /// Covers this camera and every other of this user, if any is uncovered. Otherwise each goes
    /// back to what it was. It is what `panecam ctl toggle` does, and fails as
    /// [`control_all`](crate::control_all) does.
    ///
    /// This session is covered first, even if it does not listen. The call can wait seconds for a
    /// program that is suspended, so give each its own thread.
    pub fn toggle_all(&self) -> Result<Vec<Reply>> {
        control::toggle_all_with(&*self.shared)
    }

    /// Covers, freezes or resumes the picture. It is short for [`Command::SetMode`].
    pub fn set_mode(&self, mode: Mode) {
        self.obey(Command::SetMode(mode));
    }

    /// On standby the outputs send the placeholder whatever the [`Mode`], so that a source can be
    /// previewed in private. It is no [`Command`], so that no other program can end it.
    pub fn set_standby(&self, is_on_standby: bool) {
        self.shared.feed.set_stopped(is_on_standby);
    }

    /// Obeys this user's [`control`](crate::control) commands and `panecam ctl`, under the camera's
    /// present name, until the session stops. Call it again after changing the name.
    ///
    /// A session that only converts files, or takes a single picture, does not listen.
    pub fn listen(&self) -> Result<()> {
        let settings = self.settings();
        let mut listening = lock(&self.listening);
        let is_lasting = settings.is_live() && settings.frame_limit() != Some(1);
        let is_new = listening.as_ref().is_none_or(|listening| listening.name != settings.name);
        if is_lasting && is_new && !self.shared.stop.is_raised() {
            *listening = Some(Listening::start(&settings.name, &self.shared)?);
        }
        Ok(())
    }

    /// Sets what [`raise`](crate::raise) calls, on another thread, while the session listens.
    pub fn on_raise(&self, raise_window: impl Fn() + Send + 'static) {
        *lock(&self.shared.raise_window) = Some(Box::new(raise_window));
    }

    /// Has `tell` called soon, and after each change of what viewers get, of the view or of the
    /// window on offer, while the session is live. It runs on the thread that watches the screen's
    /// lock, and so must not block.
    pub fn on_change(&self, tell: impl Fn(&Stats) + Send + 'static) {
        *lock(&self.shared.observer) = Some(Observer { tell: Box::new(tell), told: None });
    }

    /// A way to watch the source or the output. It does not keep the session running.
    pub fn preview(&self, kind: PreviewKind) -> Preview {
        Preview::new(&self.shared, kind)
    }

    /// Waits for every output to end by itself, and tells whether they have.
    pub fn wait(&self, timeout: Duration) -> bool {
        self.watch.wait(timeout)
    }

    /// The work done so far. It can still be read after [`Session::stop`].
    pub fn stats(&self) -> Stats {
        self.shared.stats()
    }

    pub(crate) fn feed(&self) -> &Feed {
        &self.shared.feed
    }

    /// Stops, completes the files, and returns the first failure of the source or of any output.
    ///
    /// A camera's readers get the placeholder last, since some go on showing their last frame.
    pub fn stop(&self) -> Result<()> {
        self.shared.outputs().stop.raise();
        self.shared.stop.raise();
        let mut outputs = lock(&self.outputs);
        // Again, since a change on another thread may have opened new ones meanwhile.
        self.shared.outputs().stop.raise();
        let outcome = outputs.join();
        drop(outputs);
        // After the outputs, one of which may be owed a frame.
        drop(lock(&self.face).take());
        drop(std::mem::take(&mut *lock(&self.sources)));
        drop(lock(&self.listening).take());
        outcome.and(lock(&self.helpers).join())
    }
}

/// With the crop, since a crop suits only the source that it was made for.
fn copy_source(from: &Settings, to: &mut Settings) {
    Part::Source.copy(from, to);
    to.crop = from.crop;
    to.fullscreen_crop = from.fullscreen_crop;
}

fn check_crop(settings: &Settings, capture: Box<dyn Capture>) -> Result<Box<dyn Capture>> {
    let crop = settings.look().crop_for(capture.stance());
    capture.size().map(|size| crop.apply(size)).transpose().map_err(Error::plan)?;
    Ok(capture)
}

impl Shared {
    fn keep_house(&self, mut screen_lock: Option<ScreenLock>) {
        while !self.stop.wait(HOUSEKEEPING_INTERVAL) {
            self.follow_lock(&mut screen_lock);
            lock(&self.meter).measure();
            let status = self.feed.status();
            let now = (status.showing, status.view, status.offer.map(|offer| offer.window));
            if let Some(Observer { tell, told }) = &mut *lock(&self.observer)
                && told.replace(now) != Some(now)
            {
                tell(&self.stats());
            }
        }
    }

    fn follow_lock(&self, screen_lock: &mut Option<ScreenLock>) {
        let matters = |settings: &Settings| {
            let is_private =
                settings.face.is_some() || settings.sources().any(Source::is_on_screen);
            settings.cover_on_lock && is_private
        };
        let matters = matters(&lock(&self.settings));
        screen_lock.take_if(|_| !matters);
        let is_locked = matters && screen_lock.get_or_insert_with(ScreenLock::watch).is_locked();
        if is_locked != self.feed.status().is_screen_locked {
            // First, since a host program's logger may block.
            self.feed.set_screen_locked(is_locked);
            log::info!(
                "the screen is {}",
                if is_locked { "locked; showing the placeholder" } else { "unlocked" }
            );
        }
    }

    pub(crate) fn outputs(&self) -> Arc<Outputs> {
        Arc::clone(lock(&self.meter).outputs())
    }

    fn stats(&self) -> Stats {
        let stats = lock(&self.meter).stats();
        Stats { is_opening_source: self.choices.is_opening(stats.view), ..stats }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // Whoever cares about the outcome has called `stop`.
        let _ = self.stop();
    }
}

impl std::fmt::Debug for Session {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Session").field("settings", &self.settings()).finish_non_exhaustive()
    }
}
