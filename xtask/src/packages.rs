//! Installs the MSI and the zip under Wine, and has each do the main job.

use std::fs;
use std::path::Path;

use crate::dist::tree::{Profile, Tree, find};
use crate::dist::windows::{self, Certificate, Files};
use crate::shell::{Run, command};
use crate::wine::{self, TARGET_64};
use crate::{Result, installs, setup};

const OLD_VERSION: &str = "0.0.1";

/// With the debug programs, which it also signs.
pub fn test() -> Result {
    let folder = Tree::staging("windows-packages")?.0;
    windows::build(&folder, Profile::Debug, Some(throwaway_certificate(&folder)?))?;
    let home = unpack(&folder)?;
    let unpacked = home.inside("unpacked").0;
    let msi = find(&folder, ".msi")?;
    for signed in [msi, unpacked.join("panecam.exe"), unpacked.join("panecam_camera32.dll")] {
        command("osslsigncode", "verify -CAfile public.pem -in")
            .arg(signed)
            .current_dir(&folder)
            .run()?;
    }
    run_tests(&folder, &home)
}

/// With the packages that are in this folder.
pub fn test_built(packages: &Path) -> Result {
    run_tests(packages, &unpack(packages)?)
}

fn unpack(packages: &Path) -> Result<Tree> {
    let home = installs::home("windows-programs")?;
    let zip = find(packages, "-windows-x64.zip")?;
    command("unzip", "-q").arg(zip).arg("-d").arg(home.inside("unpacked").0).run()?;
    Ok(home)
}

fn run_tests(packages: &Path, home: &Tree) -> Result {
    let files = Files { folder: home.inside("unpacked").0, certificate: None };
    wine::cargo_test(TARGET_64, "--test packages")
        .env("PANECAM_TEST_OLD_MSI", files.msi(&home.0, OLD_VERSION)?)
        .env("PANECAM_TEST_MSI", find(packages, ".msi")?)
        .env("PANECAM_TEST_UNPACKED_ZIP", files.folder)
        .run()
}

fn throwaway_certificate(folder: &Path) -> Result<Certificate> {
    setup::packages("openssl")?;
    fs::write(folder.join("password"), "test")?;
    for words in [
        "req -x509 -newkey rsa:2048 -noenc -days 2 -subj /CN=test -addext extendedKeyUsage=codeSigning -keyout key.pem -out public.pem",
        "pkcs12 -export -inkey key.pem -in public.pem -passout file:password -out test.p12",
    ] {
        command("openssl", words).current_dir(folder).run()?;
    }
    let (file, password_file) = (folder.join("test.p12"), Some(folder.join("password")));
    Ok(Certificate { file, password_file, timestamp_url: None })
}
