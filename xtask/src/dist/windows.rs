//! The MSI and the portable zip, cross-built with the tools of `rigs/windows`.

mod installer;
mod signing;

use std::fs;
use std::path::{Path, PathBuf};

pub use signing::Certificate;

use super::notices;
use super::tree::{Profile, Tree, VERSION, names_in};
use crate::shell::{Run, command, project_folder, rig};
use crate::wine::{DLLS, TARGET_64, build_dlls, cargo_for, imports_of};
use crate::{Result, app, setup};

/// Each package and its program. The Start menu opens the last.
pub const PROGRAMS: &[(&str, &str)] =
    &[("panecam-cli", "panecam.exe"), ("panecam-app", "panecam-app.exe")];
const MAX_INSTALLED_BYTES: u64 = 20_000_000;
/// How the names begin of compilers' runtimes, and of Media Foundation, which N editions lack.
const UNWANTED_IMPORTS: [&str; 4] = ["lib", "vcruntime", "msvcp", "mf"];

pub fn release(folder: &Path) -> Result {
    if !cfg!(target_os = "linux") {
        return Err("the Windows packages are built on Debian; use WSL or a container".into());
    }
    build(folder, Profile::Release, Certificate::from_environment()?)
}

pub fn build(folder: &Path, profile: Profile, certificate: Option<Certificate>) -> Result {
    let dlls = build_dlls()?;
    let programs = PROGRAMS.iter().map(|(package, _)| format!("--package={package}"));
    match profile {
        Profile::Release => cargo_for(TARGET_64, "build --release").args(programs).run()?,
        Profile::Debug => app::build_for_wine()?,
    }
    let files = Files::gather(profile, &dlls, certificate)?;
    let bytes = files.bytes()?;
    eprintln!("xtask: the installed files have {bytes} bytes");
    if profile == Profile::Release && bytes >= MAX_INSTALLED_BYTES {
        return Err(
            format!("the installed files must stay under {MAX_INSTALLED_BYTES} bytes").into()
        );
    }
    for package in [files.zip(folder, profile)?, files.msi(folder, VERSION)?] {
        println!("{}", package.display());
    }
    Ok(())
}

/// What both packages hold: stripped, and signed if there is a certificate.
pub struct Files {
    pub folder: PathBuf,
    pub certificate: Option<Certificate>,
}

impl Files {
    /// From the programs that have been built with this profile.
    fn gather(profile: Profile, dlls: &Path, certificate: Option<Certificate>) -> Result<Self> {
        let folder = Tree::staging("windows/files")?.0;
        let built = profile.folder(TARGET_64);
        let programs = PROGRAMS.iter().map(|&(_, name)| (built.join(name), name));
        let dlls = DLLS.map(|name| (dlls.join(name), name));
        for (binary, name) in programs.chain(dlls) {
            let copy = folder.join(name);
            command("x86_64-w64-mingw32-strip", "-o").arg(&copy).arg(binary).run()?;
            let is_unwanted = |dll: &String| UNWANTED_IMPORTS.iter().any(|it| dll.starts_with(it));
            if let Some(dll) = imports_of(&copy)?.into_iter().find(is_unwanted) {
                return Err(format!("{name} needs {dll}.dll, which Windows may not have").into());
            }
            certificate.iter().try_for_each(|certificate| certificate.sign(&copy))?;
        }
        for name in names_in(&project_folder())? {
            if name == "README.md" || name.starts_with("LICENSE") {
                fs::copy(project_folder().join(&name), folder.join(&name))?;
            }
        }
        let notices = notices::collect("panecam-cli panecam-app panecam-camera", TARGET_64)?;
        fs::write(folder.join("THIRD-PARTY-NOTICES.txt"), notices)?;
        Ok(Self { folder, certificate })
    }

    fn bytes(&self) -> Result<u64> {
        fs::read_dir(&self.folder)?.map(|entry| Ok(entry?.metadata()?.len())).sum()
    }

    fn zip(&self, folder: &Path, profile: Profile) -> Result<PathBuf> {
        setup::packages("zip")?;
        let zip = folder.join(format!("panecam-{VERSION}-windows-x64.zip"));
        let _ = fs::remove_file(&zip);
        command("zip", "--quiet -X --junk-paths --recurse-paths")
            .arg(profile.compression_flag())
            .args([&zip, &self.folder])
            .run()?;
        Ok(zip)
    }

    pub fn msi(&self, folder: &Path, version: &str) -> Result<PathBuf> {
        let msi = folder.join(format!("panecam-{version}-windows-x64.msi"));
        let source = self.folder.with_file_name("panecam.wxs");
        fs::write(&source, installer::source(version, &names_in(&self.folder)?))?;
        let icon = project_folder().join("crates/app/assets/panecam.ico");
        fs::copy(icon, self.folder.with_file_name("panecam.ico"))?;
        rig("tools/in-chroot", "debian13 wixl --arch x64 --ext ui --output")
            .args([&msi, &source])
            .current_dir(&self.folder)
            .env("PANECAM_PROJECT", project_folder())
            .run()?;
        self.certificate.iter().try_for_each(|certificate| certificate.sign(&msi))?;
        Ok(msi)
    }
}
