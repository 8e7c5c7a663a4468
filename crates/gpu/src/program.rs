//! Turns a plan into the passes that either runner dispatches.

use bytemuck::{Pod, Zeroable};
use panecam_pixel::{Error, Format, Frame, Layout, Plan, Rect, Size, YuvWeights};

use crate::tap_table::{self, ENTRY_BYTES, Line, ROWS_PER_THREAD};

const WORKGROUP: Size = Size::new(64, 2);
/// One to scale each axis, one for the overlay, and one to pack.
const MAX_PASSES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kernel {
    FillTaps,
    ScaleTexture,
    ScaleWords,
    ScaleSecondAxis,
    LayOver,
    PackTexture,
    PackWords,
}

impl Kernel {
    pub(crate) const COUNT: usize = 7;

    pub(crate) fn entry_point(self) -> &'static str {
        match self {
            Self::FillTaps => "fill_taps",
            Self::ScaleTexture => "scale_texture",
            Self::ScaleWords => "scale_words",
            Self::ScaleSecondAxis => "scale_second_axis",
            Self::LayOver => "lay_over",
            Self::PackTexture => "pack_texture",
            Self::PackWords => "pack_words",
        }
    }
}

/// How the first pass finds the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Input {
    Texture,
    /// A texture with the plan's source area at its top left.
    Upload,
    /// A buffer with this many words in a row.
    Words(u32),
}

impl Input {
    fn scale_kernel(self) -> Kernel {
        match self {
            Self::Words(_) => Kernel::ScaleWords,
            Self::Texture | Self::Upload => Kernel::ScaleTexture,
        }
    }

    fn pack_kernel(self) -> Kernel {
        match self {
            Self::Words(_) => Kernel::PackWords,
            Self::Texture | Self::Upload => Kernel::PackTexture,
        }
    }
}

/// Mirrors `Constants` in kernels.wgsl, where the fields are explained.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Constants {
    origin: [u32; 2],
    input_stride: u32,
    last_input_row: u32,
    corner: [u32; 2],
    size: [u32; 2],
    vertical: u32,
    tap_pairs: u32,
    first_tap: u32,
    format: u32,
    planes: [[u32; 2]; 3],
    threads: [u32; 2],
    yuv_weights: [[f32; 4]; 3],
    background: [f32; 4],
    sample_width: u32,
    mirror: u32,
    first_thread: [u32; 2],
    overlay_corner: [u32; 2],
    overlay_size: [u32; 2],
    lines: [Line; 2],
}

pub(crate) struct Pass {
    pub kernel: Kernel,
    pub constants: Constants,
    pub groups: [u32; 2],
    /// Which of [`Needs::between_bytes`] it writes. With none, it writes the sample.
    pub output: Option<usize>,
    output_bytes: usize,
}

impl Pass {
    fn run_between(&mut self, first: [u32; 2], end: [u32; 2]) {
        self.constants.first_thread = first;
        self.constants.threads = end;
        let groups = |axis: usize, side: u32| (end[axis] - first[axis]).div_ceil(side);
        self.groups = [groups(0, WORKGROUP.width), groups(1, WORKGROUP.height)];
    }
}

/// Each pass reads what the one before it wrote, and the last one writes the sample.
pub(crate) struct Program {
    input: Input,
    pub passes: Vec<Pass>,
    table_entries: u32,
    is_table_filled: bool,
}

/// What a runner makes for a set-up. It serves every motion of that set-up.
pub(crate) struct Needs {
    pub kernels: Vec<Kernel>,
    /// The first contents of a buffer for each pass that there may be.
    pub constants: Vec<Constants>,
    /// The size of the buffer of taps. Never 0, because a buffer's cannot be.
    pub table_bytes: usize,
    /// The sizes of the buffers that the passes before the last one write.
    pub between_bytes: Vec<usize>,
}

/// The buffer that [`Kernel::LayOver`] writes comes after those of the two axes.
const OVERLAID: usize = 2;

/// What the next pass reads.
#[derive(Clone, Copy)]
struct Stage {
    input: Input,
    origin: [u32; 2],
    size: Size,
}

impl Stage {
    fn constants(self) -> Constants {
        let input_stride = if let Input::Words(stride) = self.input { stride } else { 0 };
        let last_input_row = self.size.height - 1;
        Constants { origin: self.origin, input_stride, last_input_row, ..Constants::default() }
    }

    /// Puts it on the background, in this part of the sample.
    fn placing(self, area: Rect, plan: &Plan) -> Constants {
        let [red, green, blue] = plan.picture().background.map(f32::from);
        Constants {
            corner: [area.x, area.y],
            size: [area.size.width, area.size.height],
            background: [red, green, blue, 0.0],
            sample_width: plan.layout().size().width,
            ..self.constants()
        }
    }
}

impl Program {
    /// The sample's rows must start on words. What is left of each one's last word is overwritten.
    pub(crate) fn new(plan: &Plan, input: Input) -> (Self, Needs) {
        let mut program = Self {
            input,
            passes: Vec::with_capacity(MAX_PASSES),
            table_entries: 0,
            is_table_filled: false,
        };
        program.follow(plan);
        let needs = if plan.setup().moves {
            program.needs_of_any_motion(plan)
        } else {
            program.own_needs()
        };
        (program, needs)
    }

    /// Takes up another motion of the same set-up, without allocating. [`Self::limit_to`] follows.
    pub(crate) fn follow(&mut self, plan: &Plan) {
        let (source, target) = (plan.source_area(), plan.target_area().size);
        let origin = if self.input == Input::Upload { [0, 0] } else { [source.x, source.y] };
        let mut stage = Stage { input: self.input, origin, size: source.size };
        self.passes.clear();
        (self.table_entries, self.is_table_filled) = (0, false);
        if plan.scales() {
            // The order that keeps the picture between the axes smaller.
            let vertical_first =
                source.size.width * target.height <= target.width * source.size.height;
            let lines;
            (lines, self.table_entries) = Line::both(plan);
            for vertical in [vertical_first, !vertical_first] {
                stage = self.add_scale(stage, lines, vertical);
            }
        }
        let mut placing = stage.placing(plan.target_area(), plan);
        placing.mirror = (plan.picture().mirror && !plan.scales()).into();
        if let Some(place) = plan.overlay() {
            stage = self.add_overlay(placing, place, plan.layout().size());
            placing = stage.placing(stage.size.into(), plan);
        }
        self.add_pack(stage.input, placing, plan);
    }

    /// Has the passes make only this area, which is of whole blocks.
    pub(crate) fn limit_to(&mut self, area: Rect, plan: &Plan) {
        let [scaled_rows, source_rows] = plan.rows_needed_for(area.rows());
        let corners = [[area.x, area.y], [area.columns().end, area.rows().range().end]];
        for (index, pass) in self.passes.iter_mut().enumerate() {
            let [first, end] = match pass.kernel {
                Kernel::PackTexture | Kernel::PackWords => packing_threads(plan.layout(), area),
                Kernel::LayOver => corners,
                Kernel::FillTaps => unreachable!("it is no pass of its own"),
                Kernel::ScaleTexture | Kernel::ScaleWords | Kernel::ScaleSecondAxis => {
                    let keeps_height = index == 0 && pass.constants.vertical == 0;
                    let rows = if keeps_height { source_rows } else { scaled_rows }.range();
                    let step = ROWS_PER_THREAD;
                    [[0, rows.start / step], [pass.constants.size[0], rows.end.div_ceil(step)]]
                }
            };
            pass.run_between(first, end);
        }
    }

    /// The groups of [`Kernel::FillTaps`], if that is due before the passes, which it then no longer
    /// is. It takes the first pass's constants.
    pub(crate) fn take_filling(&mut self) -> Option<[u32; 2]> {
        let is_due = !std::mem::replace(&mut self.is_table_filled, true) && self.table_entries > 0;
        let [across, down] = self.passes[0].constants.lines;
        let threads = across.outputs.max(down.outputs.div_ceil(ROWS_PER_THREAD));
        is_due.then(|| [threads.div_ceil(WORKGROUP.width), 2])
    }

    fn needs_of_any_motion(&self, plan: &Plan) -> Needs {
        let setup = plan.setup();
        let mut constants: Vec<_> = self.passes.iter().map(|pass| pass.constants).collect();
        constants.resize(MAX_PASSES, Constants::default());
        let (clip, canvas) = (setup.clip.size, setup.canvas);
        let after_one_axis = (clip.width * canvas.height).min(canvas.width * clip.height) as usize;
        let mut needs = Needs {
            kernels: vec![
                Kernel::FillTaps,
                self.input.scale_kernel(),
                Kernel::ScaleSecondAxis,
                Kernel::PackWords,
                self.input.pack_kernel(),
            ],
            constants,
            table_bytes: tap_table::most_entries(setup) * ENTRY_BYTES,
            between_bytes: vec![after_one_axis * 4, canvas.pixels() * 4],
        };
        if setup.has_overlay {
            needs.kernels.push(Kernel::LayOver);
            needs.between_bytes.push(plan.layout().size().pixels() * 4);
        }
        needs
    }

    fn own_needs(&self) -> Needs {
        let filling = (self.table_entries > 0).then_some(Kernel::FillTaps);
        let scaling = &self.passes[..self.passes.len() - 1];
        Needs {
            kernels: self.passes.iter().map(|pass| pass.kernel).chain(filling).collect(),
            constants: self.passes.iter().map(|pass| pass.constants).collect(),
            table_bytes: self.table_entries.max(1) as usize * ENTRY_BYTES,
            between_bytes: scaling.iter().map(|pass| pass.output_bytes).collect(),
        }
    }

    fn add_scale(&mut self, stage: Stage, lines: [Line; 2], vertical: bool) -> Stage {
        let Line { outputs, first_tap, tap_pairs, .. } = lines[usize::from(vertical)];
        let mut size = stage.size;
        *(if vertical { &mut size.height } else { &mut size.width }) = outputs;
        let is_first = self.passes.is_empty();
        let pass = Pass {
            kernel: if is_first { stage.input.scale_kernel() } else { Kernel::ScaleSecondAxis },
            constants: Constants {
                size: [size.width, size.height],
                vertical: vertical.into(),
                tap_pairs,
                first_tap,
                lines,
                ..stage.constants()
            },
            groups: [0; 2],
            output: Some(self.passes.len()),
            output_bytes: size.pixels() * 4,
        };
        self.passes.push(pass);
        Stage { input: Input::Words(size.width), origin: [0, 0], size }
    }

    fn add_overlay(&mut self, placing: Constants, place: Rect, size: Size) -> Stage {
        self.passes.push(Pass {
            kernel: Kernel::LayOver,
            constants: Constants {
                overlay_corner: [place.x, place.y],
                overlay_size: [place.size.width, place.size.height],
                ..placing
            },
            groups: [0; 2],
            output: Some(OVERLAID),
            output_bytes: size.pixels() * 4,
        });
        Stage { input: Input::Words(size.width), origin: [0, 0], size }
    }

    fn add_pack(&mut self, input: Input, placing: Constants, plan: &Plan) {
        let (layout, picture) = (plan.layout(), plan.picture());
        let mut planes = [[0; 2]; 3];
        for (index, (steps, plane)) in planes.iter_mut().zip(layout.planes()).enumerate() {
            let stride = (plane.stride / 4) as u32;
            let step = if layout.is_bottom_up() { stride.wrapping_neg() } else { stride };
            *steps = [(layout.row(index, 0).start / 4) as u32, step];
        }
        let fraction = |weight: i32| weight as f32 / (1 << YuvWeights::FRACTION_BITS) as f32;
        let constants = Constants {
            // The numbers are those in kernels.wgsl.
            format: match layout.format() {
                Format::Dib24 | Format::Bgr24 => 0,
                Format::Bgra => 1,
                Format::Yuy2 => 2,
                Format::Nv12 => 3,
                Format::I420 => 4,
            },
            planes,
            yuv_weights: YuvWeights::new(picture.matrix, picture.range).map(|weights| {
                [weights.red, weights.green, weights.blue, weights.bias].map(fraction)
            }),
            ..placing
        };
        self.passes.push(Pass {
            kernel: input.pack_kernel(),
            constants,
            groups: [0; 2],
            output: None,
            output_bytes: layout.byte_len(),
        });
    }
}

/// What [`Kernel::LayOver`] reads. It is empty if the plan has no overlay.
pub(crate) fn overlay_bytes<'a>(
    plan: &Plan,
    overlay: Option<Frame<'a>>,
) -> Result<&'a [u8], Error> {
    let Some((_, frame)) = plan.placed(overlay)? else { return Ok(&[]) };
    let (stride, row_bytes) = (frame.stride(), frame.row(0).len());
    if stride == row_bytes { Ok(frame.bytes()) } else { Err(Error::Stride { stride, row_bytes }) }
}

/// All of a frame that this area depends on, and its first row in [`Input::Upload`].
pub(crate) fn part_to_upload<'a>(
    plan: &Plan,
    frame: Frame<'a>,
    area: Rect,
) -> Option<(Frame<'a>, u32)> {
    let frame = frame.crop(plan.source_area());
    let part = Rect::from(frame.size()).within_rows(plan.rows_needed_for(area.rows())[1]);
    (!part.is_empty()).then(|| (frame.crop(part), part.y))
}

/// The first thread of `pack` that an area needs, and where they end. They go by the last plane,
/// which has the fewest rows and words.
fn packing_threads(layout: &Layout, area: Rect) -> [[u32; 2]; 2] {
    let plane = layout.planes().len() - 1;
    let (bytes, row) = (layout.row_in(area, plane, 0), layout.row(plane, 0));
    let threads_per_word = if layout.format() == Format::I420 { 2 } else { 1 };
    let (rows, step) = (area.rows().range(), layout.size().height / layout.planes()[plane].rows);
    [(bytes.start, rows.start), (bytes.end, rows.end)]
        .map(|(byte, y)| [(byte - row.start).div_ceil(4) as u32 * threads_per_word, y / step])
}

#[cfg(test)]
mod tests {
    use panecam_conformance::{Case, CountingAllocator, without_allocating};

    use super::*;

    #[global_allocator]
    static ALLOCATOR: CountingAllocator = CountingAllocator;

    fn assert_first_frame_makes_room_for_all(frames: &[Case]) {
        for input in [Input::Texture, Input::Words(frames[0].source.width)] {
            let (mut program, needs) = Program::new(&frames[0].plan().word_aligned(), input);
            for case in frames {
                without_allocating(|| program.follow(&case.plan().word_aligned()));
                let scaling = &program.passes[..program.passes.len() - 1];
                let fits = |it: &Pass| it.output_bytes <= needs.between_bytes[it.output.unwrap()];
                assert!(scaling.iter().all(fits), "{case:?}");
                assert!(program.passes.iter().all(|pass| needs.kernels.contains(&pass.kernel)));
                assert!(
                    program.table_entries as usize * ENTRY_BYTES <= needs.table_bytes,
                    "{case:?}"
                );
            }
        }
    }

    #[test]
    fn any_motion_fits_the_buffers_of_its_set_up_and_allocates_nothing() {
        Case::for_random_motions(300, 4, assert_first_frame_makes_room_for_all);
        for (source, output) in [(16384, 1), (16384, 5), (1, 1080), (1080, 1080), (2160, 1080)] {
            let square = |side| Size::new(side, side);
            let case = Case::new(square(source), Format::Bgra, square(output));
            assert_first_frame_makes_room_for_all(&case.tour(7).collect::<Vec<_>>());
        }
    }
}
