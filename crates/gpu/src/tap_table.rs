//! The table of a filter's weights, which the `fill_taps` kernel writes and `scale` reads. The GPU
//! fills it because the CPU would take as long as the whole conversion, for each frame of a zoom.

use bytemuck::{Pod, Zeroable};
use panecam_pixel::{Axis, Filter, Setup, Taps};

pub(crate) const ROWS_PER_THREAD: u32 = 4;
pub(crate) const ENTRY_BYTES: usize = 16;

/// Mirrors the end of `Constants` in kernels.wgsl, where the fields are explained.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Line {
    pixels: u32,
    filter: u32,
    start: u32,
    length: u32,
    reach: f32,
    narrowing: f32,
    mirror: u32,
    padding: u32,
}

/// One axis's part of the table.
pub(crate) struct Part {
    pub line: Line,
    /// How many pairs of taps a thread of `scale` goes through.
    pub pairs: u32,
    pub entries: u32,
}

impl Part {
    pub(crate) fn new(mut axis: Axis, is_vertical: bool) -> Self {
        if axis.is_one_to_one() {
            axis.filter = Filter::Nearest;
        }
        let line = Line {
            pixels: axis.source,
            // The numbers are those in kernels.wgsl.
            filter: match axis.filter {
                Filter::Bicubic => 0,
                Filter::Bilinear => 1,
                Filter::Nearest => 2,
            },
            start: axis.mirrored_start().0 as u32,
            length: axis.length.0 as u32,
            reach: axis.reach() as f32,
            narrowing: axis.widening().recip() as f32,
            mirror: axis.mirror.into(),
            padding: 0,
        };
        let further_outputs = if is_vertical { ROWS_PER_THREAD - 1 } else { 0 };
        let spread = f64::from(further_outputs) * axis.length.pixels() / f64::from(axis.target);
        let taps = ((2.0 * axis.reach()).ceil() + spread.ceil()) as u32;
        let pairs = taps.min(axis.source).div_ceil(2);
        let entries = match is_vertical {
            true => axis.target.div_ceil(ROWS_PER_THREAD) * (1 + 2 * pairs),
            false => axis.target * pairs,
        };
        Self { line, pairs, entries }
    }
}

/// How many entries both axes can need, for any viewport of this set-up.
pub(crate) fn most_entries(&Setup { clip, canvas, .. }: &Setup) -> usize {
    let columns = canvas.width as usize;
    let horizontal = (Taps::most_weights(clip.size.width, canvas.width) + columns).div_ceil(2);
    // A thread's rows lie up to 3 steps of the longer line apart, and bicubic's window is 4 more.
    // The first entry and the rounding add up to 4 entries.
    let threads = canvas.height.div_ceil(ROWS_PER_THREAD) as usize;
    let vertical = 9 * clip.size.height.max(canvas.height) as usize + 4 * threads;
    horizontal + vertical
}
