//! Choosing a device, and making sure that nobody else is feeding it.

use std::time::Duration;

use panecam_pixel::Card;
use rustix::fs::FlockOperation;
use rustix::io::Errno;

use super::device::{Device, Feeder, advise_a_device};
use super::format;
use super::reader::Reader;
use super::ring::Ring;
use super::timeout::MARK_LEN;
use crate::SinkOptions;
use panecam_base::{ErrorKind, NextStep, Result};
use panecam_v4l2::Driver;
use panecam_v4l2::abi;

/// Longer than the gap between the frames of any feeder that is at work.
const QUIET_TIME: Duration = Duration::from_millis(1500);

/// Never one with another name, which may be in another call.
pub(super) fn named_device(options: &SinkOptions) -> Result<Ring> {
    let name = &options.name;
    let mut first_failure = None;
    for device in Device::all().into_iter().filter(|device| device.label == *name) {
        match this_device(device, options) {
            Ok(ring) => return Ok(ring),
            Err(error) => drop(first_failure.get_or_insert(error)),
        }
    }
    Err(first_failure.unwrap_or_else(|| {
        let cause = format!("there is no v4l2loopback device called {name:?}");
        advise_a_device(ErrorKind::Unavailable, &cause, name)
    }))
}

pub(super) fn this_device(device: Device, options: &SinkOptions) -> Result<Ring> {
    let driver = device.open()?;
    // 0.12 would let two of us that start together both go ahead.
    if rustix::fs::flock(&driver, FlockOperation::NonBlockingLockExclusive) == Err(Errno::AGAIN) {
        return Err(device.busy(Feeder::Present));
    }
    let state = device.state_through(&driver)?;
    match state.feeder {
        Feeder::Absent => {}
        Feeder::Unknown if is_abandoned(&device, &driver, options)? => {}
        feeder => return Err(device.busy(feeder)),
    }
    let ring = Ring::start(device, driver, options)?;
    if !state.has_exclusive_caps {
        log::warn!(
            "Chromium and apps built on it will not list {}, which lacks exclusive_caps; {} to add one that has it",
            ring.device,
            NextStep::Install(None)
        );
    }
    Ok(ring)
}

/// A feeder may merely have paused, so it takes more than silence: either the last frame is the
/// placeholder that we leave behind, or the device is set to keep its format without a feeder.
fn is_abandoned(device: &Device, driver: &Driver, options: &SinkOptions) -> Result<bool> {
    let reader = Reader::open(device)?;
    let mut last = None;
    // A new reader may be handed two old frames.
    for _ in 0..2 {
        last = reader.next_frame(Duration::ZERO)?.or(last);
    }
    let pixels = driver.format(abi::TYPE_CAPTURE).map_err(|error| device.failure("read", error))?;
    let draw = |card| {
        let mut sample = vec![0; reader.layout.byte_len()];
        super::draw_card(&card, reader.layout, &format::as_tagged(options, &pixels), &mut sample)?;
        Ok(sample)
    };
    // The last run may have been another user's.
    let cards: Vec<_> = Card::no_signal_in_every_language().map(draw).collect::<Result<_>>()?;
    // After a crash of ours, the module keeps sending its marked copy.
    let is_card =
        |frame: Vec<u8>| cards.iter().any(|card| frame.get(MARK_LEN..) == card.get(MARK_LEN..));
    if driver.keeps_format() {
        return Ok(reader.next_frame(QUIET_TIME)?.is_none_or(is_card));
    }
    Ok(last.is_some_and(is_card))
}
