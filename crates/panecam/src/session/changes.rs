//! Takes a running session from one set of settings to another.
//!
//! A change is an edit, which is made to the settings in force at the moment that it takes effect.
//! Sources and images are opened with no lock held, so a slow one delays and undoes no other change.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use panecam_base::lock;
use panecam_pipeline::{Change, Feed, Outputs, SourceThread, Workers};
use panecam_pixel::{Bitmap, Size};

use super::Session;
use crate::settings::table::reopens_source;
use crate::{Error, ErrorKind, FileUse, Output, Part, Result, Settings, Source, sinks, sources};

pub(super) type Edit<'a> = &'a dyn Fn(&mut Settings);

/// What a change needs opened before it can take effect.
#[derive(Default)]
struct Opened {
    /// By their views.
    sources: HashMap<usize, SourceThread>,
    /// `Some(None)` goes back to the card.
    placeholder: Option<Option<Bitmap>>,
}

impl Session {
    /// For an edit that needs nothing opened. It does not wait for its turn.
    pub(super) fn change_picture(&self, edit: Edit<'_>) -> Result<()> {
        let mut settings = lock(&self.shared.settings);
        let new = edited(&settings, edit);
        self.check(&settings, &new)?;
        self.prepare_for_face(&new)?;
        tell_feed(&self.shared.feed, &new, |_| None, None);
        *settings = new;
        Ok(())
    }

    /// The source of the `chosen` view is opened even if it is described as before, and older
    /// choices for that view are cancelled.
    pub(super) fn change(&self, edit: Edit<'_>, chosen: Option<usize>) -> Result<()> {
        self.change_asking(edit, chosen, false)
    }

    /// With `asks_again`, what was remembered for the `chosen` view is not used.
    pub(super) fn change_asking(
        &self,
        edit: Edit<'_>,
        chosen: Option<usize>,
        asks_again: bool,
    ) -> Result<()> {
        let opening = chosen.map(|view| self.shared.choices.begin(view));
        let mut must_open = Vec::from_iter(chosen);
        loop {
            let sources_chosen = self.sources_chosen.load(Ordering::SeqCst);
            let before = self.settings();
            let planned = edited(&before, edit);
            self.check(&before, &planned)?;
            let opened = self.open(&before, &planned, &must_open, chosen.filter(|_| asks_again));

            // Changes take turns from here on. Only the picture can still change meanwhile.
            let mut outputs = lock(&self.outputs);
            if opening.as_ref().is_some_and(|opening| opening.is_superseded()) {
                return Err(Error::new(ErrorKind::Cancelled, "another source was chosen since"));
            }
            let has_opened_only_choice = chosen.is_some()
                && opened.iter().flat_map(|it| it.sources.keys()).all(|&view| Some(view) == chosen);
            if !has_opened_only_choice
                && self.sources_chosen.load(Ordering::SeqCst) != sources_chosen
            {
                must_open = Vec::from_iter(chosen);
                continue;
            }
            let opened = opened?;
            let old = self.settings();
            let new = edited(&old, edit);
            self.check(&old, &new)?;
            self.prepare_for_face(&new)?;
            let unfit = self.adjust_sources(&opened, [&planned, &old], &new)?;
            if !unfit.is_empty() {
                must_open.extend(unfit);
                continue;
            }
            if Part::Outputs.differs(&old, &new) {
                self.change_outputs(&opened, &old, &new, &mut outputs)?;
            }
            let old_sources = self.put_into_effect(edit, opened);
            self.sources_chosen.fetch_add(chosen.is_some().into(), Ordering::SeqCst);
            self.offer_rate(&new, &mut outputs);
            drop(outputs);
            // Closing a source can be slow too.
            drop(old_sources);
            return Ok(());
        }
    }

    fn open(
        &self,
        old: &Settings,
        new: &Settings,
        must_open: &[usize],
        asked_again: Option<usize>,
    ) -> Result<Opened> {
        FileUse::check_existing(new)?;
        let mut opened = Opened::default();
        if Part::Placeholder.differs(old, new) {
            opened.placeholder = Some(sources::make_placeholder(new)?);
        }
        let old_views = old.for_each_view();
        for (view, alone) in new.for_each_view().iter().enumerate() {
            let is_kept = old_views.get(view).is_some_and(|old| !reopens_source(old, alone));
            if is_kept && !must_open.contains(&view) {
                continue;
            }
            if matches!(alone.source, Source::Stdin(_)) {
                let message = "stdin can be opened only at the start; start a new session";
                return Err(Error::invalid(message));
            }
            let open =
                if asked_again == Some(view) { sources::open_asking_again } else { sources::open };
            let capture = open(alone, &self.shared.stop)?;
            opened.sources.insert(view, SourceThread::start(&self.shared.feed, capture)?);
        }
        Ok(opened)
    }

    /// Sets the pointer of each source that will be kept. Returns the views that must be opened
    /// again to suit `new`. Those in `opened` were opened with `planned`, and the rest with `old`.
    fn adjust_sources(
        &self,
        opened: &Opened,
        [planned, old]: [&Settings; 2],
        new: &Settings,
    ) -> Result<Vec<usize>> {
        let [planned, old] = [planned, old].map(Settings::for_each_view);
        let running = lock(&self.sources).clone();
        let mut unfit = Vec::new();
        for (view, new) in new.for_each_view().iter().enumerate() {
            let source = match opened.sources.get(&view) {
                Some(source) => planned.get(view).zip(Some(source)),
                None => old.get(view).zip(running.get(view).map(|source| &**source)),
            };
            let is_fit = match source.filter(|(with, _)| !reopens_source(with, new)) {
                Some((with, source))
                    if with.shows_pointer() != new.shows_pointer() && new.source.is_on_screen() =>
                {
                    source.set_cursor(new.shows_pointer())?
                }
                fitting => fitting.is_some(),
            };
            unfit.extend((!is_fit).then_some(view));
        }
        Ok(unfit)
    }

    /// If it fails, the pointer goes back to what it was, so that nothing has changed.
    fn change_outputs(
        &self,
        opened: &Opened,
        old: &Settings,
        new: &Settings,
        outputs: &mut Workers,
    ) -> Result<()> {
        let size = match opened.sources.get(&0) {
            Some(source) => source.size_at_start(),
            None => self.shared.feed.first_source_size(),
        };
        let outcome = new.canvas(size).and_then(|canvas| self.reopen(new, canvas, outputs));
        if outcome.is_err() && old.shows_pointer() != new.shows_pointer() {
            for source in lock(&self.sources).clone() {
                source.set_cursor(old.shows_pointer())?;
            }
        }
        outcome
    }

    /// Returns the sources that were replaced or removed.
    fn put_into_effect(&self, edit: Edit<'_>, mut opened: Opened) -> Vec<Arc<SourceThread>> {
        let mut settings = lock(&self.shared.settings);
        edit(&mut settings);
        let feed = &self.shared.feed;
        let count = settings.views.len() + 1;
        let mut sources = lock(&self.sources);
        (count..sources.len()).rev().for_each(|view| feed.remove_view(view));
        let kept = count.min(sources.len());
        let mut old = sources.split_off(kept);
        tell_feed(feed, &settings, |view| opened.sources.get(&view), opened.placeholder.take());
        for view in 0..count {
            match (opened.sources.remove(&view).map(Arc::new), sources.get_mut(view)) {
                (Some(new), Some(place)) => old.push(std::mem::replace(place, new)),
                (new, _) => sources.extend(new),
            }
        }
        old
    }

    /// A camera offers the rate that it was opened with, so it is opened again while nobody reads.
    fn offer_rate(&self, settings: &Settings, outputs: &mut Workers) {
        let offered = lock(&self.shared.meter).opened_with().frame_rate;
        if offered != settings.frame_rate
            && self.stats().is_being_read == Some(false)
            && let Err(error) = self.reopen(settings, self.shared.outputs().canvas, outputs)
        {
            log::warn!("the camera still offers its old rate: {error}");
        }
    }

    fn check(&self, old: &Settings, new: &Settings) -> Result<()> {
        new.validate()?;
        if self.shared.stop.is_raised() {
            return Err(Error::invalid("the session has stopped; start a new one"));
        }
        let writes_files = |settings: &Settings| !settings.outputs.iter().all(Output::is_camera);
        let changes_outputs = Part::Outputs.differs(old, new);
        if (writes_files(old) || writes_files(new))
            && (changes_outputs
                || old.frame_rate != new.frame_rate
                || old.is_live() != new.is_live())
        {
            let message =
                "a file cannot change its size, format or pace midway; start a new session";
            return Err(Error::invalid(message));
        }
        if changes_outputs && self.stats().is_being_read == Some(true) {
            let message = "a camera keeps its size, format and name while it is being read; \
                turn the camera off in the app that reads it first";
            return Err(Error::new(ErrorKind::Busy, message));
        }
        Ok(())
    }

    /// If the new outputs do not open, the old ones come back.
    fn reopen(&self, settings: &Settings, canvas: Size, workers: &mut Workers) -> Result<()> {
        // Counts as a running output, or `Session::wait` would return between closing and opening.
        let _running = workers.count_output();
        let old = lock(&self.shared.meter).opened_with().clone();
        let old_canvas = self.shared.outputs().canvas;
        self.open_outputs(settings, canvas, workers).inspect_err(|_| {
            if let Err(error) = self.open_outputs(&old, old_canvas, workers) {
                log::warn!("the camera is gone: {error}");
            }
        })
    }

    fn open_outputs(&self, settings: &Settings, canvas: Size, workers: &mut Workers) -> Result<()> {
        let shared = &self.shared;
        let outputs = Outputs::new(&shared.feed, canvas, settings.engine.internal())?;
        shared.outputs().stop.raise();
        // A failure is kept for `stop`.
        let _ = workers.join();
        lock(&shared.meter).hand_over(&outputs, settings);
        sinks::start_all(settings, settings.frame_limit(), &outputs, workers)
    }
}

/// Each view's source and look change in one frame.
pub(super) fn tell_feed<'a>(
    feed: &Feed,
    settings: &Settings,
    new_source: impl Fn(usize) -> Option<&'a SourceThread>,
    mut placeholder: Option<Option<Bitmap>>,
) {
    feed.set_rate(settings.frame_rate);
    feed.set_follow(settings.follow.internal());
    feed.set_face(
        settings.face.as_ref().map(|it| settings.webcam_choice(it)),
        settings.face_look(),
    );
    for (view, alone) in settings.for_each_view().iter().enumerate() {
        let placeholder = placeholder.take();
        feed.change(Change { view, look: alone.look(), source: new_source(view), placeholder });
    }
}

fn edited(settings: &Settings, edit: Edit<'_>) -> Settings {
    let mut settings = settings.clone();
    edit(&mut settings);
    settings
}
