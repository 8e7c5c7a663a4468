//! Where PipeWire's library is installed, but its daemon is not running.

use std::process::Command;

use panecam_testkit::{Process, report_skip};

#[test]
fn giving_up_on_pipewire_does_not_wait_for_a_thread_that_started_late() {
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("late_thread.so");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/desktop/late_thread.c");
    let mut compiler = Command::new("cc");
    assert!(
        compiler.args(["-shared", "-fPIC", source, "-o"]).arg(&library).status().unwrap().success()
    );

    let mut list = Command::new(env!("CARGO_BIN_EXE_panecam"));
    list.args(["list", "--cameras"]).env("PIPEWIRE_REMOTE", folder.path().join("absent"));
    let output = Process::output_of(list.env("LD_PRELOAD", library).env("PIPEWIRE_DEBUG", "4"));
    assert!(output.status.success(), "{output:?}");
    if !String::from_utf8_lossy(&output.stderr).contains("held back") {
        report_skip("this PipeWire starts no thread before it has connected");
    }
}
