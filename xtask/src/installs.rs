//! Installs panecam outside the checkout in every way that users do, and has each do the main job.

mod from_git;
mod linux;

use std::path::Path;

use crate::dist::tree::{Profile, Tree, VERSION, find};
use crate::dist::{self, c_library, wheels};
use crate::shell::{Run, cache_folder, cargo, command, project_folder, rig};
use crate::{Result, app, setup};

const STRICT_C: &str = "-std=c11 -Wall -Wextra -Wpedantic -Werror";
const C_TEST: &str = "crates/c/tests/camera.c";

pub fn on_linux() -> Result {
    prepare_linux()?;
    let packages = Tree::staging("linux-packages")?.0;
    dist::linux::build(&packages, Profile::Debug)?;
    wheels::build_for_linux(&packages, Profile::Debug)?;
    let home = home("linux")?;
    linux::install(&home, &packages)?;
    from_git::install(&home)?;
    test_on_linux(&home, "")
}

/// Only the packages that are in this folder.
pub fn built_on_linux(packages: &Path) -> Result {
    prepare_linux()?;
    let home = home("linux")?;
    linux::install(&home, packages)?;
    test_on_linux(&home, "--skip from_git::")
}

fn prepare_linux() -> Result {
    let tools = "appstream desktop-file-utils man-db rpm valgrind";
    let needed = [setup::BUILD_PACKAGES, setup::VULKAN_PACKAGES, app::PACKAGES, tools];
    setup::packages(&needed.join(" "))?;
    setup::desktop()
}

fn test_on_linux(home: &Tree, options: &str) -> Result {
    cargo(&format!("test --locked --workspace --test installed -- {options}"))
        .env("PANECAM_INSTALLED", &home.0)
        .run()
}

pub fn under_wine() -> Result {
    rig("windows", "setup").run()?;
    let packages = Tree::staging("windows-libraries")?.0;
    c_library::build_for_windows(&packages, Profile::Debug)?;
    wheels::build_for_windows(&packages, Profile::Debug)?;
    built_under_wine(&packages)
}

/// The C library's zip and the wheel that are in this folder.
pub fn built_under_wine(packages: &Path) -> Result {
    let home = home("windows")?;
    let name = format!("panecam-c-{VERSION}-windows-x86_64");
    let zip = packages.join(format!("{name}.zip"));
    command("python3", "-m zipfile --extract").arg(zip).arg(&home.0).run()?;
    let prefix = home.0.join(name);
    let program = prefix.join("bin/camera.exe");
    compile_c("x86_64-w64-mingw32-gcc", &prefix.join("lib"), C_TEST, &program, "-ld3d11")?;
    home.copy("crates/py/tests/test_camera.py", "test_camera.py")?;
    rig("windows", "run timeout 900")
        .arg(project_folder().join("xtask/installed-under-wine.sh"))
        .arg(&home.0)
        .arg(program)
        .arg(find(packages, "win_amd64.whl")?)
        .run()
}

/// Among the rigs' state, which Wine can see. Always the same place, so that cargo finds what it
/// built last time.
pub fn home(name: &str) -> Result<Tree> {
    Tree::emptied(cache_folder().join("installed").join(name))
}

fn compile_c(
    compiler: &str,
    library_folder: &Path,
    source: impl AsRef<Path>,
    program: &Path,
    libraries: &str,
) -> Result {
    let flags = command("pkg-config", "--cflags --libs panecam")
        .env("PKG_CONFIG_LIBDIR", library_folder.join("pkgconfig"))
        .printed();
    command(compiler, STRICT_C)
        .arg(source.as_ref())
        .args(format!("{flags} {libraries} -o").split_whitespace())
        .arg(program)
        .run()
}
