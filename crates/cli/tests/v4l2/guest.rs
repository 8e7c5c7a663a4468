//! The emulated machine, and the programs that the tests run in it.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::process::{Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use panecam_testkit::{Process, Reader, Rgb, Shot, wait_until};
use serde_json::Value;

/// A copy in the machine's memory, which starts much sooner than one on the host.
pub const PANECAM: &str = "/tmp/panecam";
pub const SIZE: (usize, usize) = (320, 180);
pub const COLORS: [Rgb; 4] = [[200, 30, 30], [30, 200, 30], [60, 60, 160], [230, 230, 230]];
/// A still picture of `COLORS`, in a format that needs no decoding.
pub const STILL: &str = "--image /tmp/work/quarters.png --size 320x180 --format bgra";
pub const ONE_DEVICE: &str = "exclusive_caps=1 max_buffers=4 card_label=panecam";

/// Each is empty at the start of a test, whatever the host has there.
const PRIVATE_FOLDERS: &str = "/tmp/work /etc/modprobe.d /etc/modules-load.d /usr/lib/modprobe.d /usr/lib/modules-load.d /lib/modules";

/// The machine to itself, with the module neither loaded nor installed.
pub struct Guest {
    pub module: String,
    _turn: MutexGuard<'static, ()>,
}

impl Guest {
    pub fn take() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let module = std::env::var("V4L2LOOPBACK_MODULE").expect("this runs inside `rigs/v4l2`");
        let guest = Self { module, _turn: TURN.lock().unwrap_or_else(PoisonError::into_inner) };
        sh(&format!(
            "for folder in {PRIVATE_FOLDERS}; do mkdir -p $folder; mount -t tmpfs none $folder; done"
        ));
        if !fs::exists(PANECAM).unwrap() {
            fs::copy(env!("CARGO_BIN_EXE_panecam"), PANECAM).unwrap();
        }
        let quarter = |x, y| image::Rgb(COLORS[usize::from(y >= 90) * 2 + usize::from(x >= 160)]);
        image::RgbImage::from_fn(320, 180, quarter).save("/tmp/work/quarters.png").unwrap();
        guest
    }

    pub fn is_0_12(&self) -> bool {
        self.module.contains("-0.12.")
    }

    pub fn load(&self, options: &str) {
        self.unload();
        sh(&format!("insmod '{}' {options}", self.module));
    }

    pub fn unload(&self) {
        sh("[ ! -e /sys/module/v4l2loopback ] || rmmod v4l2loopback");
    }
}

impl Drop for Guest {
    fn drop(&mut self) {
        outcome(&mut shell(&format!("rmmod v4l2loopback; umount --lazy {PRIVATE_FOLDERS}")));
    }
}

pub fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-ec", script]).env("PANECAM", PANECAM).stdin(Stdio::null());
    command
}

/// The status, and all that was printed.
#[track_caller]
pub fn outcome(command: &mut Command) -> (i32, String) {
    let output = Process::output_of(command);
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into();
    (output.status.code().unwrap(), printed)
}

#[track_caller]
pub fn sh(script: &str) -> String {
    let (status, printed) = outcome(&mut shell(script));
    assert_eq!(status, 0, "{script}: {printed}");
    printed
}

#[track_caller]
pub fn assert_fails(script: &str, status: i32, explanation: &str) {
    let (actual, printed) = outcome(&mut shell(script));
    assert!(actual == status && printed.contains(explanation), "{script}: {actual}, {printed}");
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in: {text}"));
}

/// A `panecam run` that has said that its camera is ready.
pub struct Run {
    pub process: Process,
}

impl Run {
    #[track_caller]
    pub fn start(arguments: &str) -> Self {
        Self::start_with(Command::new(PANECAM), arguments)
    }

    #[track_caller]
    pub fn start_with(mut panecam: Command, arguments: &str) -> Self {
        panecam.args(["run", "--stats", "/tmp/work/stats.json"]).args(arguments.split_whitespace());
        let log = File::create("/tmp/work/messages").unwrap();
        let mut run = Self { process: Process::spawn(panecam.stderr(log)) };
        wait_until("the camera is ready", || {
            assert!(!run.process.has_ended(), "{arguments}: {}", run.messages());
            run.messages().contains("is ready on")
        });
        run
    }

    pub fn messages(&self) -> String {
        fs::read_to_string("/tmp/work/messages").unwrap()
    }

    /// Returns its statistics.
    #[track_caller]
    pub fn finish(mut self) -> Value {
        assert_eq!(self.process.terminate().code(), Some(0), "{}", self.messages());
        serde_json::from_slice(&fs::read("/tmp/work/stats.json").unwrap()).unwrap()
    }
}

/// v4l2-ctl, passing on the bytes of a BGRA device.
pub fn read(device: u32, buffers: u32) -> Reader {
    let script = format!(
        "exec v4l2-ctl -d {device} --silent --stream-mmap={buffers} --stream-to=- 2>/dev/null"
    );
    Reader::spawn(&mut shell(&script), SIZE)
}

/// What is in each buffer that a process has mapped from a BGRA device.
pub fn mapped_buffers(process: &Process) -> Vec<Shot> {
    let folder = format!("/proc/{}", process.0.id());
    let memory = File::open(format!("{folder}/mem")).unwrap();
    let maps = fs::read_to_string(format!("{folder}/maps")).unwrap();
    let contents = |line: &str| {
        let address = u64::from_str_radix(line.split('-').next().unwrap(), 16).unwrap();
        let mut bytes = vec![0; SIZE.0 * SIZE.1 * 4];
        memory.read_exact_at(&mut bytes, address).unwrap();
        Shot { size: SIZE, bytes }
    };
    maps.lines().filter(|line| line.contains("/dev/video")).map(contents).collect()
}
