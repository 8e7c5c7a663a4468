use panecam_pixel::{Patch, Plan, Rect, Setup};
use wgpu::BufferUsages;

use super::device::Words;
use super::staging::{Download, Refill, Upload};
use crate::program::{Constants, Input, Kernel, Program, overlay_bytes, part_to_upload};
use crate::{Error, Gpu, Route, Source, Target};

/// Converts on a GPU. It makes its buffers when the plan's set-up changes, never for a frame.
pub struct GpuConverter {
    gpu: Gpu,
    prepared: Option<Prepared>,
}

#[derive(Clone, Copy, PartialEq)]
struct Key {
    setup: Setup,
    input: Input,
    copies_sample: bool,
}

struct Prepared {
    key: Key,
    /// What the buffers hold the taps and the constants for.
    plan: Plan,
    area: Option<Rect>,
    program: Program,
    taps: Words,
    jobs: Vec<Job>,
    /// The first job without the taps, for the dispatch that writes them.
    filling: wgpu::BindGroup,
    overlay: Option<wgpu::Buffer>,
    refill: Refill,
    upload: Option<Upload>,
    /// What each pass but the last writes.
    between: Vec<Words>,
    download: Option<Download>,
}

/// What one pass is told.
struct Job {
    constants: wgpu::Buffer,
    group: wgpu::BindGroup,
}

impl GpuConverter {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), prepared: None }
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
        Patch { area, overlay }: Patch<'_>,
    ) -> Result<Route, Error> {
        let gpu = &self.gpu;
        plan.check(source.size(), target.bytes_mut().len())?;
        let overlay = overlay_bytes(plan, overlay)?;
        let area = plan.layout().whole_blocks(area);
        let frame = source.frame()?;
        let in_place = match source {
            Source::Texture(texture) => Some((Input::Texture, texture.as_input.clone())),
            Source::Pages(pages, size) => {
                pages.imported(gpu).map(|words| (Input::Words(size.width), words.as_input))
            }
            Source::Memory(_) => None,
        };
        let direct = match &target {
            Target::Pages(pages) if plan.layout().has_whole_words() => pages.imported(gpu),
            _ => None,
        };
        let input = in_place.as_ref().map_or(Input::Upload, |(input, _)| *input);
        let key = Key { setup: *plan.setup(), input, copies_sample: direct.is_none() };
        let gpu_plan = if key.copies_sample { plan.word_aligned() } else { *plan };
        // After a failure nothing is put back, so no half-mapped buffer is used again.
        let mut prepared = match self.prepared.take().filter(|prepared| prepared.key == key) {
            Some(prepared) => prepared,
            None => Prepared::new(gpu, key, &gpu_plan)?,
        };

        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        prepared.follow(&gpu_plan, area, overlay, &mut encoder)?;
        if let Some((upload, frame)) = prepared.upload.as_ref().zip(frame)
            && let Some((part, top)) = part_to_upload(plan, frame, area)
        {
            upload.record(part, top, &mut encoder)?;
        }
        let source = in_place.as_ref().map(|(_, group)| group);
        prepared.record(gpu, &mut encoder, source, direct.as_ref(), area);
        gpu.wait(gpu.queue().submit([encoder.finish()]))?;
        if let Some(download) = &prepared.download {
            download.copy_to(plan.layout(), target.bytes_mut(), area)?;
        }
        self.prepared = Some(prepared);
        Ok(Route { uploaded_source: input == Input::Upload, copied_sample: key.copies_sample })
    }
}

impl Prepared {
    fn new(gpu: &Gpu, key: Key, plan: &Plan) -> Result<Self, Error> {
        let (program, needs) = Program::new(plan, key.input);
        for kernel in needs.kernels {
            gpu.pipeline(kernel);
        }
        let taps = gpu.create_words(needs.table_bytes)?;
        let overlay_bytes =
            if key.setup.has_overlay { plan.layout().size().pixels() * 4 } else { 0 };
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST;
        let overlay = key.setup.has_overlay.then(|| gpu.create_buffer(overlay_bytes, usage));
        let overlay = overlay.transpose()?;
        let jobs = needs.constants.iter().map(|constants| {
            let constants = gpu.create_filled(bytemuck::bytes_of(constants), BufferUsages::UNIFORM);
            Job { group: gpu.bind_job(&constants, Some(&taps.buffer), overlay.as_ref()), constants }
        });
        let jobs: Vec<_> = jobs.collect();
        let refill_bytes = needs.constants.len() * size_of::<Constants>();
        let between = needs.between_bytes.iter().map(|&bytes| gpu.create_words(bytes));
        let upload = (key.input == Input::Upload).then(|| Upload::new(gpu, key.setup.clip.size));
        let download = key.copies_sample.then(|| Download::new(gpu, *plan.layout()));
        Ok(Self {
            key,
            plan: *plan,
            area: None,
            program,
            filling: gpu.bind_job(&jobs[0].constants, None, None),
            jobs,
            taps,
            overlay,
            refill: Refill::new(gpu, refill_bytes + overlay_bytes)?,
            upload: upload.transpose()?,
            between: between.collect::<Result<_, _>>()?,
            download: download.transpose()?,
        })
    }

    /// Brings the constants and the overlay up to date.
    fn follow(
        &mut self,
        plan: &Plan,
        area: Rect,
        overlay: &[u8],
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<(), Error> {
        let has_moved = std::mem::replace(&mut self.plan, *plan) != *plan;
        if self.area.replace(area) == Some(area) && !has_moved && overlay.is_empty() {
            return Ok(());
        }
        if has_moved {
            self.program.follow(plan);
        }
        self.program.limit_to(area, plan);
        let constants = (self.jobs.iter().zip(&self.program.passes))
            .map(|(job, pass)| (&job.constants, bytemuck::bytes_of(&pass.constants)));
        let overlay = self.overlay.as_ref().map(|buffer| (buffer, overlay));
        self.refill.record(constants.chain(overlay), encoder)
    }

    /// Exactly where `source` or `sample` is missing, there is a staging resource to stand in.
    fn record(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        source: Option<&wgpu::BindGroup>,
        sample: Option<&Words>,
        area: Rect,
    ) {
        let uploaded = self.upload.as_ref().map(|upload| &upload.texture.as_input);
        let mut input = source.or(uploaded).expect("the source is in place or uploaded");
        let staged = self.download.as_ref().map(|download| &download.words);
        let last = sample.or(staged).expect("the sample is in place or staged");
        let mut compute = encoder.begin_compute_pass(&Default::default());
        if let Some([across, down]) = self.program.take_filling() {
            compute.set_pipeline(gpu.pipeline(Kernel::FillTaps));
            compute.set_bind_group(0, &self.filling, &[]);
            compute.set_bind_group(1, input, &[]);
            compute.set_bind_group(2, &self.taps.as_output, &[]);
            compute.dispatch_workgroups(across, down, 1);
        }
        for (pass, job) in self.program.passes.iter().zip(&self.jobs) {
            let output = pass.output.map_or(last, |index| &self.between[index]);
            compute.set_pipeline(gpu.pipeline(pass.kernel));
            compute.set_bind_group(0, &job.group, &[]);
            compute.set_bind_group(1, input, &[]);
            compute.set_bind_group(2, &output.as_output, &[]);
            compute.dispatch_workgroups(pass.groups[0], pass.groups[1], 1);
            input = &output.as_input;
        }
        drop(compute);

        if let Some(download) = &self.download {
            download.record(area.rows(), encoder);
        }
        // The barrier that makes the shader's writes visible to the host.
        let to_host = sample.map(|words| wgpu::BufferTransition {
            buffer: &words.buffer,
            state: wgpu::BufferUses::MAP_READ,
        });
        encoder.transition_resources(to_host.into_iter(), std::iter::empty());
    }
}
