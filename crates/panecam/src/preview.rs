//! Small pictures for a user interface. They are made only when asked for, on the asker's thread.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use panecam_pipeline::{Change, Feed, Previewer, SourceThread, Thumbnail};

use crate::session::Shared;
use crate::{Error, ErrorKind, Reason, Result, Settings, Size, Source, Stance, sources};

/// Some window systems send their first picture a little after being asked.
const THUMBNAIL_PATIENCE: Duration = Duration::from_secs(3);
const THUMBNAIL_RETRY_INTERVAL: Duration = Duration::from_millis(20);

/// What a [`Preview`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PreviewKind {
    /// All of the source of the view that is shown: not cropped, mirrored, frozen or covered.
    Source,
    /// What the outputs send.
    Output,
    /// The same, for a window that viewers get. Like a reader of the camera, it has the webcam opened.
    Shared,
    /// All of the webcam's picture, whatever the outputs show. The webcam is open for as long as this
    /// is polled, but not beyond the next cover, standby, locked screen or turning off of the face.
    Face,
}

/// A picture for a user interface.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Snapshot {
    /// Its own size.
    pub size: Size,
    /// The size of what it shows, before it was shrunk.
    pub full_size: Size,
    /// For [`PreviewKind::Source`], the view that it shows and how that stood. The session may have
    /// gone on to another by the time that the picture is drawn.
    pub origin: Option<(usize, Stance)>,
    /// Red, green, blue and 255 for each pixel; tight rows, top row first.
    pub rgba: Vec<u8>,
}

/// Looks into a [`Session`](crate::Session), from any thread. It costs nothing between calls.
pub struct Preview {
    session: Weak<Shared>,
    kind: PreviewKind,
    previewer: Previewer,
    face_permit: u64,
}

impl Preview {
    pub(crate) fn new(session: &Arc<Shared>, kind: PreviewKind) -> Self {
        let face_permit = session.outputs().feed.face_permit();
        Self {
            session: Arc::downgrade(session),
            kind,
            previewer: Previewer::default(),
            face_permit,
        }
    }

    /// Whether one of [`PreviewKind::Face`] has come to its end, so that it takes a new one to go on.
    pub fn has_ended(&self) -> bool {
        let permit = self.session.upgrade().map(|it| it.outputs().feed.face_permit());
        permit.is_none_or(|permit| self.kind == PreviewKind::Face && permit != self.face_permit)
    }

    /// The picture now, shrunk to fit within `limit`. `None` if it is the same as last time, or
    /// if there is none: see [`Stats::source_size`](crate::Stats::source_size).
    pub fn poll(&mut self, limit: Size) -> Result<Option<Snapshot>> {
        let limit = limit.internal().check_as_output().map_err(Error::plan)?;
        let Some(session) = self.session.upgrade() else { return Ok(None) };
        let outputs = session.outputs();
        let thumbnail = match self.kind {
            PreviewKind::Source => self.previewer.source(&outputs.feed, limit),
            PreviewKind::Output => self.previewer.output(&outputs.feed, outputs.canvas, limit),
            PreviewKind::Shared => self.previewer.shared(&outputs.feed, outputs.canvas, limit),
            PreviewKind::Face => self.previewer.face(&outputs.feed, self.face_permit, limit),
        };
        Ok(thumbnail?.map(Snapshot::of))
    }
}

impl Snapshot {
    fn of(Thumbnail { size, full_size, origin, rgba }: Thumbnail) -> Self {
        Self { size: Size::of(size), full_size: Size::of(full_size), origin, rgba }
    }
}

/// One picture of a source, shrunk to fit within `limit`.
///
/// A window that is minimised, or whose app is busy, may have none, which is [`ErrorKind::Unavailable`].
pub fn thumbnail(source: &Source, limit: Size) -> Result<Snapshot> {
    let settings = Settings { outputs: Vec::new(), ..Settings::new(source.clone()) };
    settings.validate()?;
    if matches!(source, Source::Stdin(_)) {
        return Err(Error::invalid("a thumbnail would use up stdin; preview a session instead"));
    }
    let limit = limit.internal().check_as_output().map_err(Error::plan)?;
    let feed = Feed::new(settings.frame_rate, true);
    let source = SourceThread::start(&feed, sources::open_for_thumbnail(&settings)?)?;
    feed.change(Change { source: Some(&source), ..Change::default() });
    let mut previewer = Previewer::default();
    let started = Instant::now();
    loop {
        if let Some(thumbnail) = previewer.source(&feed, limit)? {
            return Ok(Snapshot::of(thumbnail));
        }
        let status = feed.status();
        let is_put_away = matches!(status.hold, Some(Reason::Minimized | Reason::OnOtherDesktop));
        if is_put_away || !status.has_signal || started.elapsed() > THUMBNAIL_PATIENCE {
            let reason = status.hold.unwrap_or(Reason::NoSignal);
            let message = format!("{reason}; try again once it can be seen");
            return Err(Error::new(ErrorKind::Unavailable, message));
        }
        std::thread::sleep(THUMBNAIL_RETRY_INTERVAL);
    }
}

impl std::fmt::Debug for Preview {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Preview").field("kind", &self.kind).finish_non_exhaustive()
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Snapshot");
        fields.field("size", &self.size).field("full_size", &self.full_size).finish_non_exhaustive()
    }
}
