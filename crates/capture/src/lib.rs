//! Where pictures come from. Each source is a [`Capture`](panecam_pipeline::Capture). **Internal to
//! panecam: no stable API.**

#[cfg(feature = "caption")]
pub mod caption;
#[cfg(all(target_os = "linux", feature = "screen"))]
pub mod desktop_portal;
#[cfg(feature = "image")]
pub mod image;
mod pattern;
#[cfg(feature = "screen")]
pub mod screen;
#[cfg_attr(all(target_os = "linux", feature = "screen"), path = "screen_lock/linux/mod.rs")]
#[cfg_attr(all(windows, feature = "screen"), path = "screen_lock/windows.rs")]
#[cfg_attr(not(feature = "screen"), path = "screen_lock/absent.rs")]
mod screen_lock;
pub mod stdin;
mod still;
#[cfg(feature = "webcam")]
pub mod webcam;

pub use pattern::Pattern;
pub use screen_lock::ScreenLock;
pub use still::Still;
