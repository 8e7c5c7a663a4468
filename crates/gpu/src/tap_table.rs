//! The table of a filter's weights, which the `fill_taps` kernel writes and `scale` reads. The GPU
//! fills it because the CPU would take as long as the whole conversion, for each frame of a zoom.

use bytemuck::{Pod, Zeroable};
use panecam_pixel::{Axis, Filter, Plan, Setup, Taps};

pub(crate) const ROWS_PER_THREAD: u32 = 4;
pub(crate) const ENTRY_BYTES: usize = 16;

/// One axis, and its part of the table. Mirrors `Line` in kernels.wgsl, where the fields are explained.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Line {
    inputs: u32,
    pub outputs: u32,
    start: u32,
    span: u32,
    pub first_tap: u32,
    pub tap_pairs: u32,
    kind: u32,
    mirror: u32,
    reach: f32,
    narrowing: f32,
    padding: [u32; 2],
}

impl Line {
    /// Across and down, with the number of entries that they have together.
    pub(crate) fn both(plan: &Plan) -> ([Self; 2], u32) {
        let across = Self::new(plan.horizontal_axis(), 1, 0);
        let down =
            Self::new(plan.vertical_axis(), ROWS_PER_THREAD, across.outputs * across.tap_pairs);
        let threads = down.outputs.div_ceil(ROWS_PER_THREAD);
        ([across, down], down.first_tap + threads * (1 + 2 * down.tap_pairs))
    }

    fn new(mut axis: Axis, outputs_per_thread: u32, first_tap: u32) -> Self {
        if axis.is_one_to_one() {
            axis.filter = Filter::Nearest;
        }
        let spread =
            f64::from(outputs_per_thread - 1) * axis.length.pixels() / f64::from(axis.target);
        let taps = ((2.0 * axis.reach()).ceil() + spread.ceil()) as u32;
        Self {
            inputs: axis.source,
            outputs: axis.target,
            start: axis.mirrored_start().0 as u32,
            span: axis.length.0 as u32,
            first_tap,
            tap_pairs: taps.min(axis.source).div_ceil(2),
            // The numbers are those in kernels.wgsl.
            kind: match axis.filter {
                Filter::Bicubic => 0,
                Filter::Bilinear => 1,
                Filter::Nearest => 2,
            },
            mirror: axis.mirror.into(),
            reach: axis.reach() as f32,
            narrowing: axis.widening().recip() as f32,
            padding: [0; 2],
        }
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
