//! Installs the Linux packages, each into a root of its own.

use std::path::Path;

use super::{C_TEST, compile_c};
use crate::dist::tree::{Tree, find};
use crate::shell::{Run, command};
use crate::{Result, doc_programs, python};

pub fn install(home: &Tree, packages: &Path) -> Result {
    let [deb, rpm, tarball] = ["deb", "rpm", "tarball"].map(|name| home.inside(name));
    install_deb(&deb, &find(packages, ".deb")?)?;
    install_rpm(&rpm, &find(packages, ".rpm")?)?;
    command("tar", "--extract --strip-components=1 --file")
        .arg(find(packages, ".tar.gz")?)
        .current_dir(Tree::emptied(tarball.0)?.0)
        .run()?;

    home.write("docs.c", &doc_programs::c()?)?;
    let example = Path::new("crates/c/examples/send.c");
    for (libraries, source, program) in [
        ("deb/usr/lib", &*home.0.join("docs.c"), "c-docs"),
        ("deb/usr/lib", example, "c-example"),
        ("rpm/usr/lib64", example, "c-example-rpm"),
        ("tarball/lib", Path::new(C_TEST), "c-test"),
    ] {
        compile_c("cc", &home.0.join(libraries), source, &home.0.join(program), "")?;
    }

    home.write("docs.py", &doc_programs::python()?)?;
    let programs = python::create(&home.0.join("wheel"), "numpy")?;
    python::install(&programs)
        .arg(find(packages, &format!("_{}.whl", std::env::consts::ARCH))?)
        .run()
}

/// Once apt has found that the machine could meet its dependencies.
fn install_deb(root: &Tree, deb: &Path) -> Result {
    command("apt-get", "install --simulate --no-install-recommends -qq").arg(deb).run()?;
    root.write("var/lib/dpkg/status", "")?;
    command("dpkg", "--force-not-root --force-bad-path --force-depends --log=/dev/null --root")
        .arg(&root.0)
        .arg("--install")
        .arg(deb)
        .run()?;
    command("desktop-file-validate", "")
        .arg(root.0.join("usr/share/applications/org.panecam.Panecam.desktop"))
        .run()
}

/// Moved, since `--root` is for root alone. No other RPM is installed to meet its dependencies.
fn install_rpm(root: &Tree, rpm: &Path) -> Result {
    command("rpm", "--install --nodeps --noplugins --badreloc")
        .arg(format!("--relocate=/usr={}", root.place("usr")?.display()))
        .arg("--dbpath")
        .arg(root.0.join("database"))
        .arg(rpm)
        .run()
}
