//! The tarball, the RPM and the .deb, which pack one tree: the command, the app and the C library.

mod deb;
mod needs;
mod rpm;

use std::path::Path;

use super::tree::{Profile, Tree, VERSION};
use crate::shell::{Run, command};
use crate::{Result, setup};

const LIBRARY: &str = "lib/libpanecam.so.0";
const APP_ID: &str = "org.panecam.Panecam";

pub fn release(folder: &Path) -> Result {
    build(folder, Profile::Release)
}

pub fn build(folder: &Path, profile: Profile) -> Result {
    if !cfg!(target_os = "linux") {
        eprintln!("xtask: skipped the Linux packages, which need Linux");
        return Ok(());
    }
    setup::packages(setup::BUILD_PACKAGES)?;
    let root = Tree::staging("linux")?;
    let prefix = root.inside("usr");
    // First, since this leaves a program behind that has one subcommand too many.
    add_manuals(&prefix.inside("share"), profile)?;
    add_programs(&prefix, profile)?;
    add_menu_entry(&prefix.inside("share"))?;
    add_library(&prefix, profile)?;
    add_documents(&prefix.inside("share/doc/panecam"))?;
    command("chmod", "-R u+w,go=u-w").arg(&root.0).run()?;
    pack_tarball(&root, folder, profile)?;
    rpm::pack(&root, folder, profile)?;
    // Last, since it adds to the tree.
    deb::pack(&root, folder, profile)
}

fn pack_tarball(root: &Tree, folder: &Path, profile: Profile) -> Result {
    let name = format!("panecam-{VERSION}-linux-{}", std::env::consts::ARCH);
    command("tar", "--create --owner=0 --group=0 --numeric-owner --sort=name usr")
        .arg(format!("--use-compress-program=gzip {}", profile.compression_flag()))
        .arg(format!("--transform=s,^usr,{name},"))
        .arg("--file")
        .arg(folder.join(format!("{name}.tar.gz")))
        .current_dir(&root.0)
        .run()
}

fn add_manuals(share: &Tree, profile: Profile) -> Result {
    let build = match profile {
        Profile::Release => "build --package panecam-cli",
        // With the dependencies that the tests have compiled.
        Profile::Debug => "test --workspace --no-run --test installed",
    };
    profile.cargo(build).arg("--features=panecam-cli/manuals").run()?;
    command(profile.folder("").join("panecam"), "manuals").arg(&share.0).run()?;
    command("gzip", "-9 --no-name --recursive").arg(share.0.join("man")).run()
}

fn add_programs(prefix: &Tree, profile: Profile) -> Result {
    match profile {
        // One at a time, so that neither gets the features that the other's dependencies need.
        Profile::Release => ["panecam-cli", "panecam-app"]
            .into_iter()
            .try_for_each(|name| profile.cargo("build").args(["--package", name]).run())?,
        // As their tests build them, with the dependencies that those have compiled.
        Profile::Debug => {
            profile.cargo("test --workspace --no-run --test window --test installed").run()?
        }
    }
    for program in ["panecam", "panecam-app"] {
        prefix.copy(profile.folder("").join(program), &format!("bin/{program}"))?;
    }
    Ok(())
}

/// What menus and software centres show of the app.
fn add_menu_entry(share: &Tree) -> Result {
    let entry = format!("{APP_ID}.desktop");
    share.copy(format!("xtask/packaging/{entry}"), &format!("applications/{entry}"))?;
    share.copy("crates/app/assets/panecam.svg", "icons/hicolor/scalable/apps/panecam.svg")?;
    let today = command("date", "--utc +%F").printed();
    let homepage = std::env::var("PANECAM_HOMEPAGE").ok().filter(|url| !url.is_empty());
    let link = |url: String| format!(r#"<url type="homepage">{}</url>"#, url.replace('&', "&amp;"));
    let description = include_str!("../../packaging/org.panecam.Panecam.metainfo.xml")
        .replace("@VERSION@", VERSION)
        .replace("@HOMEPAGE@", &homepage.map(link).unwrap_or_default())
        .replace("@DATE@", today.trim());
    share.write(&format!("metainfo/{APP_ID}.metainfo.xml"), &description)
}

fn add_library(prefix: &Tree, profile: Profile) -> Result {
    profile.cargo("build --package panecam-c").run()?;
    prefix.copy(profile.folder("").join("libpanecam_c.so"), LIBRARY)?;
    command("chmod", "a-x").arg(prefix.0.join(LIBRARY)).run()?;
    command("ln", "--symbolic libpanecam.so.0").arg(prefix.0.join("lib/libpanecam.so")).run()?;
    super::c_library::add_header(prefix, "panecam")
}

fn add_documents(documents: &Tree) -> Result {
    documents.add_licences("panecam-cli panecam-app panecam-c", "")?;
    documents.copy("README.md", "README.md")?;
    command("cp", "--recursive docs").arg(&documents.0).run()
}
