//! Drives the real app in a real window, and checks the pixels that a camera's reader gets.

#[cfg(target_os = "linux")]
mod desktop;
#[cfg(target_os = "linux")]
mod ending;
#[cfg(target_os = "linux")]
mod face;
mod flows;
mod following;
mod hotkey;
mod masks;
mod presence;
mod profile;
#[cfg(target_os = "linux")]
mod screen_reader;
mod settings;
mod shared;
#[cfg(target_os = "linux")]
mod smallest;
/// Each system exports a `Stage` with the same methods.
#[cfg_attr(windows, path = "stage_windows.rs")]
#[cfg_attr(not(windows), path = "stage_linux.rs")]
mod stage;
#[cfg(target_os = "linux")]
mod tray;
mod user;
mod views;
#[cfg(target_os = "linux")]
mod wayland;
mod widening;
mod widget;
mod zoom;
