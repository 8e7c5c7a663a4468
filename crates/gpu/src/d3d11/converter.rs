#![allow(unsafe_code)]

use panecam_pixel::{Layout, Patch, Plan, Rect, Rows};
use windows::Win32::Graphics::Direct3D11::ID3D11Buffer;

use super::resources::Words;
use super::staging::Staging;
use super::surface::{Canvas, Surface};
use crate::program::{Constants, Input, Kernel, Program, overlay_bytes, part_to_upload};
use crate::{Error, Gpu, Route, Source, Target, Texture};

/// A sample that has to be copied crosses the bus in bands, so that the CPU copies one while the
/// next is on its way. The first is short, since the CPU is idle until it arrives, and they grow
/// because the bus is several times as fast as the CPU and each band costs a submission.
const FIRST_BAND_BYTES: usize = 768 << 10;
const BAND_GROWTH: usize = 3;

/// Converts on a GPU. It makes its buffers when the plan's set-up changes, never for a frame.
pub struct GpuConverter {
    gpu: Gpu,
    prepared: Option<Prepared>,
    traffic: Traffic,
}

/// The work that a converter has given its GPU so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    pub dispatches: u64,
    pub bytes_read_back: u64,
}

struct Prepared {
    /// What the buffers hold the taps and the constants for.
    plan: Plan,
    area: Option<Rect>,
    input: Input,
    program: Program,
    upload: Option<Texture>,
    taps: Words,
    overlay: Option<Words>,
    /// For each pass.
    constants: Vec<ID3D11Buffer>,
    /// What each pass but the last writes.
    between: Vec<Words>,
    sample: Words,
    /// Made when a sample is first copied out.
    bands: Vec<Staging>,
    staged_layout: Layout,
    /// What `bands` lack of the sample, which crosses the bus only if it is read.
    unstaged: Rows,
    canvas: Option<Canvas>,
}

impl GpuConverter {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), prepared: None, traffic: Traffic::default() }
    }

    pub fn traffic(&self) -> Traffic {
        self.traffic
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Returns once the sample can be read.
    pub fn patch(
        &mut self,
        plan: &Plan,
        source: Source<'_>,
        mut target: Target<'_>,
        patch: Patch<'_>,
    ) -> Result<Route, Error> {
        self.dispatch(plan, source, patch)?;
        self.read_back(target.bytes_mut(), patch.area)?;
        Ok(Route { uploaded_source: !matches!(source, Source::Texture(_)), copied_sample: true })
    }

    /// Does the slow set-up for a plan, so that [`Self::dispatch`] can be quick under a lock.
    /// Tells whether the sample of earlier dispatches is still there.
    pub fn prepare(&mut self, plan: &Plan, source: Source<'_>) -> Result<bool, Error> {
        let is_kept = self.prepared.as_ref().is_some_and(|old| old.fits(plan, source));
        self.prepared_for(plan, source).map(|_| is_kept)
    }

    fn prepared_for(
        &mut self,
        plan: &Plan,
        source: Source<'_>,
    ) -> Result<(&Gpu, &mut Prepared), Error> {
        plan.check(source.size(), plan.layout().byte_len())?;
        let mut prepared = match self.prepared.take().filter(|old| old.fits(plan, source)) {
            Some(prepared) => prepared,
            None => Prepared::new(&self.gpu, plan, input_for(source))?,
        };
        prepared.follow(plan);
        Ok((&self.gpu, self.prepared.insert(prepared)))
    }

    /// Queues the work without waiting for it. A shared texture's mutex can be released after this.
    /// Outside the patch, the sample stays as earlier dispatches of this set-up have left it.
    pub fn dispatch(
        &mut self,
        plan: &Plan,
        source: Source<'_>,
        patch: Patch<'_>,
    ) -> Result<(), Error> {
        let (area, overlay) =
            (plan.layout().whole_blocks(patch.area), overlay_bytes(plan, patch.overlay)?);
        let (gpu, prepared) = self.prepared_for(plan, source)?;
        prepared.limit_to(gpu, area);
        prepared.fill_taps(gpu)?;
        prepared.overlay.iter().for_each(|words| gpu.write_words(words, overlay));
        let texture = match (source, &prepared.upload, source.frame()?) {
            (Source::Texture(texture), ..) => texture,
            (_, Some(upload), Some(frame)) => {
                if let Some((part, top)) = part_to_upload(plan, frame, area) {
                    gpu.write_texture(upload, part, top)?;
                }
                upload
            }
            _ => unreachable!("a source in memory has a frame and is prepared with an upload"),
        };

        let context = gpu.context();
        let mut previous: Option<&Words> = None;
        let passes = &prepared.program.passes;
        for (pass, constants) in passes.iter().zip(&prepared.constants) {
            let output = pass.output.map_or(&prepared.sample, |index| &prepared.between[index]);
            let shader = gpu.shader(pass.kernel)?;
            let [taps, input, overlay] =
                [Some(&prepared.taps), previous, prepared.overlay.as_ref()]
                    .map(|words| words.map(|words| words.as_input.clone()));
            // Bound anew for every dispatch: releasing a keyed mutex unbinds its texture.
            let views = [taps, Some(texture.view.clone()), input, overlay];
            // SAFETY: every object is alive, and each pointer is to one view, as the count says.
            unsafe {
                context.CSSetShader(&shader, None);
                context.CSSetConstantBuffers(0, Some(&[Some(constants.clone())]));
                // The output first, since a buffer that is still an output cannot become an input.
                context.CSSetUnorderedAccessViews(
                    0,
                    1,
                    Some(&Some(output.as_output.clone())),
                    None,
                );
                context.CSSetShaderResources(0, Some(&views));
                context.Dispatch(pass.groups[0], pass.groups[1], 1);
            }
            previous = Some(output);
        }
        // SAFETY: as above.
        unsafe {
            context.CSSetShaderResources(0, Some(&[None, None, None, None]));
            context.CSSetUnorderedAccessViews(0, 1, Some(&None), None);
        }
        drop(context);
        prepared.unstaged = prepared.unstaged.union(area.rows());
        self.traffic.dispatches += passes.len() as u64;
        Ok(())
    }

    /// Queues a copy of this area of the sample into a texture of this device.
    pub fn draw(&mut self, surface: &Surface, area: Rect) -> Result<(), Error> {
        let prepared = self.prepared.as_mut().ok_or_else(nothing_dispatched)?;
        let (gpu, layout) = (&self.gpu, prepared.staged_layout);
        let format = surface.format_for(gpu, &layout)?;
        let canvas = match prepared.canvas.take().filter(|canvas| canvas.format == format) {
            Some(canvas) => canvas,
            None => Canvas::new(gpu, &prepared.sample, &layout, format)?,
        };
        prepared.canvas.insert(canvas).draw(gpu, surface, layout.whole_blocks(area));
        Ok(())
    }

    /// Waits for the last dispatch, brings these rows into `staging`, and leaves that mapped. The
    /// layout must be its own [`Layout::word_aligned`], and `staging` of this device and that length.
    pub fn stage(&mut self, staging: &mut Staging, rows: Rows) -> Result<(), Error> {
        let prepared = self.prepared.as_ref().ok_or_else(nothing_dispatched)?;
        let layout = prepared.plan.layout();
        if *layout != prepared.staged_layout || layout.byte_len() != staging.len() {
            return Err(Error::Failed("the sample cannot be read in place".into()));
        }
        let bytes = staging.request(&prepared.sample.buffer, 0, layout.spans(rows));
        self.traffic.bytes_read_back += bytes as u64;
        staging.wait().map(drop)
    }

    /// Waits for the last dispatch, and copies out this area of the sample.
    pub fn read_back(&mut self, sample: &mut [u8], area: Rect) -> Result<(), Error> {
        let prepared = self.prepared.as_mut().ok_or_else(nothing_dispatched)?;
        let layout = *prepared.plan.layout();
        let staged_len = prepared.staged_layout.byte_len();
        layout.check_buffer(sample.len())?;
        if prepared.bands.is_empty() {
            let bands = band_lengths(staged_len).map(|len| Staging::new(&self.gpu, len));
            prepared.bands = bands.collect::<Result<_, _>>()?;
        }
        let (unstaged, mut offset) = (std::mem::take(&mut prepared.unstaged), 0);
        for band in &mut prepared.bands {
            let spans = prepared.staged_layout.spans(unstaged);
            self.traffic.bytes_read_back +=
                band.request(&prepared.sample.buffer, offset, spans) as u64;
            offset += band.len();
        }
        let mut offset = 0;
        for band in &mut prepared.bands {
            layout.copy_part(sample, &prepared.staged_layout, offset, band.wait()?, area);
            offset += band.len();
        }
        Ok(())
    }
}

fn band_lengths(mut left: usize) -> impl Iterator<Item = usize> {
    let mut next = FIRST_BAND_BYTES;
    std::iter::from_fn(move || {
        // A remainder that is not worth a submission goes with the band before it.
        let len = if left < 2 * next { left } else { next };
        left -= len;
        next = next.saturating_mul(BAND_GROWTH);
        (len > 0).then_some(len)
    })
}

fn nothing_dispatched() -> Error {
    Error::Failed("nothing was dispatched".into())
}

fn input_for(source: Source<'_>) -> Input {
    if matches!(source, Source::Texture(_)) { Input::Texture } else { Input::Upload }
}

impl Prepared {
    fn fits(&self, plan: &Plan, source: Source<'_>) -> bool {
        self.plan.setup() == plan.setup() && self.input == input_for(source)
    }

    fn new(gpu: &Gpu, plan: &Plan, input: Input) -> Result<Self, Error> {
        let aligned = plan.word_aligned();
        let (program, needs) = Program::new(&aligned, input);
        needs.kernels.iter().try_for_each(|&kernel| gpu.shader(kernel).map(drop))?;
        let create_constants = |it: &Constants| gpu.create_constants(bytemuck::bytes_of(it));
        let between = needs.between_bytes.iter().map(|&bytes| gpu.create_words(bytes, None));
        let upload = (input == Input::Upload).then(|| gpu.create_texture(plan.setup().clip.size));
        let overlay_bytes = plan.layout().size().pixels() * 4;
        let overlay = plan.setup().has_overlay.then(|| gpu.create_words(overlay_bytes, None));
        Ok(Self {
            plan: *plan,
            area: None,
            overlay: overlay.transpose()?,
            input,
            program,
            upload: upload.transpose()?,
            taps: gpu.create_words(needs.table_bytes, None)?,
            constants: needs.constants.iter().map(create_constants).collect::<Result<_, _>>()?,
            between: between.collect::<Result<_, _>>()?,
            sample: gpu.create_words(aligned.layout().byte_len(), None)?,
            bands: Vec::new(),
            staged_layout: *aligned.layout(),
            unstaged: Rows::NONE,
            canvas: None,
        })
    }

    fn follow(&mut self, plan: &Plan) {
        if std::mem::replace(&mut self.plan, *plan) != *plan {
            self.area = None;
            self.program.follow(&plan.word_aligned());
        }
    }

    /// Only if the viewport has moved.
    fn fill_taps(&mut self, gpu: &Gpu) -> Result<(), Error> {
        if let Some([across, down]) = self.program.take_filling() {
            let (shader, context) = (gpu.shader(Kernel::FillTaps)?, gpu.context());
            let output = Some(self.taps.as_output.clone());
            // SAFETY: every object is alive, and the pointer is to one view, as the count says.
            unsafe {
                context.CSSetShader(&shader, None);
                context.CSSetConstantBuffers(0, Some(&[Some(self.constants[0].clone())]));
                context.CSSetUnorderedAccessViews(0, 1, Some(&output), None);
                context.Dispatch(across, down, 1);
                context.CSSetUnorderedAccessViews(0, 1, Some(&None), None);
            }
        }
        Ok(())
    }

    fn limit_to(&mut self, gpu: &Gpu, area: Rect) {
        if self.area.replace(area) != Some(area) {
            self.program.limit_to(area, &self.plan.word_aligned());
            for (buffer, pass) in self.constants.iter().zip(&self.program.passes) {
                gpu.write_constants(buffer, bytemuck::bytes_of(&pass.constants));
            }
        }
    }
}
