//! The C library's header, and its zip for Windows.

use std::path::Path;

use super::cross;
use super::tree::{Profile, Tree, VERSION};
use crate::Result;
use crate::shell::{Run, command};

/// With a pkg-config file that finds all from its own place, which the RPM changes.
pub fn add_header(prefix: &Tree, library: &str) -> Result {
    prefix.copy("crates/c/include/panecam.h", "include/panecam.h")?;
    let description = format!(
        "prefix=${{pcfiledir}}/../..\n\
         includedir=${{prefix}}/include\n\
         libdir=${{pcfiledir}}/..\n\n\
         Name: panecam\n\
         Description: A virtual camera that shows the frames that you send it\n\
         Version: {VERSION}\n\
         Cflags: -I${{includedir}}\n\
         Libs: -L${{libdir}} -l{library}\n"
    );
    prefix.write("lib/pkgconfig/panecam.pc", &description)
}

pub fn release_for_windows(folder: &Path) -> Result {
    build_for_windows(folder, Profile::Release)
}

pub fn build_for_windows(folder: &Path, profile: Profile) -> Result {
    let name = format!("panecam-c-{VERSION}-windows-x86_64");
    let prefix = Tree::staging(&name)?;
    cross::add_camera(&prefix.inside("bin"))?;
    profile.cargo("build --package panecam-c --target").arg(cross::TARGET).run()?;
    let built = profile.folder(cross::TARGET);
    prefix.copy(built.join("panecam_c.dll"), "bin/panecam_c.dll")?;
    prefix.copy(built.join("libpanecam_c.dll.a"), "lib/libpanecam_c.dll.a")?;
    add_header(&prefix, "panecam_c")?;
    prefix.copy("docs/libraries.md", "libraries.md")?;
    prefix.add_licences("panecam-c panecam-camera", cross::TARGET)?;
    command("python3", "-m zipfile --create")
        .arg(folder.join(format!("{name}.zip")))
        .arg(&prefix.0)
        .run()
}
