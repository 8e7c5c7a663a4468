//! The registry of sources: which capture each [`Source`] opens.

use panecam_base::Stop;
#[cfg(feature = "capture")]
use panecam_capture::screen::{self, Choice, ScreenOptions};
use panecam_capture::{Pattern, Still, stdin};
use panecam_pipeline::Capture;
use panecam_pixel::{Bitmap, Card};

use crate::{OutputSize, Result, Settings, Source};

pub(crate) fn open(settings: &Settings, stop: &Stop) -> Result<Box<dyn Capture>> {
    Ok(match &settings.source {
        Source::None => Box::new(Still::new(None)),
        Source::Image(path) => {
            Box::new(Still::new(Some(read_image(path, settings.picture().background)?)))
        }
        Source::Pattern => Box::new(Pattern::new(match settings.size {
            OutputSize::Fixed(size) => size.internal(),
            OutputSize::Source => OutputSize::FULL_HD.internal(),
        })?),
        Source::Stdin(size) => {
            stdin::open(size.internal(), settings.is_live().then_some(settings.frame_rate), stop)?
        }
        Source::Window(_) | Source::WindowId(_) | Source::Pick => open_screen(settings)?,
        Source::Monitor(_) | Source::MonitorId(_) => open_screen(settings)?,
    })
}

/// A desktop's dialog opens, whatever was remembered.
pub(crate) fn open_asking_again(settings: &Settings, stop: &Stop) -> Result<Box<dyn Capture>> {
    #[cfg(feature = "capture")]
    if let Some(options) = screen_options(settings) {
        return screen::open(&ScreenOptions { asks_again: true, ..options });
    }
    open(settings, stop)
}

pub(crate) fn open_for_thumbnail(settings: &Settings) -> Result<Box<dyn Capture>> {
    #[cfg(feature = "capture")]
    if let Some(options) = screen_options(settings) {
        return screen::open(&ScreenOptions { is_for_thumbnail: true, ..options });
    }
    open(settings, &Stop::default())
}

/// `None` stands for the "No signal" card.
pub(crate) fn make_placeholder(settings: &Settings) -> Result<Option<Bitmap>> {
    let image = settings.placeholder.as_deref().map(|path| read_image(path, Card::BACKGROUND));
    let (image, text) = (image.transpose()?, settings.placeholder_text.trim());
    match Card::saying(text) {
        Some(card) if image.is_none() => Ok(Some(card.into())),
        _ if text.is_empty() => Ok(image),
        _ => draw_caption(text, image).map(Some),
    }
}

#[cfg(feature = "capture")]
use panecam_capture::caption::draw as draw_caption;

#[cfg(not(feature = "capture"))]
fn draw_caption(_: &str, _: Option<Bitmap>) -> Result<Bitmap> {
    Err(crate::Error::left_out("capture"))
}

#[cfg(feature = "capture")]
pub(crate) use panecam_capture::webcam::open as open_webcam;

#[cfg(not(feature = "capture"))]
pub(crate) fn open_webcam(
    _: &panecam_pipeline::WebcamChoice,
    _: &panecam_pipeline::Need,
) -> Result<Box<dyn panecam_pipeline::Webcam>> {
    Err(crate::Error::left_out("capture"))
}

#[cfg(feature = "image")]
use panecam_capture::image::open as read_image;

#[cfg(not(feature = "image"))]
fn read_image(_: &std::path::Path, _: [u8; 3]) -> Result<Bitmap> {
    Err(crate::Error::left_out("image"))
}

#[cfg(feature = "capture")]
fn open_screen(settings: &Settings) -> Result<Box<dyn Capture>> {
    screen::open(&screen_options(settings).expect("the source is on the screen"))
}

#[cfg(not(feature = "capture"))]
fn open_screen(_: &Settings) -> Result<Box<dyn Capture>> {
    Err(crate::Error::left_out("capture"))
}

#[cfg(feature = "capture")]
fn screen_options(settings: &Settings) -> Option<ScreenOptions> {
    Some(ScreenOptions {
        choice: match &settings.source {
            Source::Window(text) => Choice::Window(text.clone()),
            Source::WindowId(id) => Choice::WindowId(*id),
            Source::Monitor(number) => Choice::Monitor(*number),
            Source::MonitorId(id) => Choice::MonitorId(id.clone()),
            Source::Pick => Choice::Pick,
            Source::None | Source::Image(_) | Source::Pattern | Source::Stdin(_) => return None,
        },
        window_app: settings.window_app.clone(),
        wait: settings.wait,
        takes_replacement: settings.take_replacement,
        cursor: settings.shows_pointer(),
        remember: settings.remember,
        asks_again: false,
        name: settings.name.clone(),
        view: settings.view_name.clone(),
        frame_rate: settings.frame_rate,
        engine: settings.engine.internal(),
        is_for_thumbnail: false,
    })
}
