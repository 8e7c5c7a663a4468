//! A v4l2loopback camera, which every Linux app can see.

mod claim;
pub mod device;
mod format;
pub mod module;
pub mod reader;
mod ring;
mod timeout;

use std::path::Path;
use std::time::Instant;

use panecam_base::{Error, Result, Stop};
use panecam_pipeline::{Demand, Reading, Renderer, Sink};
use panecam_pixel::{Card, CpuConverter, Layout, Matrix, Picture, Plan, Range};

use crate::SinkOptions;
use device::Device;
use ring::Ring;

struct V4l2Camera {
    stop: Stop,
    ring: Ring,
    /// `None` if the module cannot tell, and so is always fed.
    is_being_read: Option<bool>,
}

/// With no `path`, it takes the device that has the camera's name.
pub fn open(path: Option<&Path>, options: &SinkOptions, stop: &Stop) -> Result<Box<dyn Sink>> {
    let ring = match path {
        Some(path) => claim::this_device(Device::at(path)?, options)?,
        None => claim::named_device(options)?,
    };
    let is_being_read = ring.driver.watch_readers().is_ok().then_some(false);
    Ok(Box::new(V4l2Camera { stop: stop.clone(), ring, is_being_read }))
}

impl Sink for V4l2Camera {
    fn announce(&self) {
        let Device { label, path, .. } = &self.ring.device;
        log::info!("the camera {label:?} is ready on {}", path.display());
    }

    fn wait(&mut self, until: Instant, renderer: &mut Renderer) -> Result<Demand> {
        let Some(was_being_read) = self.is_being_read else {
            self.stop.wait_until(until);
            self.ring.check_buffers(renderer)?;
            return Ok(Demand::Steady(None));
        };
        let timeout = until.saturating_duration_since(Instant::now());
        let report = (self.ring.driver.next_reader_report(timeout))
            .map_err(|error| self.ring.device.failure("watch", error))?;
        self.ring.check_buffers(renderer)?;
        let is_being_read = report.unwrap_or(was_being_read);
        self.is_being_read = Some(is_being_read);
        if is_being_read {
            return Ok(Demand::Steady(None));
        }
        // A reader's first frame is the last one written. If its time were long past, a recorder
        // would fill the gap with copies.
        self.ring.show_placeholder(renderer)?;
        Ok(Demand::None)
    }

    fn send(&mut self, renderer: &mut Renderer) -> Result<()> {
        self.ring.send(renderer)
    }

    fn is_being_read(&self) -> Option<bool> {
        self.is_being_read
    }

    fn coding(&self) -> Option<(Matrix, Range)> {
        Some((self.ring.options.matrix, self.ring.options.range))
    }

    fn readings(&self) -> Vec<Reading> {
        let layout = self.ring.layout();
        let reading = Reading { format: layout.format(), size: layout.size(), app: None };
        Vec::from_iter((self.is_being_read == Some(true)).then_some(reading))
    }
}

impl Drop for V4l2Camera {
    fn drop(&mut self) {
        // If the device has failed, nobody can read it either.
        let _ = self.ring.show_card();
    }
}

/// What a device is left with. It is drawn on the CPU, so that it works after any failure and gives
/// the same bytes every time, by which the next run knows that the device is free.
fn draw_card(card: &Card, layout: Layout, options: &SinkOptions, sample: &mut [u8]) -> Result<()> {
    let coding = Picture { matrix: options.matrix, range: options.range, ..Picture::default() };
    Plan::new(card.frame().size(), &Card::picture(&coding), layout)
        .and_then(|plan| CpuConverter::default().convert(&plan, card.frame(), sample))
        .map_err(Error::plan)
}
