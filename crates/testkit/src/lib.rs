//! A desktop with windows and camera readers, for tests and benchmarks. On Linux it is private.

#[cfg(target_os = "linux")]
mod browser;
#[cfg(target_os = "linux")]
pub mod cast;
#[cfg_attr(windows, path = "win32/desktop.rs")]
mod desktop;
pub mod face;
#[cfg(windows)]
#[path = "win32/interrupt.rs"]
mod interrupt;
#[cfg(windows)]
#[path = "win32/library.rs"]
mod library;
#[cfg(target_os = "linux")]
mod portal;
mod process;
mod reader;
mod report;
mod skip;
#[cfg_attr(windows, path = "win32/window.rs")]
mod window;

#[cfg(target_os = "linux")]
pub use browser::{Grid, grid_of_quarters};
pub use desktop::Desktop;
#[cfg(windows)]
pub use desktop::{has_shared_textures, is_wine};
#[cfg(windows)]
pub use library::MappedLibrary;
#[cfg(target_os = "linux")]
pub use portal::{MockPortal, PortalSpec};
pub use process::Process;
pub use reader::{Reader, Rgb, Shot};
pub use report::Report;
pub use skip::report_skip;
#[cfg(windows)]
pub use window::keeps_focus;
#[cfg(target_os = "linux")]
pub use window::{Heeds, Menu};
pub use window::{Window, WindowSpec};

use std::time::{Duration, Instant};

/// Generous, because tests share a small machine with each other.
pub const PATIENCE: Duration = Duration::from_secs(60);

#[track_caller]
pub fn wait_until(what: &str, mut is_true: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_true() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
