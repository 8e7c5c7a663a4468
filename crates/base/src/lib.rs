//! What every layer of panecam shares: errors, plain values and threads. **Internal to panecam.**
//! Only what the `panecam` crate exports and documents is a stable API.

mod camera_name;
mod error;
mod frame_rate;
mod mask;
mod memory;
mod size;
mod stop;
mod streams;
mod text;
mod threads;
mod window_id;

pub use camera_name::{DEFAULT_CAMERA_NAME, check_camera_name};
pub use error::{Error, ErrorKind, NextStep, Result, printable};
pub use frame_rate::FrameRate;
pub use mask::Mask;
pub use memory::{check_spare_memory, zeroed_bytes};
pub use size::Size;
pub use stop::Stop;
pub use streams::{as_file, is_on_disk};
pub use text::{bare_name, number_list, numbers};
pub use threads::{join_within, lock, spawn_thread};
pub use window_id::WindowId;

/// What window systems and portals know panecam by. The desktop entry has the same name.
pub const APP_ID: &str = "org.panecam.Panecam";
