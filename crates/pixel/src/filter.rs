use std::ops::Range;

use crate::Fixed;

/// How pixels are resampled when the size changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filter {
    /// Catmull-Rom.
    #[default]
    Bicubic,
    Bilinear,
    Nearest,
}

/// A weight this small is a zero that rounding has disturbed.
const NEGLIGIBLE_WEIGHT: f64 = 1e-9;

fn catmull_rom(distance: f64) -> f64 {
    match distance {
        ..1.0 => (1.5 * distance - 2.5) * distance * distance + 1.0,
        ..2.0 => ((-0.5 * distance + 2.5) * distance - 4.0) * distance + 2.0,
        _ => 0.0,
    }
}

fn triangle(distance: f64) -> f64 {
    (1.0 - distance).max(0.0)
}

/// One direction of a plan's scaling: which part of a line of source pixels fills a line of output.
#[derive(Clone, Copy, Debug)]
pub struct Axis {
    pub filter: Filter,
    /// How many source pixels the filter may read.
    pub source: u32,
    /// The part of them that is shown.
    pub start: Fixed,
    pub length: Fixed,
    pub target: u32,
    pub mirror: bool,
}

impl Axis {
    /// Whether every output pixel lies exactly on one source pixel.
    pub fn is_one_to_one(&self) -> bool {
        let pixel = Fixed::STEPS_PER_PIXEL as i32;
        self.start.0 % pixel == 0 && self.length.0 == self.target as i32 * pixel
    }

    /// Shrinking stretches the filter, so that every source pixel contributes.
    pub fn widening(&self) -> f64 {
        (self.length.pixels() / f64::from(self.target)).max(1.0)
    }

    /// How far the filter reaches from an output pixel's centre, in source pixels.
    pub fn reach(&self) -> f64 {
        match self.filter {
            Filter::Bicubic => 2.0 * self.widening(),
            Filter::Bilinear => self.widening(),
            Filter::Nearest => 0.5,
        }
    }

    /// How far from what is shown a source pixel may lie and still count.
    fn margin(&self) -> f64 {
        if self.is_one_to_one() { 0.0 } else { self.reach() }
    }

    /// The source pixels that the output may depend on.
    pub(crate) fn pixels_read(&self) -> Range<u32> {
        self.pixels_read_by(0..self.target)
    }

    /// Those that these output pixels may depend on, if the axis is not mirrored.
    pub(crate) fn pixels_read_by(&self, outputs: Range<u32>) -> Range<u32> {
        let [start, end] = [outputs.start, outputs.end].map(|edge| {
            self.start.pixels() + f64::from(edge) * self.length.pixels() / f64::from(self.target)
        });
        (start - self.margin()) as u32..((end + self.margin()).ceil() as u32).min(self.source)
    }

    /// The output pixels that may depend on these source pixels, if the axis is not mirrored.
    pub(crate) fn pixels_affected_by(&self, changed: Range<u32>) -> Range<u32> {
        let output = |source: u32, offset: f64| {
            let shown = f64::from(source) - self.start.pixels() + offset;
            (shown * f64::from(self.target) / self.length.pixels()).min(f64::from(self.target))
        };
        let first = output(changed.start, -self.margin());
        first as u32..output(changed.end, self.margin()).ceil() as u32
    }

    /// Mirroring comes before scaling, so positions are worked out on the mirrored line.
    pub fn mirrored_start(&self) -> Fixed {
        let source = (self.source * Fixed::STEPS_PER_PIXEL) as i32;
        if self.mirror { Fixed(source - self.start.0 - self.length.0) } else { self.start }
    }

    /// For each output pixel, the source pixel that its centre lies in.
    pub(crate) fn nearest_pixels(self) -> impl Iterator<Item = u32> {
        let halves = 2 * u64::from(self.target);
        let start = self.mirrored_start().0 as u64 * halves;
        (0..self.target).map(move |x| {
            let steps = (start + u64::from(2 * x + 1) * self.length.0 as u64) / halves;
            let pixel = steps as u32 / Fixed::STEPS_PER_PIXEL;
            if self.mirror { self.source - 1 - pixel } else { pixel }
        })
    }
}

/// The weights that resample one axis. Every output pixel has the same number of them, padded
/// with zeros, and all of them lie inside the source.
#[derive(Clone, Debug, Default)]
pub struct Taps {
    count: usize,
    /// From one output pixel's weights to the next one's. It is chosen before `count` is known.
    stride: usize,
    starts: Vec<u32>,
    weights: Vec<f32>,
    /// One output pixel's weights, before they are made to add up to one.
    window: Vec<f64>,
}

impl Taps {
    pub(crate) fn new(axis: Axis) -> Self {
        let mut taps = Self::default();
        taps.refill(axis);
        taps
    }

    /// How many weights an axis can have in all, if its source and target are at most this long.
    pub fn most_weights(source: u32, target: u32) -> usize {
        // Bicubic spans four pixels of the longer line, and each window is rounded up.
        4 * source.max(target) as usize + target as usize
    }

    /// Makes sure that [`Taps::refill`] allocates nothing for such an axis. For empty taps.
    pub fn reserve(&mut self, source: u32, target: u32) {
        self.starts.reserve_exact(target as usize);
        self.weights.reserve_exact(Self::most_weights(source, target));
        self.window.reserve_exact(source as usize);
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.starts.shrink_to_fit();
        self.weights.shrink_to_fit();
        self.window = Vec::new();
    }

    pub fn refill(&mut self, axis: Axis) {
        self.starts.clear();
        self.weights.clear();
        match axis.filter {
            Filter::Bicubic => self.fill(axis, catmull_rom),
            Filter::Bilinear => self.fill(axis, triangle),
            Filter::Nearest => {
                self.count = 1;
                self.stride = 1;
                self.starts.extend(axis.nearest_pixels());
                self.weights.resize(axis.target as usize, 1.0);
            }
        }
    }

    fn fill(&mut self, axis: Axis, kernel: impl Fn(f64) -> f64) {
        let (reach, widening) = (axis.reach(), axis.widening());
        let (start, length) = (axis.mirrored_start().pixels(), axis.length.pixels());
        self.count = 1;
        self.stride = ((2.0 * reach).ceil() as usize).min(axis.source as usize);
        self.starts.resize(axis.target as usize, 0);
        self.weights.resize(axis.target as usize * self.stride, 0.0);
        self.window.resize(self.stride, 0.0);

        let outputs = self.starts.iter_mut().zip(self.weights.chunks_exact_mut(self.stride));
        for (x, (first_tap, weights)) in (0_u32..).zip(outputs) {
            let centre = start + (f64::from(x) + 0.5) * length / f64::from(axis.target) - 0.5;
            // The pixel exactly at the filter's reach has no weight, so this is the one after it.
            let near = ((centre - reach + 1.0) as u32).min(axis.source - self.stride as u32);
            let mut position = f64::from(near);
            for weight in &mut self.window {
                *weight = kernel((position - centre).abs() / widening);
                position += 1.0;
            }
            let counts = |weight: &f64| weight.abs() > NEGLIGIBLE_WEIGHT;
            let first = self.window.iter().position(counts).expect("the nearest pixel counts");
            let window =
                &self.window[first..=self.window.iter().rposition(counts).unwrap_or(first)];
            let total: f64 = window.iter().sum();
            let weights = &mut weights[..window.len()];
            for (weight, unscaled) in weights.iter_mut().zip(window) {
                *weight = (unscaled / total) as f32;
            }
            *first_tap = near + first as u32;
            if axis.mirror {
                *first_tap = axis.source - *first_tap - weights.len() as u32;
                weights.reverse();
            }
            self.count = self.count.max(weights.len());
        }
        self.move_padding_inside(axis.source);
    }

    /// Near the source's end, a short window's zeros go in front of it.
    fn move_padding_inside(&mut self, source: u32) {
        let last_start = source - self.count as u32;
        for (output, start) in self.starts.iter_mut().enumerate() {
            if *start > last_start {
                let weights = &mut self.weights[output * self.stride..][..self.count];
                weights.rotate_right((*start - last_start) as usize);
                *start = last_start;
            }
        }
    }

    /// The number of weights for each output pixel.
    #[inline]
    pub fn count(&self) -> usize {
        self.count
    }

    /// For each output pixel, the source pixel that its first weight belongs to.
    #[inline]
    pub fn starts(&self) -> &[u32] {
        &self.starts
    }

    #[inline]
    pub fn weights(&self, output: usize) -> &[f32] {
        &self.weights[output * self.stride..][..self.count]
    }
}
