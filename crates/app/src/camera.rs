//! Brings the session into line with the user's wishes. The picture changes at once. Each other
//! [`Part`] may be slow, and so changes on a thread of its own.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use eframe::egui::Context;
use panecam::{Error, ErrorKind, Output, OutputSize, Part, Session, Settings, Size, Source, View};

use crate::crop;
use crate::edits::Framing;
use crate::requests::{Request, Requests, wake};

/// For readers to get the placeholder, and the cameras to close.
const CLOSING_PATIENCE: Duration = Duration::from_secs(3);
/// So that a camera which fails as soon as it opens is not opened in a tight loop.
const REOPENING_DELAY: Duration = Duration::from_millis(500);

/// A source as the user knows it.
#[derive(Clone, PartialEq)]
pub struct Choice {
    pub source: Source,
    /// What finds it another day, when its id or number means nothing.
    pub lasting_source: Source,
    /// Another program's text, so it is never logged.
    pub title: String,
    pub app: String,
}

impl Choice {
    pub fn unnamed(source: Source) -> Self {
        Self { lasting_source: source.clone(), source, title: String::new(), app: String::new() }
    }
}

/// Who asked for a source. Only the user's choice is saved.
#[derive(Clone, Copy, PartialEq)]
pub enum Chooser {
    User,
    Profile,
}

pub enum Event {
    /// For the view at this index.
    Opened(usize, Choice, Chooser),
    NotOpened(usize, Error),
    Changed(Part),
    Refused(Part, Error),
}

/// What a thread has to tell.
enum Report {
    /// Of the [`Opening`] with this number.
    Opening(u64, Result<(), Error>),
    Event(Event),
}

/// A source that is being opened for a view.
struct Opening {
    number: u64,
    view: usize,
    choice: Choice,
    chooser: Chooser,
    framing: Framing,
    /// Whether another has been chosen for the view since.
    is_superseded: bool,
}

pub struct Camera {
    pub session: Arc<Session>,
    context: Context,
    outbox: Sender<Report>,
    reports: Receiver<Report>,
    /// What the session was last asked for. A refused part is asked for again only once it changes.
    asked: Settings,
    /// The parts that a thread is working on.
    changing: Vec<Part>,
    openings: Vec<Opening>,
    openings_begun: u64,
    /// Whether the sources showed the pointer when they last had no change under way.
    settled_cursor: bool,
    must_reopen_outputs: bool,
}

impl Camera {
    /// Starts on standby, with no source and no outputs, so that neither can keep the app shut.
    pub fn start(context: &Context, profile: &Settings) -> Result<Self, Error> {
        let mut settings = Settings::new(Source::None);
        for part in [Part::Picture, Part::Capture, Part::Rate] {
            part.copy(profile, &mut settings);
        }
        settings.name.clone_from(&profile.name);
        settings.outputs.clear();
        settings.take_replacement = true;
        settings.views = vec![View::new(Source::None); profile.views.len()];
        let session = Arc::new(Session::start(&settings)?);
        session.set_standby(true);
        let (outbox, reports) = mpsc::channel();
        Ok(Self {
            session,
            context: context.clone(),
            outbox,
            reports,
            settled_cursor: settings.shows_pointer(),
            asked: settings,
            changing: Vec::new(),
            openings: Vec::new(),
            openings_begun: 0,
            must_reopen_outputs: false,
        })
    }

    /// Everything but the sources. When it returns, the crops and the masks are in force.
    pub fn apply(&mut self, wishes: Settings) {
        let wishes = for_cameras(wishes);
        for &part in Part::ALL {
            if self.changing.contains(&part) {
                continue;
            }
            match part {
                Part::Source => {}
                Part::Outputs => self.apply_outputs(&wishes),
                _ if !part.differs(&self.asked, &wishes) => {}
                Part::Picture => self.apply_picture(&wishes),
                Part::Views => self.apply_views(&wishes),
                _ => self.change(part, &wishes, |_| {}),
            }
        }
    }

    /// With the first view's framing.
    fn apply_picture(&mut self, wishes: &Settings) {
        Part::Picture.copy(wishes, &mut self.asked);
        let mut settings = wishes.clone();
        settings.set_all_views([self.guarded(0, &wishes.all_views()[0])]);
        self.report_refusal(self.session.update_part(Part::Picture, &settings));
    }

    fn apply_views(&mut self, wishes: &Settings) {
        let asked = std::mem::replace(&mut self.asked.views, wishes.views.clone());
        for (index, view) in (1..).zip(&wishes.views) {
            if asked.get(index - 1) != Some(view) {
                self.report_refusal(self.session.frame_view(index, &self.guarded(index, view)));
            }
        }
    }

    /// By the time that a framing arrives, its view may have a source that was being opened.
    fn guarded(&self, index: usize, view: &View) -> View {
        let openings = self.openings.iter().filter(|opening| opening.view == index);
        let framing = openings.fold(Framing::of(view), |all, opening| all.and(&opening.framing));
        let mut view = view.clone();
        framing.put_into(&mut view);
        view
    }

    fn report_refusal(&self, outcome: Result<(), Error>) {
        if let Err(error) = outcome {
            let _ = self.outbox.send(Report::Event(Event::Refused(Part::Picture, error)));
        }
    }

    /// So that the wishes for every view are sent again, where the session has something else.
    fn recall_views(&mut self) {
        self.asked.set_all_views(self.session.settings().all_views());
    }

    pub fn add_view(&mut self) -> Result<(), Error> {
        self.session.add_view().map(|_| self.recall_views())
    }

    /// The session cancels what is being opened for this view and for later ones.
    pub fn remove_view(&mut self, index: usize) -> Result<(), Error> {
        self.session.remove_view(index)?;
        self.openings.retain(|opening| opening.view < index);
        self.recall_views();
        Ok(())
    }

    /// The source that was last chosen for a view, until it is open.
    pub fn opening(&self, view: usize) -> Option<&Source> {
        let opening = self.openings.iter().find(|it| it.view == view && !it.is_superseded)?;
        Some(&opening.choice.source)
    }

    /// Whether the pointer has yet to be shown or hidden, as it is wished.
    pub fn is_changing_cursor(&self, is_wished: bool) -> bool {
        [is_wished, self.asked.shows_pointer()] != [self.settled_cursor; 2]
    }

    /// A change waits until nobody reads the camera, and until its rate is known.
    fn apply_outputs(&mut self, wishes: &Settings) {
        let stats = self.session.stats();
        let has_failed = stats.output_size.is_some() && self.session.wait(Duration::ZERO);
        let is_free = stats.is_being_read != Some(true) && !self.changing.contains(&Part::Rate);
        let is_wanted = self.must_reopen_outputs || Part::Outputs.differs(&self.asked, wishes);
        if has_failed || (is_free && is_wanted) {
            let must_close = std::mem::take(&mut self.must_reopen_outputs) || has_failed;
            self.change(Part::Outputs, wishes, move |session| {
                if has_failed {
                    std::thread::sleep(REOPENING_DELAY);
                }
                if must_close {
                    // If this fails, so does the opening that follows.
                    let _ = close_outputs(session);
                }
            });
        }
    }

    fn change(
        &mut self,
        part: Part,
        wishes: &Settings,
        prepare: impl FnOnce(&Session) + Send + 'static,
    ) {
        part.copy(wishes, &mut self.asked);
        self.changing.push(part);
        let wishes = wishes.clone();
        self.spawn(move |session| {
            prepare(session);
            Report::Event(match session.update_part(part, &wishes) {
                Ok(()) => Event::Changed(part),
                Err(error) => Event::Refused(part, error),
            })
        });
    }

    /// Opens `choice` for a view, framed as `view` is. The session drops it if another is chosen for
    /// that view meanwhile.
    pub fn open(&mut self, index: usize, choice: Choice, mut view: View, chooser: Chooser) {
        view.source = choice.source.clone();
        view.wait &= matches!(view.source, Source::Window(_) | Source::WindowId(_));
        view.remember &= view.source == Source::Pick;
        view.window_app.take_if(|_| !matches!(choice.source, Source::Window(_)));
        if may_be_a_screen(&view.source) {
            // The app's own pictures may be on it.
            crop::leave_nothing(&mut view);
        }
        self.openings.iter_mut().for_each(|older| older.is_superseded |= older.view == index);
        self.openings_begun += 1;
        let number = self.openings_begun;
        let framing = Framing::of(&view);
        let is_superseded = false;
        self.openings.push(Opening {
            number,
            view: index,
            choice,
            chooser,
            framing,
            is_superseded,
        });
        self.spawn(move |session| {
            let outcome = match chooser {
                Chooser::User => session.choose_for_view(index, &view),
                Chooser::Profile => session.open_view(index, &view),
            };
            Report::Opening(number, outcome)
        });
    }

    fn spawn(&self, work: impl FnOnce(&Session) -> Report + Send + 'static) {
        let session = Arc::clone(&self.session);
        let outbox = self.outbox.clone();
        let context = self.context.clone();
        std::thread::spawn(move || {
            if outbox.send(work(&session)).is_ok() {
                wake(&context);
            }
        });
    }

    /// It lags behind the wish while an app reads the camera.
    pub fn name(&self) -> &str {
        &self.asked.name
    }

    /// For a camera system that has just been set up.
    pub fn reopen_outputs(&mut self) {
        self.must_reopen_outputs = true;
    }

    pub fn next_event(&mut self) -> Option<Event> {
        loop {
            let event = match self.reports.try_recv().ok()? {
                Report::Opening(number, outcome) => self.end_opening(number, outcome),
                Report::Event(event) => self.end_change(event),
            };
            match &event {
                None => continue,
                // It may list windows.
                Some(Event::NotOpened(_, error)) if error.kind() == ErrorKind::Ambiguous => {}
                Some(Event::NotOpened(_, error) | Event::Refused(_, error)) => {
                    log::warn!("{error}")
                }
                Some(Event::Opened(..) | Event::Changed(_)) => {}
            }
            return event;
        }
    }

    fn end_change(&mut self, event: Event) -> Option<Event> {
        if let Event::Changed(part) | Event::Refused(part, _) = &event {
            self.changing.retain(|other| other != part);
            if *part == Part::Capture {
                self.settled_cursor = self.session.settings().shows_pointer();
            }
        }
        if let Event::Refused(Part::Outputs, _) = event
            && self.session.stats().is_being_read == Some(true)
        {
            // A reader came first, so the change waits again.
            Part::Outputs.copy(&self.session.settings(), &mut self.asked);
            return None;
        }
        Some(event)
    }

    fn end_opening(&mut self, number: u64, outcome: Result<(), Error>) -> Option<Event> {
        let place = self.openings.iter().position(|opening| opening.number == number)?;
        let Opening { view, choice, chooser, .. } = self.openings.remove(place);
        self.recall_views();
        if let Err(error) = outcome {
            return Some(Event::NotOpened(view, error));
        }
        self.openings.retain(|older| older.view != view || older.number > number);
        // Another source may have been opened since.
        let is_current = self.asked.all_views()[view].source == choice.source;
        is_current.then_some(Event::Opened(view, choice, chooser))
    }

    /// Leaves readers with the placeholder, and takes the cameras away.
    pub fn close(&self) {
        stop(&self.session);
    }

    /// Has a signal or a console event end the app in good order.
    pub fn close_on_request(&self, requests: Requests) {
        let session = Arc::clone(&self.session);
        let close = move || {
            // Here, since the window's thread may be stuck on the desktop.
            stop(&session);
            requests.send(Request::End);
            std::thread::sleep(CLOSING_PATIENCE);
            std::process::exit(0);
        };
        if let Err(error) = panecam_program::on_end_request(close) {
            log::warn!("a signal will end the app at once: {error}");
        }
    }
}

fn stop(session: &Arc<Session>) {
    session.set_standby(true);
    let session = Arc::clone(session);
    let (done, stopped) = mpsc::channel();
    // A camera that is just being opened can hold this up for long.
    std::thread::spawn(move || done.send(session.stop()).is_ok());
    let _ = stopped.recv_timeout(CLOSING_PATIENCE);
}

fn close_outputs(session: &Session) -> Result<(), Error> {
    let mut settings = session.settings();
    settings.outputs.clear();
    session.update_part(Part::Outputs, &settings)
}

pub fn may_be_a_screen(source: &Source) -> bool {
    matches!(source, Source::Monitor(_) | Source::MonitorId(_) | Source::Pick)
}

/// The size that the camera has, or will have once nobody reads it.
pub fn wanted_size(profile: &Settings) -> Size {
    match (profile.size, OutputSize::default()) {
        (OutputSize::Fixed(size), _) | (_, OutputSize::Fixed(size)) => size,
        _ => unreachable!("the default size is a fixed one"),
    }
}

/// Without what only the command can do: writing files, and following the source's size.
/// A window that a game replaces is always taken up.
fn for_cameras(mut settings: Settings) -> Settings {
    settings.take_replacement = true;
    settings.size = OutputSize::Fixed(wanted_size(&settings));
    settings.outputs.retain(Output::is_camera);
    if settings.outputs.is_empty() {
        settings.outputs.push(Output::Camera);
    }
    settings
}
