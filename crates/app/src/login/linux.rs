//! An XDG autostart entry.

use std::path::PathBuf;
use std::{fs, io};

use panecam_program::APP_ID;

fn path() -> PathBuf {
    crate::places::config().join("autostart").join(format!("{APP_ID}.desktop"))
}

pub fn entry(command: &[&str]) -> String {
    let command = command.iter().map(|argument| quoted(argument)).collect::<Vec<_>>().join(" ");
    format!("[Desktop Entry]\nType=Application\nName=panecam\nIcon={APP_ID}\nExec={command}\n")
}

/// Once for the command line, and again for the file that holds it:
/// <https://specifications.freedesktop.org/desktop-entry/latest/exec-variables.html>
fn quoted(argument: &str) -> String {
    let escaped = |character| match character {
        '\\' => r"\\\\".into(),
        '"' | '`' | '$' => format!(r"\\{character}"),
        '%' => "%%".into(),
        '\n' => r"\n".into(),
        '\r' => r"\r".into(),
        _ => character.to_string(),
    };
    format!("\"{}\"", argument.chars().map(escaped).collect::<String>())
}

pub fn read() -> io::Result<String> {
    fs::read_to_string(path())
}

pub fn write(entry: &str) -> io::Result<()> {
    let path = path();
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, entry)
}

pub fn remove() -> io::Result<()> {
    fs::remove_file(path())
}
