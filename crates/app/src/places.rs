//! Where the app's files live.

use std::hash::Hasher;
use std::path::{Path, PathBuf};

use etcetera::{BaseStrategy, choose_base_strategy};

/// The one that the app opens unless it is given another.
pub fn profile() -> PathBuf {
    profiles_folder().join("profile.toml")
}

/// Those beside it, by name.
pub fn profiles() -> Vec<PathBuf> {
    let entries = std::fs::read_dir(profiles_folder()).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml")));
    paths.sort();
    paths
}

/// `None` if some system would not take this as a file's name.
pub fn profile_called(name: &str) -> Option<PathBuf> {
    let is_plain = !name.contains(|it: char| it.is_control() || r#"/\:*?"<>|"#.contains(it));
    is_plain.then(|| profiles_folder().join(format!("{name}.toml")))
}

fn profiles_folder() -> PathBuf {
    config().join("panecam")
}

pub fn config() -> PathBuf {
    choose_base_strategy().map(|folders| folders.config_dir()).unwrap_or_default()
}

pub fn log() -> Option<PathBuf> {
    Some(state()?.join("app.log"))
}

/// The folder for the crops and masks of this profile's earlier sources.
pub fn shelf(profile: &Path) -> Option<PathBuf> {
    let profile = std::path::absolute(profile).ok()?;
    Some(state()?.join("sources").join(name_for(profile.as_os_str().as_encoded_bytes())))
}

/// A file name that stands for anything, and never changes.
pub fn name_for(bytes: &[u8]) -> String {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(bytes);
    format!("{:016x}", hasher.finish())
}

fn state() -> Option<PathBuf> {
    let folders = choose_base_strategy().ok()?;
    Some(folders.state_dir().unwrap_or_else(|| folders.cache_dir()).join("panecam"))
}
