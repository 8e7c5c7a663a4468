//! `cargo xtask lint`: formatting and lints, with warnings denied.

use crate::shell::{Run, cargo, command};
use crate::{Result, features, python, setup, test};

const WINDOWS_TARGET: &str = "x86_64-pc-windows-msvc";
/// Python that is not a test, and so is type-checked.
const PYTHON_SOURCE: &str = "rigs/tools crates/py/python crates/py/examples";

pub fn run() -> Result {
    setup::packages(&format!("{} shellcheck", setup::BUILD_PACKAGES))?;
    setup::rust_target(WINDOWS_TARGET)?;
    setup::rust_target(test::ARM_TARGET)?;
    // Side by side, since much of clippy's work is a chain of crates that leaves a core idle.
    std::thread::scope(|scope| {
        let scripts = scope.spawn(|| check_scripts().map_err(|error| error.to_string()));
        check_rust()?;
        Ok(scripts.join().expect("checks fail without panicking")?)
    })
}

fn check_rust() -> Result {
    cargo("fmt --all --check").run()?;
    let clippy = |what: &str| cargo(&format!("clippy --locked {what} -- --deny warnings")).run();
    // `--all-targets` leaves out the tests that do not run by default.
    let everything = "--workspace --all-targets --test *";
    clippy(everything)?;
    clippy(&format!("{everything} --target {WINDOWS_TARGET}"))?;
    for combination in features::combinations()? {
        let options = format!("--package panecam --no-default-features --features={combination}");
        // PipeWire's build dependencies change the features of wgpu's. With them in every build,
        // wgpu is checked less often. The library's own features stay as they are.
        let shared = if combination.contains("vulkan") { "--package panecam-pipewire" } else { "" };
        clippy(&format!("{options} {shared}"))?;
        clippy(&format!("{options} --target {WINDOWS_TARGET}"))?;
    }
    clippy(&format!("--package panecam-pixel --target {}", test::ARM_TARGET))
}

fn check_scripts() -> Result {
    let scripts = command(
        "git",
        "grep --files-with-matches --untracked --extended-regexp ^#(!.*bash|.shellcheck.shell)",
    )
    .printed();
    command("shellcheck", "--external-sources").args(scripts.lines()).run()?;
    let tools = python::tools()?;
    command(tools.join("ruff"), "check --no-cache").run()?;
    command(tools.join("ruff"), "format --no-cache --check").run()?;
    command(tools.join("mypy"), "--strict --cache-dir /dev/null")
        .args(PYTHON_SOURCE.split(' '))
        .run()
}
