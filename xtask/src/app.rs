//! The app's tests in a real window.

use crate::shell::{Run, cargo, rig};
use crate::{Result, setup, wine};

/// OpenGL in software, what the window loads as it opens, a font, a screen reader's side, and a paste.
pub const PACKAGES: &str = "libgl1 libegl1 libgl1-mesa-dri libxcursor1 libxi6 libx11-xcb1 \
    libxkbcommon-x11-0 fontconfig fonts-dejavu-core at-spi2-core python3-pyatspi xclip";
/// The tests also run the command, which is built only if one of its own tests is.
const TESTS: &str = "--no-fail-fast --test window --test files";

pub fn test() -> Result {
    setup::packages(PACKAGES)?;
    cargo(&format!("test --locked --workspace {TESTS}")).run()
}

pub fn test_under_wine() -> Result {
    under_wine("")?;
    // Only a process that Linux starts hands its variables to Linux's libraries.
    wine::cargo_test(wine::TARGET_64, TESTS)
        .args(["--", "--ignored", "without_opengl"])
        .env("MESA_GL_VERSION_OVERRIDE", "1.1")
        .env("MESA_GLES_VERSION_OVERRIDE", "1.1")
        .env("WINE_D3D_CONFIG", "renderer=vulkan")
        .env("WINEDLLOVERRIDES", "d3dcompiler_47=n,b")
        .run()
}

/// Leaves the app and the command in the debug folder.
pub fn build_for_wine() -> Result {
    under_wine("--no-run")
}

fn under_wine(options: &str) -> Result {
    rig("windows", "setup").run()?;
    wine::cargo_test(wine::TARGET_64, &format!("{TESTS} {options}")).run()
}
