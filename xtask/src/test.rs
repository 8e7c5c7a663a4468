//! `cargo xtask test`: every stage runs even if an earlier one fails, and the end says how each did.

use std::time::Instant;

use crate::shell::{Run, cargo, rig};
use crate::{Result, app, pipewire, release, setup, skips, v4l2, wayland, windows, wine};

pub const ARM_TARGET: &str = "aarch64-unknown-linux-gnu";

type Stage = (&'static str, fn() -> Result);

/// These and the following stages each need a Linux host, and a large download.
const LINUX_STAGES: &[Stage] = &[
    ("v4l2loopback under qemu", v4l2::test),
    ("Chromium and Firefox", browsers),
    ("Debian 13's PipeWire", pipewire::on_debian_13),
    ("Impress, Geany and a browser's list", talk),
    ("legibility in a call", legibility),
    ("the app", app::test),
    ("GNOME on Wayland", wayland::gnome),
    ("Wayland's frames on the GPU", wayland::one_dma_buf_test),
    ("NEON under qemu", arm),
    ("installs on Linux", crate::installs::on_linux),
];
/// They run beside the Linux stages, since each list alone would leave a core idle.
const WINE_STAGES: &[Stage] = &[
    ("Windows under Wine", wine::tests),
    ("32-bit Windows under Wine", wine::tests_32),
    ("Microsoft's HLSL compiler", wine::hlsl_compiler),
    ("ffmpeg, OpenCV and Chromium under Wine", wine::apps),
    ("libraries under Wine", crate::installs::under_wine),
    ("the app under Wine", app::test_under_wine),
    ("the MSI and the zip under Wine", crate::packages::test),
];

/// Too slow for CI.
const SLOW_STAGES: &[Stage] = &[
    v4l2::CHROMIUM_STAGE,
    ("200 first connections", pipewire::first_connections),
    ("every toolkit on every X11 desktop", toolkits),
    ("DMA-BUF under qemu", wayland::all_dma_buf_tests),
    ("KWin under qemu", wayland::kwin),
    ("sway and XWayland", wayland::sway),
    ("release packages on Linux", release::on_linux),
    ("release packages under Wine", release::under_wine),
];

fn heavy_stages() -> Vec<Stage> {
    [LINUX_STAGES, WINE_STAGES, SLOW_STAGES].concat()
}

pub fn run(all: bool) -> Result {
    let skip = |(name, _): Stage, why: &str| Ok(format!("skipped  {name}: {why}"));
    let is_heavy = all && cfg!(target_os = "linux");
    prepare_native()?;
    let mut report = std::thread::scope(|scope| {
        if is_heavy {
            scope.spawn(prepare_heavy);
        }
        let name = if cfg!(windows) { "native on Windows" } else { "native" };
        vec![run_stage((name, || cargo("test --locked --workspace --no-fail-fast").run()))]
    });
    if is_heavy {
        let run_all = |stages: &[Stage]| stages.iter().copied().map(run_stage).collect::<Vec<_>>();
        std::thread::scope(|scope| {
            let under_wine = scope.spawn(|| run_all(WINE_STAGES));
            report.extend(run_all(LINUX_STAGES));
            report.extend(under_wine.join().expect("stages fail without panicking"));
        });
        report.extend(SLOW_STAGES.iter().map(|&stage| match std::env::var_os("CI") {
            Some(_) => skip(stage, "too slow for CI"),
            None => run_stage(stage),
        }));
    } else {
        let why = if cfg!(target_os = "linux") { "add --all" } else { "needs Linux" };
        report.extend(heavy_stages().into_iter().map(|stage| skip(stage, why)));
    }
    for Ok(line) | Err(line) in &report {
        println!("{line}");
    }
    if report.iter().all(|stage| stage.is_ok()) { Ok(()) } else { Err("some tests failed".into()) }
}

pub fn run_only(text: &str) -> Result {
    let names: Vec<_> = heavy_stages().iter().map(|stage| stage.0).collect();
    let stage = heavy_stages().into_iter().find(|stage| stage.0.contains(text));
    let stage = stage.ok_or(format!("choose a stage from {names:?}"))?;
    prepare_native()?;
    println!("{}", run_stage(stage)?);
    Ok(())
}

fn run_stage((name, stage): Stage) -> std::result::Result<String, String> {
    let started = Instant::now();
    let skips = skips::count(name, stage).map_err(|error| format!("FAILED   {name}: {error}"))?;
    let mut lines = format!("passed   {name} ({} s)", started.elapsed().as_secs());
    if !skips.is_empty() {
        lines += &format!(", with {} skipped as expected:", skips.len());
    }
    for (test, reason) in skips {
        lines += &format!("\n  skipped  {test}: {reason}");
    }
    Ok(lines)
}

/// Downloading overlaps with compiling, and the DLLs' build with tests that mostly wait. A failure
/// is reported by the stage that needs the result.
fn prepare_heavy() {
    let rigs = [("browser", "setup"), ("gnome", "setup"), ("v4l2", "setup"), ("windows", "setup")];
    for (name, words) in rigs {
        let _ = rig(name, words).run();
    }
    let _ = wine::build_dlls();
}

/// What every stage takes for granted.
fn prepare_native() -> Result {
    if cfg!(target_os = "linux") {
        setup::packages(&format!(
            "{} {} ffmpeg fontconfig fonts-dejavu-core",
            setup::BUILD_PACKAGES,
            setup::VULKAN_PACKAGES
        ))?;
        setup::desktop()?;
    }
    if cfg!(windows) {
        windows::build_camera(false)?;
    }
    Ok(())
}

fn browsers() -> Result {
    rig("browser", "setup").run()?;
    cargo("test --locked --workspace --test browser").run()
}

fn talk() -> Result {
    setup::packages("libreoffice-impress libreoffice-gtk3 x11-xserver-utils geany chromium dunst")?;
    cargo("test --locked --workspace --test desktop -- --ignored impress:: real_popups::").run()
}

fn legibility() -> Result {
    rig("browser", "setup").run()?;
    setup::packages("fonts-dejavu-core geany tesseract-ocr xterm")?;
    let one_at_a_time = "--ignored --nocapture --test-threads=1";
    cargo(&format!("test --locked --workspace --test desktop -- {one_at_a_time} legibility::"))
        .run()
}

fn toolkits() -> Result {
    cargo("test --locked --workspace --test desktop -- --ignored every_toolkit_on_every_desktop")
        .run()
}

fn arm() -> Result {
    setup::packages("qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross")?;
    setup::rust_target(ARM_TARGET)?;
    cargo("test --locked --package panecam-pixel --test engines --target")
        .arg(ARM_TARGET)
        .env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc")
        .env(
            "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER",
            "qemu-aarch64 -L /usr/aarch64-linux-gnu",
        )
        .run()
}
