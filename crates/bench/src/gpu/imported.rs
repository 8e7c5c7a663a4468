//! A texture that a program sends, converted into a sink's own memory, which Vulkan imports.

use std::cell::Cell;

use panecam_gpu::{Source, Texture};
use panecam_pixel::Format;

use super::{BRIEF_LAPS, baselines, ours};
use crate::race::Course;
use crate::report::Goal;
use crate::{Options, Report};

/// Source height, target height, format, and how many times the bus floor's time we may take.
pub const CASES: [(u32, u32, Format, f64); 5] = [
    (1080, 1080, Format::Dib24, 1.25),
    (2160, 2160, Format::Dib24, 1.25),
    (1080, 1080, Format::Nv12, 1.25),
    (2160, 2160, Format::Nv12, 1.25),
    (2160, 1080, Format::Nv12, 1.4),
];
const SUSTAINED_LAPS: usize = 64;

pub fn measure(
    course: &Course,
    textures: &[Texture],
    goal: f64,
    options: &Options,
    report: &mut Report,
) {
    let gpu = textures[0].gpu();
    let (layout, source) =
        (course.plan.layout(), |number: usize| Source::Texture(&textures[number]));
    let is_direct = Cell::new(false);
    let mut contenders = vec![
        ours("panecam", gpu, course, source, Some(&is_direct)),
        baselines::bus_floor("the bus floor", gpu, layout.byte_len()),
        ours("panecam, copying", gpu, course, source, None),
    ];
    contenders.extend(super::classic(textures, layout));
    let mut timings = course.race(options, BRIEF_LAPS, contenders);
    let classic = timings.get(3).copied();
    if is_direct.get() {
        let contenders = vec![
            ours("panecam, sustained", gpu, course, source, Some(&is_direct)),
            baselines::bus_floor("the bus floor, sustained", gpu, layout.byte_len()),
        ];
        timings.extend(course.race(options, SUSTAINED_LAPS, contenders));
    }
    report.timings(&timings);
    if let Some(classic) = classic {
        report.speed_up(timings[2], &[classic], 1.0);
    }
    if !is_direct.get() {
        return report.skip("the goals for imported memory", "this driver imports none");
    }
    if let Some(classic) = classic {
        report.speed_up(timings[0], &[classic], 4.0);
        let share = timings[0].cpu.div_duration_f64(classic.cpu);
        report.figure("panecam: share of its CPU time", share, Goal::AtMost(0.1));
    }
    for pair in [&timings[..2], &timings[timings.len() - 2..]] {
        let ratio = pair[0].median.div_duration_f64(pair[1].median);
        report.figure(&format!("{}: times the bus floor", pair[0].name), ratio, Goal::AtMost(goal));
    }
}
