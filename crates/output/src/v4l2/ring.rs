//! The driver's buffers, which the converter writes into.
//!
//! They are taken in turn by our own count and never dequeued: the driver does not wait for
//! readers, and 0.12 would hand back the very buffer that is being read.

use std::os::fd::AsFd;

use panecam_gpu::Pages;
use panecam_pixel::{Card, Layout};
use rustix::io::Errno;

use super::device::Device;
use super::format;
use super::timeout::Timeout;
use crate::SinkOptions;
use panecam_base::Result;
use panecam_pipeline::{Renderer, Sample};
use panecam_v4l2::{Driver, Place};

/// The module's limit. Asking 0.12 for fewer than a device has would take them away for good.
pub(super) const MAX_BUFFERS: u32 = 32;

/// A device that we are feeding.
pub(super) struct Ring {
    pub device: Device,
    pub driver: Driver,
    /// With the matrix and range that the device is tagged with.
    pub options: SinkOptions,
    timeout: Option<Timeout>,
    samples: Vec<Sample>,
    places: Vec<Place>,
    newest: usize,
}

impl Ring {
    pub(super) fn layout(&self) -> &Layout {
        self.samples[self.newest].layout()
    }

    /// The device shows the card from the moment that apps can see it.
    pub(super) fn start(device: Device, driver: Driver, options: &SinkOptions) -> Result<Self> {
        let (layout, options) = format::negotiate(&device, &driver, options)?;
        let failure = |error| device.failure("set up", error);
        driver.set_rate(options.frame_rate).map_err(failure)?;
        let places = places(&driver, &layout).map_err(failure)?;
        let map = |place: &Place| {
            let pages = Pages::of_device(driver.as_fd(), place.offset.into(), layout.byte_len())
                .map_err(|error| failure(Errno::from_io_error(&error).unwrap_or(Errno::IO)))?;
            Ok(Sample::over(layout, pages))
        };
        let mut samples = places.iter().map(map).collect::<Result<Vec<_>>>()?;
        // Fresh buffers hold whatever the kernel last kept there.
        fill_with_card(&mut samples, &options)?;
        let timeout = Timeout::set(&device, &driver, samples[0].pages().bytes())
            .inspect_err(|error| {
                log::warn!("if panecam is killed, {device} will keep the last picture: {error}");
            })
            .ok();
        driver.start().map_err(failure)?;
        let mut ring =
            Self { newest: samples.len() - 1, device, driver, options, timeout, samples, places };
        ring.publish(ring.next())?;
        Ok(ring)
    }

    pub(super) fn send(&mut self, renderer: &mut Renderer) -> Result<()> {
        let next = self.next();
        let (sample, previous) = self.with_newest(next);
        renderer.render(sample, previous)?;
        self.publish(next)?;
        renderer.count_sent();
        Ok(())
    }

    /// Brings our note of each buffer up to date, and takes back what a stalled reader has missed.
    pub(super) fn check_buffers(&mut self, renderer: &mut Renderer) -> Result<()> {
        for sample in &mut self.samples {
            if self.timeout.as_ref().is_some_and(|it| it.has_overwritten(sample.pages().bytes())) {
                sample.overwrite();
            }
            renderer.take_back_if_hidden(sample)?;
        }
        Ok(())
    }

    /// Leaves no pixel of the source behind, for whichever reader comes next. Buffers that hold the
    /// placeholder already are not touched.
    pub(super) fn show_placeholder(&mut self, renderer: &mut Renderer) -> Result<()> {
        self.replace_all(|sample, newest| renderer.render_placeholder(sample, newest))
    }

    pub(super) fn show_card(&mut self) -> Result<()> {
        let options = self.options.clone();
        self.replace_all(|sample, _| fill_with_card(std::slice::from_mut(sample), &options))
    }

    /// The buffer that is being read comes last, when its reader has a newer one to move on to.
    fn replace_all(
        &mut self,
        mut fill: impl FnMut(&mut Sample, Option<&Sample>) -> Result<()>,
    ) -> Result<()> {
        let next = self.next();
        for index in (next..self.samples.len()).chain(0..next) {
            let (sample, newest) = self.with_newest(index);
            fill(sample, newest)?;
            if index == next {
                self.publish(next)?;
            }
        }
        Ok(())
    }

    /// A buffer, and the one that was published last unless that is the same.
    fn with_newest(&mut self, index: usize) -> (&mut Sample, Option<&Sample>) {
        if index == self.newest {
            return (&mut self.samples[index], None);
        }
        let [sample, newest] =
            self.samples.get_disjoint_mut([index, self.newest]).expect("they differ");
        (sample, Some(newest))
    }

    /// On 0.12, a reader that asks for fewer buffers shortens the ring, and later indexes wrap.
    fn next(&self) -> usize {
        let next = self.newest + 1;
        let is_usable = |place: &Place| self.driver.locate(next as u32) == Ok(*place);
        if self.places.get(next).is_some_and(is_usable) { next } else { 0 }
    }

    fn publish(&mut self, index: usize) -> Result<()> {
        self.newest = index;
        let len = self.samples[index].layout().byte_len();
        self.driver.queue(index as u32, len).map_err(|error| self.device.failure("feed", error))?;
        self.timeout.iter_mut().for_each(Timeout::note_frame);
        Ok(())
    }
}

impl Drop for Ring {
    fn drop(&mut self) {
        self.timeout.iter_mut().for_each(|timeout| timeout.lift(&self.driver));
        // Some versions go on showing a feeder until they are told.
        let _ = self.driver.stop();
    }
}

/// At least one, and none twice.
fn places(driver: &Driver, layout: &Layout) -> Result<Vec<Place>, Errno> {
    let mut places = Vec::new();
    for index in 0..driver.request_buffers(MAX_BUFFERS)? {
        let place = driver.locate(index)?;
        if places.contains(&place) || place.len < layout.byte_len() {
            break;
        }
        places.push(place);
    }
    if places.is_empty() { Err(Errno::NOBUFS) } else { Ok(places) }
}

fn fill_with_card(samples: &mut [Sample], options: &SinkOptions) -> Result<()> {
    let Some((first, others)) = samples.split_first_mut() else { return Ok(()) };
    let layout = *first.layout();
    super::draw_card(&Card::no_signal(), layout, options, first.overwrite())?;
    others.iter_mut().for_each(|other| other.overwrite().copy_from_slice(first.pages().bytes()));
    Ok(())
}
