//! What users install from the repository: the command, the crate and the Python package.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::dist::tree::{Profile, Tree};
use crate::shell::{Run, cargo, command, project_folder, target_folder};
use crate::{Result, doc_programs, python};

/// Debug builds in the one target folder, so that dependencies are seldom compiled again.
pub fn install(home: &Tree) -> Result {
    let repository = snapshot(home)?;
    let url = format!("file://{}", repository.display());
    let wrapper = compiler_wrapper(home, &repository)?;
    in_folder(home, cargo("install --debug --locked panecam-cli --root cargo --git"))
        .arg(&url)
        .env("RUSTC_WORKSPACE_WRAPPER", &wrapper)
        .run()?;
    install_dependent_crate(home, &url)?;
    let programs = python::create(&home.0.join("pip"), "numpy")?;
    in_folder(home, python::install(&programs))
        .arg(format!("git+{url}"))
        .env("RUSTC_WORKSPACE_WRAPPER", &wrapper)
        .env("MATURIN_PEP517_ARGS", Profile::Debug.flag())
        .run()
}

fn in_folder(folder: &Tree, mut command: Command) -> Command {
    command.current_dir(&folder.0).env("CARGO_TARGET_DIR", target_folder());
    command
}

/// One that changes nothing, and whose path names the commit. Cargo keeps the builds of each wrapper
/// apart. Without one it takes a clone's crates for those of the checkout, or of an earlier clone.
fn compiler_wrapper(home: &Tree, repository: &Path) -> Result<PathBuf> {
    let commit = command("git", "rev-parse HEAD").current_dir(repository).printed();
    let wrapper = home.place(&format!("{}/env", commit.trim()))?;
    command("ln", "--symbolic /usr/bin/env").arg(&wrapper).run()?;
    Ok(wrapper)
}

/// A repository of the checkout as it is now, committed or not.
fn snapshot(home: &Tree) -> Result<PathBuf> {
    let repository = home.inside("panecam");
    let files = command("git", "ls-files -z --cached --others --exclude-standard").printed();
    for file in files.split('\0').filter(|file| project_folder().join(file).is_file()) {
        repository.copy(file, file)?;
    }
    let commit = "-c user.name=test -c user.email= -c commit.gpgsign=false commit --quiet --no-verify --message snapshot";
    for words in ["init --quiet", "add --all", commit] {
        // With one date, the same files make the same commit.
        let dates =
            ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, "2000-01-01T00:00Z"));
        command("git", words).envs(dates).current_dir(&repository.0).run()?;
    }
    Ok(repository.0)
}

/// Its programs are the library's examples, and the one in the docs.
fn install_dependent_crate(home: &Tree, url: &str) -> Result {
    let folder = home.inside("dependent");
    let manifest = format!(
        r#"package = {{ name = "dependent", edition = "2024" }}
profile.dev.debug = false

[dependencies]
# Every feature that the docs name.
panecam = {{ git = "{url}", features = ["capture", "image", "pipewire", "vulkan", "wgpu-31"] }}
pollster = "1"
wgpu = {{ version = "31", default-features = false }}

[workspace]
"#
    );
    folder.write("Cargo.toml", &manifest)?;
    // For the versions that are compiled already.
    folder.copy("Cargo.lock", "Cargo.lock")?;
    let examples = ["capture", "send", "wgpu"];
    for name in examples {
        folder.copy(
            format!("crates/panecam/examples/{name}.rs"),
            &format!("src/bin/dependent-{name}.rs"),
        )?;
    }
    folder.write("src/bin/dependent-docs.rs", &doc_programs::rust()?)?;
    in_folder(&folder, cargo("build")).run()?;
    for name in examples.into_iter().chain(["docs"]) {
        fs::copy(Profile::Debug.folder("").join(format!("dependent-{name}")), folder.0.join(name))?;
    }
    Ok(())
}
