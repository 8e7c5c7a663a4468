//! Windows' camera systems.

use panecam::{Camera, CameraOptions, Output, Result};
use panecam_registration::{Place, Scope, View};

pub(crate) fn is_installed(name: &str) -> bool {
    let places =
        Scope::ALL.into_iter().flat_map(|scope| View::ALL.map(|view| Place { scope, view }));
    places.filter_map(|place| place.cameras().ok()).flatten().any(|camera| camera.name == name)
}

/// Also returns the output that most apps will read.
pub(crate) fn open(mut options: CameraOptions, output: Output) -> Result<(Camera, Output)> {
    options.outputs = vec![output.clone()];
    let main = if output == Output::Camera { Output::DirectShow } else { output };
    Ok((Camera::open(&options)?, main))
}
