//! Small pictures for a user interface. They are made only when asked for, on the asker's thread.

use std::time::{Duration, Instant};

use panecam_base::{Error, Result};
use panecam_gpu::{Engines, Target};
use panecam_pixel::{Format, Layout, Size};

use crate::compose::Compositor;
use crate::face::Inset;
use crate::feed::Answer;
use crate::{Feed, Sample, Scene, Stance};

/// A source that takes longer than this is left for the next call.
const PATIENCE: Duration = Duration::from_millis(250);

pub struct Thumbnail {
    pub size: Size,
    /// The size of what it shows, before it was shrunk.
    pub full_size: Size,
    /// For a picture of a source: its view, and how that stood.
    pub origin: Option<(usize, Stance)>,
    pub rgba: Vec<u8>,
}

/// Each call gives `None` if the picture is the same as last time, or if there is none.
#[derive(Default)]
pub struct Previewer {
    /// Only textures go to the GPU: a preview is no reason to wake one.
    engines: Engines,
    compositor: Compositor,
    inset: Inset,
    sample: Option<Sample>,
}

impl Previewer {
    /// All of the source: not cropped, masked, frozen or covered.
    pub fn source(&mut self, feed: &Feed, limit: Size) -> Result<Option<Thumbnail>> {
        let scene = feed.whole_source(Instant::now() + PATIENCE, &mut self.compositor)?;
        let Some((scene, origin)) = scene.filter(|(scene, _)| !scene.is_placeholder()) else {
            self.sample = None;
            return Ok(None);
        };
        let thumbnail = self.draw(feed, &scene, scene.composed.pixels().size(), limit)?;
        Ok(thumbnail.map(|thumbnail| Thumbnail { origin: Some(origin), ..thumbnail }))
    }

    /// What outputs of this size send.
    pub fn output(&mut self, feed: &Feed, canvas: Size, limit: Size) -> Result<Option<Thumbnail>> {
        self.draw_answer(feed, feed.scene_now(Instant::now() + PATIENCE, None)?, canvas, limit)
    }

    /// The same for viewers. Like an output, it has the webcam opened.
    pub fn shared(&mut self, feed: &Feed, canvas: Size, limit: Size) -> Result<Option<Thumbnail>> {
        let answer = feed.scene_now(Instant::now() + PATIENCE, Some(canvas))?;
        self.draw_answer(feed, answer, canvas, limit)
    }

    fn draw_answer(
        &mut self,
        feed: &Feed,
        answer: Answer,
        canvas: Size,
        limit: Size,
    ) -> Result<Option<Thumbnail>> {
        match answer {
            Answer::Scene(scene) => self.draw(feed, &scene, canvas, limit),
            Answer::Late { series, .. } if self.shows_series(series) => Ok(None),
            Answer::Late { .. } => self.draw(feed, &feed.placeholder(), canvas, limit),
        }
    }

    /// All of the webcam's picture. Asking keeps the webcam open, for as long as the permit holds.
    pub fn face(&mut self, feed: &Feed, permit: u64, limit: Size) -> Result<Option<Thumbnail>> {
        let Some(scene) = feed.whole_face(permit) else {
            self.sample = None;
            return Ok(None);
        };
        self.draw(feed, &scene, scene.composed.pixels().size(), limit)
    }

    fn shows_series(&self, series: u64) -> bool {
        self.sample.as_ref().and_then(|it| it.content.series()).is_none_or(|own| own == series)
    }

    fn draw(
        &mut self,
        feed: &Feed,
        scene: &Scene,
        full_size: Size,
        limit: Size,
    ) -> Result<Option<Thumbnail>> {
        let size = shrunk(full_size, limit);
        let layout = Layout::tight(Format::Bgra, size).map_err(Error::plan)?;
        let kept = self.sample.take().filter(|sample| *sample.layout() == layout);
        let Sample { pages, content, .. } =
            self.sample.insert(kept.map_or_else(|| Sample::new(layout), Ok)?);
        let plan = scene.plan(layout, size, None)?;
        let converted = content.update(&plan, scene, &mut self.inset, |source, patch| {
            let _converting = feed.begin_converting();
            self.engines.convert(&plan, source, Target::Pages(pages), patch)
        });
        if scene.composed.pixels().is_lost() {
            return Ok(None);
        }
        Ok(converted?.map(|_| {
            let mut rgba = pages.bytes()[..layout.byte_len()].to_vec();
            rgba.as_chunks_mut::<4>().0.iter_mut().for_each(|pixel| pixel.swap(0, 2));
            Thumbnail { size, full_size, origin: None, rgba }
        }))
    }
}

fn shrunk(size: Size, limit: Size) -> Size {
    let ratio = |limit: u32, side: u32| f64::from(limit) / f64::from(side);
    let scale = ratio(limit.width, size.width).min(ratio(limit.height, size.height)).min(1.0);
    let side = |side: u32| ((f64::from(side) * scale).round() as u32).max(1);
    Size::new(side(size.width), side(size.height))
}
