//! `cargo xtask dist`: the packages that users install, built into `target/dist`.

pub mod c_library;
mod checksums;
mod cross;
pub mod linux;
mod notices;
pub mod tree;
pub mod wheels;
pub mod windows;

use std::path::{Path, PathBuf};

use crate::Result;
use crate::shell::target_folder;

/// A name for the command line, and what builds those packages into a folder.
type Kind = (&'static str, fn(&Path) -> Result);

const KINDS: &[Kind] = &[
    ("linux", linux::release),
    ("wheels", wheels::release),
    ("windows-c", c_library::release_for_windows),
    ("windows", windows::release),
];

pub fn folder() -> PathBuf {
    target_folder().join("dist")
}

/// Builds the kinds that are named, or all of them.
pub fn run(wanted: &[&str]) -> Result {
    let names: Vec<_> = KINDS.iter().map(|kind| kind.0).collect();
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(name)) {
        return Err(format!("no packages are called {unknown}; choose from {names:?}").into());
    }
    let folder = folder();
    std::fs::create_dir_all(&folder)?;
    let mut chosen = KINDS.iter().filter(|kind| wanted.is_empty() || wanted.contains(&kind.0));
    chosen.try_for_each(|(_, build)| build(&folder))?;
    checksums::write(&folder)
}
