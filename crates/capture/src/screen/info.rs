//! Descriptions of what can be captured.

use panecam_base::{APP_ID, WindowId, printable};
use panecam_pixel::Size;

pub struct Listing {
    pub windows: Vec<WindowInfo>,
    /// In the order that numbers them.
    pub monitors: Vec<MonitorInfo>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WindowInfo {
    pub id: WindowId,
    pub title: String,
    pub app: String,
    pub size: Size,
    pub is_minimized: bool,
    /// A dialog, a palette or the like, as opposed to a program's main window.
    pub is_secondary: bool,
    pub is_full_screen: bool,
    /// The kind of window, as its program calls it. On X11 that is the app's name.
    pub class: String,
    /// Where the system tells.
    pub process: Option<u32>,
}

impl WindowInfo {
    /// Whether it is one of the app's. Those show what is hidden from viewers, or the camera itself.
    pub(super) fn is_panecams(&self) -> bool {
        // Windows knows a program by its file, and a second download is "panecam-app (1)".
        self.app.eq_ignore_ascii_case(APP_ID) || self.app.to_lowercase().starts_with("panecam-app")
    }

    /// A main window, of which only its names are known.
    pub fn named(id: WindowId, title: &str, app: &str) -> Self {
        Self {
            id,
            title: title.into(),
            app: app.into(),
            size: Size::new(1, 1),
            is_minimized: false,
            is_secondary: false,
            is_full_screen: false,
            class: app.into(),
            process: None,
        }
    }
}

pub struct MonitorInfo {
    pub name: String,
    /// Names the screen and its connector. Unlike a number, it outlasts docking and restarts.
    pub id: String,
    pub size: Size,
}

/// It is safe to print: titles are other programs' text, and may hold terminal escapes.
pub fn listing_line(kind: &str, id: &str, size: Size, app: &str, title: &str) -> String {
    let size = size.to_string();
    format!("{kind:7}  {id:10}  {size:9}  {:16}  {}", printable(app), printable(title))
}
