//! Where the picture comes from, and where it goes.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use panecam_base::bare_name;

use crate::{Error, Result, Size, WindowId};

/// What to show.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// Nothing yet: the outputs show the placeholder.
    None,
    /// The window with this text in its title or app name, in any case. Among several, an exact
    /// title wins.
    Window(String),
    /// One particular window.
    WindowId(WindowId),
    /// A monitor, counted from 0 in the order of [`list_sources`](crate::list_sources). On Wayland
    /// the user chooses it, and the number only keeps remembered choices apart.
    Monitor(usize),
    /// One particular screen on one connector, whatever its number is today. It comes from
    /// [`SourceInfo::lasting_source`](crate::SourceInfo::lasting_source).
    MonitorId(String),
    /// The window that the user chooses when the session starts.
    Pick,
    /// A PNG, JPEG, BMP, GIF or WebP file.
    Image(PathBuf),
    /// Colour bars with a moving marker and a frame counter.
    Pattern,
    /// Raw BGRA frames of this size on standard input.
    Stdin(Size),
}

impl Source {
    pub(crate) fn is_on_screen(&self) -> bool {
        match self {
            Self::Window(_) | Self::WindowId(_) | Self::Pick => true,
            Self::Monitor(_) | Self::MonitorId(_) => true,
            Self::None | Self::Image(_) | Self::Pattern | Self::Stdin(_) => false,
        }
    }

    pub(crate) fn is_window(&self) -> bool {
        match self {
            Self::Window(_) | Self::WindowId(_) | Self::Pick => true,
            Self::Monitor(_) | Self::MonitorId(_) => false,
            Self::None | Self::Image(_) | Self::Pattern | Self::Stdin(_) => false,
        }
    }

    /// Whether on Wayland it is the desktop's dialog that chooses.
    pub(crate) fn is_chosen_in_dialog(&self) -> bool {
        match self {
            Self::Pick | Self::Monitor(_) => true,
            Self::Window(_) | Self::WindowId(_) | Self::MonitorId(_) => false,
            Self::None | Self::Image(_) | Self::Pattern | Self::Stdin(_) => false,
        }
    }
}

/// Where the picture goes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// Every camera system that works here.
    Camera,
    /// A PipeWire camera, on Linux.
    PipeWire,
    /// A DirectShow camera, on Windows. It must have been installed under the same name.
    DirectShow,
    /// A Media Foundation camera, on Windows 11. It exists while the session runs, under any name,
    /// once panecam has been installed for all users.
    MediaFoundation,
    /// A v4l2loopback device, on Linux. With `None`, it is the one with the camera's name.
    V4l2(Option<PathBuf>),
    /// A file of raw samples.
    Raw(PathBuf),
    /// A YUV4MPEG2 file, which is always I420.
    Y4m(PathBuf),
    /// A picture of the last frame.
    Png(PathBuf),
    /// Raw samples on standard output.
    Stdout,
}

impl Output {
    /// Reads a camera system's name in any case, a video device, `-`, or a path that ends in
    /// `.raw`, `.y4m` or `.png`.
    pub fn parse(text: impl AsRef<OsStr>) -> Result<Self> {
        let path = Path::new(&text);
        let extension = path.extension().map(OsStr::to_ascii_lowercase).unwrap_or_default();
        let text = path.to_str().unwrap_or_default().trim();
        if let Some((system, device)) = text.split_once(':')
            && system.eq_ignore_ascii_case("v4l2")
        {
            return Self::v4l2_device(device.trim());
        }
        match (bare_name(text).as_str(), extension.to_str()) {
            (_, Some("raw")) => Ok(Self::Raw(path.into())),
            (_, Some("y4m")) => Ok(Self::Y4m(path.into())),
            (_, Some("png")) => Ok(Self::Png(path.into())),
            ("camera" | "webcam", _) => Ok(Self::Camera),
            ("pipewire", _) => Ok(Self::PipeWire),
            ("dshow" | "directshow", _) => Ok(Self::DirectShow),
            ("mf" | "mediafoundation", _) => Ok(Self::MediaFoundation),
            ("v4l2" | "v4l" | "v4l2loopback", _) => Ok(Self::V4l2(None)),
            ("stdout" | "/dev/stdout", _) => Ok(Self::Stdout),
            _ if text == "-" => Ok(Self::Stdout),
            _ if text.starts_with("/dev/video") || text.starts_with("/dev/v4l/") => {
                Self::v4l2_device(text)
            }
            _ => Err(Error::invalid(
                "use camera, pipewire, v4l2[:DEVICE], dshow, mf, FILE.raw, FILE.y4m, FILE.png, or - for stdout",
            )),
        }
    }

    fn v4l2_device(device: &str) -> Result<Self> {
        match device.parse::<u32>() {
            Ok(number) => Ok(Self::V4l2(Some(format!("/dev/video{number}").into()))),
            _ if device.is_empty() => Err(Error::invalid("name a device, as in v4l2:/dev/video2")),
            _ => Ok(Self::V4l2(Some(device.into()))),
        }
    }

    /// Whether the two are the same camera system or kind of file, wherever they point.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    /// Whether apps read it, as opposed to a file or standard output.
    pub fn is_camera(&self) -> bool {
        match self {
            Self::Camera | Self::PipeWire | Self::V4l2(_) => true,
            Self::DirectShow | Self::MediaFoundation => true,
            Self::Raw(_) | Self::Y4m(_) | Self::Png(_) | Self::Stdout => false,
        }
    }
}
