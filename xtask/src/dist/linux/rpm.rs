//! The RPM, for Fedora and openSUSE.

use std::path::Path;

use super::needs::{RECOMMENDED_LIBRARIES, RECOMMENDED_SERVICES};
use crate::dist::tree::{Profile, Tree, VERSION};
use crate::shell::{Run, command};
use crate::{Result, setup};

pub fn pack(root: &Tree, folder: &Path, profile: Profile) -> Result {
    setup::packages("rpm file")?;
    let work = Tree::staging("rpm")?;
    let recommended = RECOMMENDED_LIBRARIES.iter().map(|it| format!("{}()(64bit)", it.soname));
    let recommended: Vec<_> = recommended.chain(RECOMMENDED_SERVICES.map(String::from)).collect();
    let payload = if profile == Profile::Release { "w9.xzdio" } else { "w.ufdio" };
    let macros = [
        ("panecam_version", VERSION.into()),
        ("panecam_tree", root.0.display().to_string()),
        ("panecam_recommends", recommended.join(" ")),
        ("_topdir", work.0.display().to_string()),
        ("_dbpath", work.0.join("database").display().to_string()),
        ("_rpmdir", folder.display().to_string()),
        ("_rpmfilename", "%%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm".into()),
        ("_buildhost", "localhost".into()),
        ("_binary_payload", payload.into()),
    ];
    command("rpmbuild", "-bb --quiet xtask/packaging/panecam.spec")
        .args(macros.map(|(name, value)| format!("--define={name} {value}")))
        .run()
}
