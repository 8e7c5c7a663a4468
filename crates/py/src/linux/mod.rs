//! Linux's camera systems, of which PipeWire may lack even its library.

mod libpipewire;

use panecam::{Camera, CameraOptions, Output, Result};
use panecam_output::v4l2::device::Device;

pub(crate) fn is_installed(name: &str) -> bool {
    Device::named(name).is_some()
}

/// Also returns the output that most apps will read.
pub(crate) fn open(mut options: CameraOptions, output: Output) -> Result<(Camera, Output)> {
    let mut open = |outputs: &[Output]| {
        options.outputs = outputs.to_vec();
        Camera::open(&options).map(|camera| (camera, outputs[0].clone()))
    };
    match output {
        Output::PipeWire => libpipewire::load().and_then(|()| open(&[output])),
        Output::Camera => match libpipewire::load() {
            // A camera does not tell which systems it got, so the first try insists on the device.
            Ok(()) => open(&[Output::V4l2(None), Output::Camera])
                .or_else(|_| open(&[Output::Camera]).map(|(camera, _)| (camera, Output::PipeWire))),
            Err(missing) => open(&[Output::V4l2(None)])
                .inspect(|_| log::info!("going on with v4l2loopback alone: {missing}"))
                .map_err(|error| error.followed_by(&format!(". Also, {missing}"))),
        },
        _ => open(&[output]),
    }
}
