//! `cargo xtask release`: builds every package, and tests the very files that users will download.

use std::fs;
use std::path::Path;

use crate::dist::tree::{Profile, Tree, VERSION};
use crate::dist::{self, c_library, wheels};
use crate::shell::{Run, project_folder, rig, target_folder};
use crate::{Result, installs, packages};

pub fn run(tag: Option<&str>) -> Result {
    if !cfg!(target_os = "linux") {
        return Err("a release is built on Debian; use WSL or a container".into());
    }
    // First, since all else takes long.
    tag.map_or(Ok(()), |tag| check_tag(tag, VERSION))?;
    let notes = notes(&fs::read_to_string(project_folder().join("CHANGELOG.md"))?, VERSION)?;
    // The rig has the compiler's targets for Windows.
    rig("windows", "setup").run()?;
    let folder = Tree::emptied(dist::folder())?.0;
    dist::run(&[])?;
    installs::built_on_linux(&folder)?;
    test_under_wine(&folder)?;
    Ok(fs::write(target_folder().join("release-notes.md"), notes)?)
}

/// A stage that is the Linux half of a release.
pub fn on_linux() -> Result {
    let folder = Tree::staging("linux-release")?.0;
    dist::linux::release(&folder)?;
    wheels::build_for_linux(&folder, Profile::Release)?;
    installs::built_on_linux(&folder)
}

/// A stage that is the Windows half of a release.
pub fn under_wine() -> Result {
    let folder = Tree::staging("windows-release")?.0;
    dist::windows::release(&folder)?;
    c_library::release_for_windows(&folder)?;
    wheels::build_for_windows(&folder, Profile::Release)?;
    test_under_wine(&folder)
}

fn test_under_wine(folder: &Path) -> Result {
    packages::test_built(folder).and(installs::built_under_wine(folder))
}

fn check_tag(tag: &str, version: &str) -> Result {
    if tag.strip_prefix('v') == Some(version) {
        return Ok(());
    }
    Err(format!("Cargo.toml has version {version}, so the tag must be v{version}, not {tag}")
        .into())
}

/// The changelog's section for this version.
fn notes(changelog: &str, version: &str) -> Result<String> {
    let heading = format!("## {version}");
    let section = changelog.lines().skip_while(|line| *line != heading).skip(1);
    let section: Vec<_> = section.take_while(|line| !line.starts_with("## ")).collect();
    match section.join("\n").trim() {
        "" => Err(format!("CHANGELOG.md has nothing under `{heading}`").into()),
        notes => Ok(format!("{notes}\n")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHANGELOG: &str =
        "# Changelog\n\n## 1.2.30\n\n## 1.2.3\n\n### New\n\n- Zoom.\n\n## 1.0.0\n\n- All.\n";

    #[test]
    fn the_tag_must_name_the_version() {
        assert!(check_tag("v1.2.3", "1.2.3").is_ok());
        for tag in ["1.2.3", "v1.2", "v1.2.30", ""] {
            let error = check_tag(tag, "1.2.3").unwrap_err().to_string();
            assert!(error.contains("must be v1.2.3"), "{error}");
        }
    }

    #[test]
    fn the_notes_are_the_section_of_that_version_alone() {
        assert_eq!(notes(CHANGELOG, "1.2.3").unwrap(), "### New\n\n- Zoom.\n");
        assert_eq!(notes(CHANGELOG, "1.0.0").unwrap(), "- All.\n");
    }

    #[test]
    fn a_version_with_no_notes_is_refused() {
        assert!(notes(CHANGELOG, "1.2.30").is_err());
        assert!(notes(CHANGELOG, "2.0.0").is_err());
    }
}
