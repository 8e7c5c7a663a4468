//! The .deb, for Debian and Ubuntu.

use std::fs;
use std::path::Path;

use super::LIBRARY;
use super::needs::{RECOMMENDED_LIBRARIES, RECOMMENDED_SERVICES};
use crate::dist::tree::{Profile, Tree, VERSION};
use crate::shell::{Run, command, project_folder};
use crate::{Result, setup};

/// Ubuntu's kernels have the module, and its package for DKMS may not build for them.
const SUGGESTED: &str = "v4l2loopback-dkms";

/// It adds Debian's own files to the tree.
pub fn pack(root: &Tree, folder: &Path, profile: Profile) -> Result {
    setup::packages("dpkg-dev")?;
    add_copyright(root)?;
    let depends = dependencies(root)?;
    let recommended = RECOMMENDED_LIBRARIES.iter().map(|library| library.debian);
    let recommended = recommended.chain(RECOMMENDED_SERVICES).collect::<Vec<_>>().join(", ");
    let architecture = command("dpkg", "--print-architecture").printed();
    let usage = command("du", "--summarize --apparent-size -k").arg(&root.0).printed();
    let (architecture, size) = (architecture.trim(), usage.split('\t').next().unwrap_or_default());
    let control = format!(
        "Package: panecam\n\
         Version: {VERSION}\n\
         Architecture: {architecture}\n\
         Maintainer: The panecam authors\n\
         Installed-Size: {size}\n\
         Depends: {depends}\n\
         Recommends: {recommended}\n\
         Suggests: {SUGGESTED}\n\
         Section: video\n\
         Priority: optional\n\
         Description: shows any window as a webcam\n \
         An app, a command and a C library that publish a window, a monitor or a\n \
         program's own frames as a PipeWire or v4l2loopback camera.\n"
    );
    root.write("DEBIAN/control", &control)?;
    root.write("DEBIAN/triggers", "activate-noawait ldconfig\n")?;
    command("chmod", "-R go=u-w").arg(&root.0).run()?;
    let compression = if profile == Profile::Release { "-z9" } else { "-Znone" };
    command("dpkg-deb", "--root-owner-group")
        .arg(compression)
        .arg("--build")
        .arg(&root.0)
        .arg(folder)
        .run()
}

fn add_copyright(root: &Tree) -> Result {
    let mit = fs::read_to_string(project_folder().join("LICENSE-MIT"))?;
    let terms = "panecam is under the MIT licence below, or at your choice the Apache licence 2.0 in\n\
        /usr/share/common-licenses/Apache-2.0. See THIRD-PARTY-NOTICES.txt for what it is built from.";
    root.write("usr/share/doc/panecam/copyright", &format!("{terms}\n\n{mit}"))
}

fn dependencies(root: &Tree) -> Result<String> {
    // It insists on a source package's folder.
    let source = Tree::staging("deb-source")?;
    source.write("debian/control", "")?;
    let linked = command("dpkg-shlibdeps", "-O")
        .args(["bin/panecam", "bin/panecam-app", LIBRARY].map(|name| root.0.join("usr").join(name)))
        .current_dir(&source.0)
        .printed();
    let depends = linked.trim().strip_prefix("shlibs:Depends=");
    Ok(depends.ok_or("dpkg-shlibdeps failed")?.into())
}
