//! What the producer knows about its clients. The text is theirs, made printable.

use std::time::Duration;

use panecam_pixel::{Format, Size};

use crate::message::Delivery;

/// Apps refuse a sample or two as they start and stop, which is no reason to warn.
const REFUSALS_WORTH_A_WARNING: u64 = 30;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Transport {
    Texture,
    #[default]
    Memory,
}

#[derive(Clone, Debug, Default)]
pub struct ClientReport {
    /// The name of its program's file.
    pub app: String,
    pub process: u32,
    pub is_connected: bool,
    pub transport: Transport,
    /// Such as `cpu:avx2` or `gpu:NAME`. Empty until its first sample.
    pub engine: String,
    /// Why it does not get the transport or the engine that it would have had.
    pub fallback: Option<String>,
    /// Its last sample.
    pub mode: Option<(Format, Size)>,
    pub sent: u64,
    pub converted: u64,
    /// Samples that were written into the app's own memory, and so not lent to it.
    pub copied: u64,
    pub copy_cause: Option<String>,
    /// Samples that the app did not take, or had no room for.
    pub refused: u64,
    /// The last one's cause.
    pub refusal: Option<String>,
    /// Each transport that has been logged, and whether with the shaders and as a fallback.
    told_routes: Vec<(Transport, bool, bool)>,
}

impl ClientReport {
    pub(super) fn new(app: String, process: u32) -> Self {
        Self { app, process, is_connected: true, ..Self::default() }
    }

    pub(super) fn departed(&self) -> Self {
        Self { is_connected: false, ..self.clone() }
    }

    /// `transport_fallback` is why it was offered memory, if textures had been wanted.
    pub(super) fn count(&mut self, sample: Delivery, transport_fallback: Option<String>) {
        self.transport = sample.transport;
        self.engine = sample.engine;
        self.mode = Some((sample.format, sample.size));
        self.sent += 1;
        self.converted += u64::from(sample.conversion.is_some());
        if sample.copy_cause.is_some() {
            self.copied += 1;
            self.copy_cause = sample.copy_cause;
        }
        self.fallback = match (transport_fallback, sample.fallback) {
            (Some(transport), Some(engine)) if transport != engine => {
                Some(format!("{transport}; {engine}"))
            }
            (transport, engine) => transport.or(engine),
        };
        self.tell_route();
    }

    pub(super) fn count_refusal(&mut self, cause: String) {
        self.refused += 1;
        if self.refused == REFUSALS_WORTH_A_WARNING {
            log::warn!("{} is missing frames, since {cause}; turn its camera off and on", self.app);
        }
        self.refusal = Some(cause);
    }

    fn tell_route(&mut self) {
        let route = (self.transport, self.engine.starts_with("gpu:"), self.fallback.is_some());
        if !self.told_routes.contains(&route) {
            self.told_routes.push(route);
            let slots = if self.transport == Transport::Texture { "textures" } else { "memory" };
            let why = self.fallback.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
            log::info!(
                "{} reads the camera through shared {slots}, with {}{why}",
                self.app,
                self.engine
            );
        }
    }
}

/// One picture's way into a client's sample.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// Rendering it here, and packing it there.
    pub convert: Duration,
    /// From starting to capture to hearing that the sample is filled.
    pub latency: Option<Duration>,
}
