//! The producer's dealings with one camera.

use std::task::Poll;
use std::time::{Duration, Instant};

use panecam_gpu::{Engine, Gpu};
use panecam_pipeline::{Content, Converter, Renderer, Scene};
use panecam_pixel::{Format, Layout, Rows};

use super::slots::{Rendering, Slots};
use super::{ClientReport, Common, Timing, Transport};
use crate::address::Namespace;
use crate::message::{Announcement, Delivery, Hello, Offer, Reply, Request, SLOTS, parse};
use crate::shared_texture::MAX_TIMEOUTS;
use crate::system::pipe::Pipe;
use crate::system::section::WritableSection;
use crate::wire::Wire;
use crate::{Error, Result, failed};

/// So that a client that floods the pipe cannot keep the others waiting.
const MESSAGES_PER_TURN: usize = 16;
/// Textures that are spoilt this often before one frame is converted will never work.
const MAX_RENEWALS: u32 = 3;

pub(super) struct Client {
    pipe: Pipe,
    namespace: Namespace,
    /// Of a slot.
    layout: Layout,
    converter: Converter,
    report: ClientReport,
    is_waiting: bool,
    has_shown_pass: bool,
    /// The last offer, unless it has been given up.
    offer: Option<Offer>,
    generation: u32,
    /// `None` while the client is making the section.
    slots: Option<Slots>,
    /// What the client has, which may still be in the slots of an earlier offer.
    shown: Content,
    /// The slot that the client may be reading.
    announced: Option<usize>,
    timeouts: u32,
    renewals: u32,
    /// A device whose textures are no use to this client, and why.
    refusal: Option<(Gpu, String)>,
    /// A device whose textures wait until the client has opened its own.
    postponed: Option<Gpu>,
    /// Why its slots are in memory, if textures had been wanted.
    transport_fallback: Option<String>,
}

/// Where a client's textures should be: nowhere if memory is better, or why they cannot be.
type Wish = Result<Option<Gpu>, String>;

/// A reply that has not been sent, so that the cover can still overtake it.
enum Draft {
    Unchanged,
    Offer(Wish),
    Frame(Announcement),
}

impl Client {
    pub(super) fn new(pipe: Pipe, hello: Hello, common: &Common) -> Result<Self> {
        let report = ClientReport::new(hello.app, pipe.client_process());
        Ok(Self {
            pipe,
            namespace: Namespace::shared_with(hello.session),
            layout: Layout::tight(Format::Bgra, hello.size)?,
            converter: Converter::new(&common.outputs).never_waiting_for_shaders(),
            report,
            is_waiting: false,
            has_shown_pass: false,
            offer: None,
            generation: 0,
            slots: None,
            shown: Content::default(),
            announced: None,
            timeouts: 0,
            renewals: 0,
            refusal: None,
            postponed: None,
            transport_fallback: None,
        })
    }

    pub(super) fn pipe(&self) -> &Pipe {
        &self.pipe
    }

    pub(super) fn report(&self) -> &ClientReport {
        &self.report
    }

    pub(super) fn is_waiting(&self) -> bool {
        self.is_waiting
    }

    pub(super) fn listen(&mut self, common: &mut Common) -> Result<()> {
        for _ in 0..MESSAGES_PER_TURN {
            let Some(bytes) = self.pipe.receive(Duration::ZERO)? else { break };
            match parse(&bytes)? {
                Request::Pass { pass } if pass == common.pass => self.has_shown_pass = true,
                Request::Pass { .. } => return Err(Error::WrongPass),
                _ if common.needs_pass && !self.has_shown_pass => return Err(Error::NoPass),
                Request::Next => self.is_waiting = true,
                Request::Delivered { sample } => self.count(sample, common),
                Request::Section { generation, .. }
                | Request::Decline { generation, .. }
                | Request::Postpone { generation }
                | Request::Renew { generation }
                    if generation != self.generation => {}
                Request::Section { token, .. } => {
                    let offer = self.offer.filter(|_| self.slots.is_none());
                    offer.ok_or(Error::Protocol("no section was asked for"))?;
                    let name = self.namespace.section(token, self.generation);
                    let section = WritableSection::open(&name, self.layout.size())
                        .inspect_err(|error| self.report.fallback = Some(error.to_string()))?;
                    self.slots = Some(Slots::in_section(section));
                }
                Request::Decline { cause, .. } => self.refuse_textures(cause),
                Request::Renew { .. } => self.renew("the client could not read the textures"),
                Request::Postpone { .. } => {
                    self.postponed = self.slots.as_ref().and_then(Slots::home).cloned();
                    self.withdraw_offer();
                }
                Request::Opened { failure } => {
                    if let Some(refusal) = self.postponed.take().zip(failure) {
                        self.refusal = Some(refusal);
                        self.withdraw_offer();
                    }
                }
                Request::Refused { cause } => self.report.count_refusal(cause),
                Request::Discarded => self.shown = Content::default(),
            }
        }
        Ok(())
    }

    fn count(&mut self, sample: Delivery, common: &mut Common) {
        if let Some(conversion) = &sample.conversion {
            if sample.transport == Transport::Texture {
                self.renewals = 0;
            }
            let timings = self.slots.as_mut().map(|slots| &mut slots.timings);
            let rendering = timings.and_then(|it| it.get_mut(usize::from(conversion.slot))?.take());
            let packing = Duration::from_micros(conversion.microseconds.into());
            common.timings.push(Timing {
                convert: packing + rendering.map_or(Duration::ZERO, |it| it.took),
                latency: rendering.and_then(|it| Some(it.captured_at?.elapsed())),
            });
        }
        self.report.count(sample, self.transport_fallback.clone());
    }

    fn withdraw_offer(&mut self) {
        self.offer = None;
        self.slots = None;
    }

    fn renew(&mut self, cause: &str) {
        self.renewals = self.renewals.saturating_add(1);
        if self.renewals > MAX_RENEWALS {
            self.refuse_textures(cause.into());
        }
        self.withdraw_offer();
    }

    fn refuse_textures(&mut self, cause: String) {
        if let Some(gpu) = self.slots.as_ref().and_then(Slots::home) {
            self.refusal = Some((gpu.clone(), cause.clone()));
        }
        self.withdraw_offer();
        self.report.fallback = Some(cause);
    }

    pub(super) fn answer(&mut self, renderer: &mut Renderer, common: &Common) -> Result<()> {
        if !std::mem::take(&mut self.is_waiting) {
            return Ok(());
        }
        // A failure counts only if the placeholder does not replace it, as it does on a lost GPU.
        let draft = renderer.with_scene(self.shown, |it, scene| Ok(self.draft(it, scene, common)));
        let draft = draft.map_err(failed("composing"))?.transpose()?;
        let reply = match (draft, &self.slots) {
            (Some(Draft::Offer(wish)), _) => Reply::Offer { offer: self.make_offer(&wish, common) },
            (Some(Draft::Frame(frame)), Some(slots)) => {
                self.announced = Some(frame.slot.into());
                self.shown = slots.content(frame.slot.into());
                Reply::Frame { frame }
            }
            _ => Reply::Unchanged,
        };
        self.pipe.send(&reply.to_bytes())
    }

    fn draft(&mut self, renderer: &Renderer, scene: &Scene, common: &Common) -> Result<Draft> {
        let wish = self.wish(scene, common);
        let home = wish.as_ref().ok().and_then(Option::as_ref);
        let Some(slots) = self.slots.as_mut().filter(|slots| slots.home() == home) else {
            return Ok(Draft::Offer(wish));
        };
        // The memory may have been offered while textures were still only pending.
        if let Err(cause) = wish {
            self.transport_fallback = Some(cause);
        }
        let changed = match self.announced {
            Some(_) => self
                .converter
                .stale_rows(scene, self.layout, &self.shown)
                .map_err(failed("planning"))?,
            None => Rows::ALL,
        };
        if changed.is_empty() {
            return Ok(Draft::Unchanged);
        }
        let slot = self.announced.map_or(0, |announced| (announced + 1) % SLOTS);
        let started = Instant::now();
        match slots.render(slot, scene, self.layout, &mut self.converter) {
            Ok(()) => {
                let captured_at = renderer.capture_time(scene);
                slots.timings[slot] = Some(Rendering { took: started.elapsed(), captured_at });
                self.timeouts = 0;
                let is_placeholder = scene.is_placeholder();
                return Ok(Draft::Frame(Announcement {
                    slot: slot as u8,
                    changed,
                    is_placeholder,
                }));
            }
            Err(Error::MutexTimeout) if self.timeouts < MAX_TIMEOUTS => self.timeouts += 1,
            Err(error) if slots.home().is_some() => self.renew(&error.to_string()),
            Err(error) => return Err(error),
        }
        Ok(Draft::Unchanged)
    }

    fn wish(&self, scene: &Scene, common: &Common) -> Wish {
        let engine = common.terms.engine;
        let current = self.slots.as_ref().and_then(Slots::home).filter(|gpu| !gpu.is_lost());
        let gpu = match (scene.gpu(), &common.outputs.gpu) {
            (Some(gpu), _) if engine.stays_on(gpu) => gpu,
            (Some(_), _) if engine == Engine::Auto => {
                return Err("there is only a software renderer".into());
            }
            // The picture will come back to where it was.
            (None, _) if scene.is_placeholder() && self.slots.is_some() => {
                return Ok(current.cloned());
            }
            (None, Some(gpu)) => gpu,
            _ => return Ok(None),
        };
        match &self.refusal {
            Some((refused, cause)) if refused == gpu => Err(cause.clone()),
            _ if self.postponed.is_some() => Ok(None),
            _ => match gpu.poll_shaders() {
                Poll::Pending => Ok(None),
                Poll::Ready(outcome) => {
                    outcome.map(|()| Some(gpu.clone())).map_err(|it| it.to_string())
                }
            },
        }
    }

    fn make_offer(&mut self, wish: &Wish, common: &Common) -> Offer {
        self.generation = self.generation.wrapping_add(1);
        (self.slots, self.announced, self.timeouts) = (None, None, 0);
        self.transport_fallback = wish.clone().err();
        let generation = self.generation;
        let mut offer = Offer { generation, cover: common.cover.token, textures: None };
        if let Ok(Some(gpu)) = wish {
            let names = (self.namespace, generation);
            match Slots::create_textures(gpu, self.layout.size(), names, &common.access) {
                Ok((slots, names)) => (self.slots, offer.textures) = (Some(slots), Some(names)),
                Err(error) => {
                    self.refusal = Some((gpu.clone(), error.to_string()));
                    self.transport_fallback = Some(error.to_string());
                }
            }
        }
        self.report.fallback.clone_from(&self.transport_fallback);
        *self.offer.insert(offer)
    }
}
