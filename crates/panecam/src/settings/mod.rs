//! What a session shows, how, and where. Values parse from the same text as the command's flags.

mod choices;
mod endpoints;
mod face;
mod measures;
mod part;
pub mod table;
mod view;
mod zoom;

pub use choices::{
    Engine, FaceLayout, FaceShape, Filter, Fit, Follow, Format, Matrix, Mode, Range,
};
pub use endpoints::{Output, Source};
pub use face::{FaceCrop, FacePlace, Webcam};
pub use measures::{Color, Crop, OutputSize};
pub use part::Part;
pub use view::View;
pub(crate) use view::shortened;
pub use zoom::Zoom;

use std::path::PathBuf;

use panecam_base::{DEFAULT_CAMERA_NAME, check_camera_name};

use crate::{Error, FrameRate, Mask, NextStep, Result};

/// Everything that a [`Session`](crate::Session) needs to know.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// What to show.
    pub source: Source,
    /// The only program whose window [`Source::Window`] or [`Source::WindowId`] may name, as
    /// [`SourceInfo::app`](crate::SourceInfo::app) gives it. Change it along with the source.
    pub window_app: Option<String>,
    /// What [`show_view`](crate::show_view) and the app call the first view. It may be empty.
    pub view_name: String,
    /// Further sources, each with its own framing. One view is shown at a time.
    pub views: Vec<View>,
    /// What changes the picture without a command.
    pub follow: Follow,
    /// Show the placeholder until the window exists, and take it up again if it is reopened.
    pub wait: bool,
    /// Take up a window that a program opens at once in place of its only one, as games do to go
    /// to full screen. It holds for every view, and `wait` implies it.
    pub take_replacement: bool,
    /// On Wayland, show what was chosen last time without asking. The desktop decides what
    /// counts as the same window: on GNOME it must have the same app and title, or the dialog opens.
    pub remember: bool,
    /// Draw the mouse pointer over a window or monitor.
    pub cursor: bool,
    /// Show the window's own menus, lists, tooltips and dialogs, unless they touch what is hidden.
    pub popups: bool,
    /// Draw a halo round the pointer and a ring at each click. The pointer is then drawn too.
    pub highlight: bool,
    /// Magnify the part of the picture where the user works.
    pub zoom: Zoom,
    /// Have the zoom of every view jump, rather than move.
    pub zoom_cuts: bool,
    /// The webcam whose picture is shown with the source. It is open only while that is sent.
    pub face: Option<Webcam>,
    /// How the face shares the picture with the source.
    pub face_layout: FaceLayout,
    /// The outline of its inset.
    pub face_shape: FaceShape,
    /// Where its inset lies.
    pub face_place: FacePlace,
    /// What to cut from the webcam's picture, in every layout.
    pub face_crop: FaceCrop,
    /// Up to 64 areas of the source to hide.
    pub masks: Vec<Mask>,
    /// The size of files, and the first size that a camera offers.
    pub size: OutputSize,
    /// Have the PipeWire camera offer no other size. All its readers share the first one's choice.
    pub only_size: bool,
    /// The pace of a live source.
    pub frame_rate: FrameRate,
    /// With `None`, raw files are NV12 and cameras let their clients choose.
    pub format: Option<Format>,
    /// What does the converting.
    pub engine: Engine,
    /// An image to show in place of the "No signal" card.
    pub placeholder: Option<PathBuf>,
    /// Up to 200 characters in place of "No signal", or at the foot of that image. It may be empty.
    pub placeholder_text: String,
    /// Start in [`Mode::Covered`]. Changing it later does nothing.
    pub covered: bool,
    /// Send the placeholder in place of a window, a monitor or a face while the screen is locked.
    pub cover_on_lock: bool,
    /// Where the picture goes. With none, there are only previews.
    pub outputs: Vec<Output>,
    /// The name that apps list the camera under.
    pub name: String,
    /// End after this many frames. A camera ends after their time, whether or not it was read.
    pub frames: Option<u64>,
    /// What to cut from the source's sides.
    pub crop: Crop,
    /// In place of `crop` while the window is full screen.
    pub fullscreen_crop: Option<Crop>,
    /// What to do when the source and the output differ in shape.
    pub fit: Fit,
    /// The colour of the bars and masks, and behind a transparent image file.
    pub background: Color,
    /// Swap left and right.
    pub mirror: bool,
    /// How to scale.
    pub filter: Filter,
    /// The matrix of YUV formats.
    pub matrix: Matrix,
    /// The range of YUV formats.
    pub range: Range,
}

impl Settings {
    /// How many characters [`Settings::placeholder_text`] can have.
    pub const MAX_PLACEHOLDER_TEXT: usize = 200;

    /// Shows the source on a 1080p camera called `panecam`, at 30 frames a second.
    pub fn new(source: Source) -> Self {
        Self {
            source,
            window_app: None,
            view_name: String::new(),
            views: Vec::new(),
            follow: Follow::default(),
            wait: false,
            take_replacement: false,
            remember: false,
            cursor: false,
            popups: false,
            highlight: false,
            zoom: Zoom::Off,
            zoom_cuts: false,
            face: None,
            face_layout: FaceLayout::default(),
            face_shape: FaceShape::default(),
            face_place: FacePlace::default(),
            face_crop: FaceCrop::default(),
            masks: Vec::new(),
            size: OutputSize::default(),
            only_size: false,
            frame_rate: FrameRate::default(),
            format: None,
            crop: Crop::default(),
            fullscreen_crop: None,
            fit: Fit::default(),
            background: Color::default(),
            mirror: false,
            filter: Filter::default(),
            matrix: Matrix::default(),
            range: Range::default(),
            engine: Engine::default(),
            placeholder: None,
            placeholder_text: String::new(),
            covered: false,
            cover_on_lock: true,
            outputs: vec![Output::Camera],
            name: DEFAULT_CAMERA_NAME.into(),
            frames: None,
        }
    }

    /// Whether `cursor` or `highlight` asks for it.
    pub fn shows_pointer(&self) -> bool {
        self.cursor || self.highlight
    }

    pub(crate) fn picture(&self) -> panecam_pixel::Picture {
        panecam_pixel::Picture {
            crop: self.crop.internal(),
            mirror: self.mirror,
            fit: self.fit.internal(),
            filter: self.filter.internal(),
            background: [self.background.red, self.background.green, self.background.blue],
            matrix: self.matrix.internal(),
            range: self.range.internal(),
        }
    }

    pub(crate) fn look(&self) -> panecam_pipeline::Look {
        panecam_pipeline::Look {
            picture: self.picture(),
            fullscreen_crop: self.fullscreen_crop.map(Crop::internal),
            masks: self.masks.clone(),
            popups: self.popups,
            zoom: self.zoom.internal(),
            zoom_cuts: self.zoom_cuts,
            shape: match self.size {
                OutputSize::Fixed(size) => Some(size.internal()),
                OutputSize::Source => None,
            },
            highlight: self.highlight,
        }
    }

    /// The size of the outputs, for a source of this size.
    pub(crate) fn canvas(
        &self,
        source: Option<panecam_pixel::Size>,
    ) -> Result<panecam_pixel::Size> {
        match (self.size, source) {
            (OutputSize::Fixed(size), _) => Ok(size.internal()),
            (OutputSize::Source, Some(size)) => (self.crop.internal().apply(size))
                .and_then(|area| area.size.check_as_output())
                .map_err(Error::plan),
            (OutputSize::Source, None) => {
                let message = "the output can take the window's size only if that is open already";
                Err(Error::new(crate::ErrorKind::NotFound, message).advise(NextStep::UseFixedSize))
            }
        }
    }

    /// Whether frames follow the clock, rather than each other as fast as they can.
    pub(crate) fn is_live(&self) -> bool {
        self.source.is_on_screen()
            || !self.views.is_empty()
            || self.face.is_some()
            || self.outputs.is_empty()
            || self.outputs.iter().any(Output::is_camera)
    }

    pub(crate) fn frame_limit(&self) -> Option<u64> {
        let only_png = !self.outputs.is_empty()
            && self.outputs.iter().all(|output| matches!(output, Output::Png(_)));
        let image_to_files =
            matches!(self.source, Source::Image(_) | Source::None) && !self.is_live();
        self.frames.or((only_png || image_to_files).then_some(1))
    }

    /// Refuses what can be seen to be wrong before anything is opened.
    /// Refuses what a session would, as far as that is known without opening anything.
    pub fn validate(&self) -> Result<()> {
        self.check_views()?;
        for (index, alone) in self.for_each_view().iter().enumerate() {
            alone.check_source().map_err(|error| self.about_view(index, error))?;
        }
        if self.source == Source::Pattern && !self.is_live() && self.frame_limit().is_none() {
            return Err(
                Error::invalid("the pattern would fill the disk").advise(NextStep::LimitFrames)
            );
        }
        self.check_face_is_another_camera()?;
        self.outputs.iter().try_for_each(|output| crate::sinks::validate(output, self))
    }

    fn check_source(&self) -> Result<()> {
        let refuse = |cause, step| Err(Error::invalid(cause).advise(step));
        self.check_each_value()?;
        if self.wait && !self.source.is_window() {
            return refuse("only a window can be waited for", NextStep::StopWaiting);
        }
        if self.remember && !self.source.is_chosen_in_dialog() {
            let cause = "only a choice made in a dialog can be remembered";
            return refuse(cause, NextStep::StopRemembering);
        }
        Ok(())
    }

    /// Refuses a value that is wrong whatever the others are.
    pub(crate) fn check_each_value(&self) -> Result<()> {
        if self.frames == Some(0) {
            return Err(Error::invalid("the number of frames must be at least 1"));
        }
        if matches!(&self.source, Source::Window(text) if text.trim().is_empty()) {
            let error = Error::invalid("give part of a title or app name to look for");
            return Err(error.advise(NextStep::ListSources));
        }
        if let Source::Stdin(size) = self.source {
            size.internal().check_as_source().map_err(Error::plan)?;
        }
        if let OutputSize::Fixed(size) = self.size {
            size.internal().check_as_output().map_err(Error::plan)?;
        }
        if self.placeholder_text.chars().count() > Self::MAX_PLACEHOLDER_TEXT {
            let most = Self::MAX_PLACEHOLDER_TEXT;
            let message = format!("the placeholder's words are over {most} characters; use fewer");
            return Err(Error::invalid(message));
        }
        self.zoom.check()?;
        self.check_face()?;
        check_camera_name(&self.name)?;
        self.check_views()?;
        Mask::check_all(&self.masks)
    }
}
