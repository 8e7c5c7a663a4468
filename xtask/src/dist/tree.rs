//! What the Linux packages and the libraries' packages are put together with.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::notices;
use crate::Result;
use crate::shell::{cargo, project_folder, target_folder};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Tests package debug builds, which reuse what they have compiled already.
#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    Debug,
    Release,
}

impl Profile {
    pub fn flag(self) -> &'static str {
        if self == Self::Release { "--profile=release" } else { "--profile=dev" }
    }

    pub fn cargo(self, words: &str) -> Command {
        let (subcommand, rest) = words.split_once(' ').unwrap_or((words, ""));
        cargo(&format!("{subcommand} --locked {} {rest}", self.flag()))
    }

    /// For gzip and zip. Debug programs are large, and their packages are thrown away.
    pub fn compression_flag(self) -> &'static str {
        if self == Self::Release { "-9" } else { "-1" }
    }

    /// Where cargo puts what it builds. An empty target is this machine.
    pub fn folder(self, target: &str) -> PathBuf {
        target_folder().join(target).join(if self == Self::Release { "release" } else { "debug" })
    }
}

/// A folder that is being filled.
pub struct Tree(pub PathBuf);

impl Tree {
    /// An empty one, in the target folder.
    pub fn staging(name: &str) -> Result<Self> {
        Self::emptied(target_folder().join("staging").join(name))
    }

    pub fn emptied(folder: PathBuf) -> Result<Self> {
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(&folder)?;
        Ok(Self(folder))
    }

    pub fn inside(&self, folder: &str) -> Self {
        Self(self.0.join(folder))
    }

    /// The place for a file, whose folder now exists.
    pub fn place(&self, name: &str) -> Result<PathBuf> {
        let path = self.0.join(name);
        fs::create_dir_all(path.parent().expect("it is inside the tree"))?;
        Ok(path)
    }

    /// A relative `source` is the project's.
    pub fn copy(&self, source: impl AsRef<Path>, name: &str) -> Result {
        let source = project_folder().join(source);
        let outcome = fs::copy(&source, self.place(name)?);
        Ok(outcome
            .map(drop)
            .map_err(|error| format!("cannot copy {}: {error}", source.display()))?)
    }

    pub fn write(&self, name: &str, text: &str) -> Result {
        Ok(fs::write(self.place(name)?, text)?)
    }

    /// Our licences, and those of all that these crates are built from.
    pub fn add_licences(&self, crates: &str, target: &str) -> Result {
        ["LICENSE-MIT", "LICENSE-APACHE"].into_iter().try_for_each(|name| self.copy(name, name))?;
        self.write("THIRD-PARTY-NOTICES.txt", &notices::collect(crates, target)?)
    }
}

pub fn names_in(folder: &Path) -> Result<Vec<String>> {
    let names = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().display().to_string()));
    let mut names = names.collect::<Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}

/// The one entry of a folder whose name ends so.
pub fn find(folder: &Path, ending: &str) -> Result<PathBuf> {
    let mut paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    let found = paths.find(|path| path.to_string_lossy().ends_with(ending));
    Ok(found.ok_or_else(|| format!("{} has no *{ending}", folder.display()))?)
}
