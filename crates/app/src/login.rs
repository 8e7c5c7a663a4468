//! Has the system open the app when the user logs in. The system's entry is the only record of it.

use std::io;
use std::path::Path;

/// Each exports `entry`, `read`, `write` and `remove`.
#[cfg_attr(windows, path = "login/windows.rs")]
#[cfg_attr(not(windows), path = "login/linux.rs")]
mod system;

/// Whether this program starts with this profile.
pub fn is_on(profile: &Path) -> bool {
    matches!((system::read(), entry(profile)), (Ok(stored), Ok(wanted)) if stored == wanted)
}

pub fn set(is_on: bool, profile: &Path) -> io::Result<()> {
    if is_on { system::write(&entry(profile)?) } else { system::remove() }
}

fn entry(profile: &Path) -> io::Result<String> {
    let paths = [std::env::current_exe()?, std::path::absolute(profile)?];
    let [Some(program), Some(profile)] = paths.each_ref().map(|path| path.to_str()) else {
        return Err(io::Error::other(
            "the path of the app or the profile is not Unicode; rename it",
        ));
    };
    // Linux says so of a program that a package has upgraded while it runs.
    let program = program.strip_suffix(" (deleted)").unwrap_or(program);
    Ok(system::entry(&[program, "--hidden", "--profile", profile]))
}
