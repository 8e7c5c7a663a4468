//! A value under the user's `Run` key.

use std::io;

use windows_registry::CURRENT_USER;

const KEY: &str = r"Software\Microsoft\Windows\CurrentVersion\Run";
/// Where Task Manager switches an entry off, by making the first byte of its value odd.
const APPROVALS: &str = r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run";
const VALUE: &str = "panecam";

/// No file's path has a quote in it, or ends in a backslash.
pub fn entry(command: &[&str]) -> String {
    command.iter().map(|argument| format!("\"{argument}\"")).collect::<Vec<_>>().join(" ")
}

pub fn read() -> io::Result<String> {
    let approval = CURRENT_USER.open(APPROVALS).and_then(|key| key.get_value(VALUE));
    if approval.is_ok_and(|bytes| bytes.first().is_some_and(|byte| byte % 2 == 1)) {
        return Err(io::ErrorKind::NotFound.into());
    }
    Ok(CURRENT_USER.open(KEY)?.get_string(VALUE)?)
}

pub fn write(entry: &str) -> io::Result<()> {
    // Usually there is none.
    let _ = CURRENT_USER.create(APPROVALS).and_then(|key| key.remove_value(VALUE));
    Ok(CURRENT_USER.create(KEY)?.set_string(VALUE, entry)?)
}

pub fn remove() -> io::Result<()> {
    Ok(CURRENT_USER.create(KEY)?.remove_value(VALUE)?)
}
