//! `cargo xtask`: the one entry point for setting up, running, testing and measuring.

mod app;
mod bench;
mod clues;
mod demo;
mod dist;
mod doc_programs;
mod features;
mod guest;
mod installs;
mod lint;
mod packages;
mod pipewire;
mod python;
mod release;
mod setup;
mod shell;
mod skips;
mod soak;
mod test;
mod v4l2;
mod wayland;
mod windows;
mod wine;

use std::process::ExitCode;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  run [OPTION]...   Show a window as a camera; the options are those of `panecam run`
  test [--all]      Run the tests; --all adds those that need gigabytes of set-up
  test --only TEXT  Run the one such stage that has this in its name
  soak [SYSTEM]     Keep breaking a live camera for 30 minutes: on `linux`, under `wine`, or both
  bench [--json]    Measure panecam against its peers; --help shows how to choose cases
  pack-bench FOLDER Pack the Windows benchmark with Wine and DXVK, for a Linux machine with a GPU
  dist [KIND]...    Build the packages, or those of some kinds, into target/dist
  release [TAG]     Build every package into an empty target/dist, and test those files
  lint              Check formatting and lints, for Linux and Windows

Each command first installs what it needs, and says so.";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let outcome = match arguments[..] {
        ["run", ref options @ ..] => demo::run(options),
        ["test"] => test::run(false),
        ["test", "--all"] => test::run(true),
        ["test", "--only", text] => test::run_only(text),
        ["soak", ref systems @ ..] => soak::run(systems),
        ["bench", ref options @ ..] => bench::run(options),
        ["pack-bench", folder] => bench::pack(folder),
        ["dist", ref kinds @ ..] => dist::run(kinds),
        ["release"] => release::run(None),
        ["release", tag] => release::run(Some(tag)),
        ["lint"] => lint::run(),
        ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("xtask: {error}");
            ExitCode::FAILURE
        }
    }
}
