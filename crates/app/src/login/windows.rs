//! A value under the user's `Run` key.

use std::io;

use windows_registry::CURRENT_USER;

const KEY: &str = r"Software\Microsoft\Windows\CurrentVersion\Run";
const VALUE: &str = "panecam";

/// No file's path has a quote in it, or ends in a backslash.
pub fn entry(command: &[&str]) -> String {
    command.iter().map(|argument| format!("\"{argument}\"")).collect::<Vec<_>>().join(" ")
}

pub fn read() -> io::Result<String> {
    Ok(CURRENT_USER.open(KEY)?.get_string(VALUE)?)
}

pub fn write(entry: &str) -> io::Result<()> {
    Ok(CURRENT_USER.create(KEY)?.set_string(VALUE, entry)?)
}

pub fn remove() -> io::Result<()> {
    Ok(CURRENT_USER.create(KEY)?.remove_value(VALUE)?)
}
