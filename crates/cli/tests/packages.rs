//! Installs the MSI and the zip that xtask has packed, debug or release, and reads the camera.
#![cfg(windows)]
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::Instant;
use std::{env, fs};

use panecam_registration::{Place, Scope, View, media_source};
use panecam_testkit::{
    Desktop, Process, Reader, Report, Rgb, Shot, Window, WindowSpec, is_wine, wait_until,
};
use windows::Win32::Foundation::{HWND, LPARAM, WPARAM};
use windows::Win32::Storage::FileSystem::{GetFileVersionInfoW, VS_FIXEDFILEINFO, VerQueryValueW};
use windows::Win32::UI::Input::KeyboardAndMouse::{
    KEYBD_EVENT_FLAGS, KEYEVENTF_KEYUP, MAPVK_VK_TO_VSC, MapVirtualKeyW, VK_CONTROL, VK_RETURN,
    keybd_event,
};
use windows::Win32::UI::WindowsAndMessaging::{
    BM_CLICK, FindWindowExW, GetForegroundWindow, GetWindowTextLengthW, GetWindowThreadProcessId,
    IsWindowVisible, PostMessageW, SetForegroundWindow,
};
use windows::core::{HSTRING, w};

const SIZE: (usize, usize) = (640, 360);
const COLORS: [Rgb; 4] = [[200, 30, 30], [30, 200, 30], [60, 60, 160], [230, 230, 230]];
const PROFILE: &str = "window = 'Slides'\nsize = '640x360'\n[app]\nsuggest_setup = false\n";

fn path_in(variable: &str) -> PathBuf {
    env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set; use xtask")).into()
}

fn try_msiexec(verb: &str, package: &str) -> ExitStatus {
    let path = std::path::absolute(path_in(package)).unwrap();
    Command::new("msiexec").arg(verb).arg(path).arg("/qn").status().unwrap()
}

#[track_caller]
fn msiexec(verb: &str, package: &str) {
    let status = try_msiexec(verb, package);
    // The second says that a file which is in use goes at the next restart.
    assert!([Some(0), Some(3010)].contains(&status.code()), "msiexec {verb} {package}: {status}");
}

/// As when it is opened in Explorer. It must say what to do next, and wait for Finish.
fn install_with_dialogs(desktop: &Desktop) {
    let path = std::path::absolute(path_in("PANECAM_TEST_MSI")).unwrap();
    let mut installer = desktop.command("msiexec").arg("/i").arg(path).spawn().unwrap();
    let next_step = w!(
        "Open panecam from the Start menu, and choose the camera called panecam in your call app. Restart an app that does not list it."
    );
    let find = |parent, after, text| unsafe { FindWindowExW(parent, after, None, text) }.ok();
    let next_dialog = |after| find(None, after, w!("panecam Setup"));
    let finish_button = || {
        let mut dialogs = std::iter::successors(next_dialog(None), |&last| next_dialog(Some(last)));
        dialogs.find_map(|dialog| {
            find(Some(dialog), None, next_step)
                .filter(|&it| unsafe { IsWindowVisible(it) }.as_bool())?;
            find(Some(dialog), None, w!("Finish"))
        })
    };
    wait_until("the installer says that it is done", || finish_button().is_some());
    unsafe { PostMessageW(finish_button(), BM_CLICK, WPARAM(0), LPARAM(0)) }.unwrap();
    wait_until("the installer ends", || installer.try_wait().unwrap().is_some());
    assert!(installer.wait().unwrap().success());
}

/// The description and the version that Windows finds in a program or DLL.
fn identity(file: &Path) -> (String, String) {
    let mut info = [0_u32; 2048];
    let room = size_of_val(&info) as u32;
    let info = info.as_mut_ptr().cast();
    let value = |key| {
        let mut value = std::ptr::null_mut();
        unsafe { VerQueryValueW(info, key, &mut value, &mut 0) }.unwrap();
        value
    };
    unsafe {
        GetFileVersionInfoW(&HSTRING::from(file), None, room, info).unwrap();
        let description = value(w!("\\StringFileInfo\\000004B0\\FileDescription"));
        let fixed = value(w!("\\")).cast::<VS_FIXEDFILEINFO>().read();
        let (high, low) = (fixed.dwFileVersionMS, fixed.dwFileVersionLS);
        let version = format!("{}.{}.{}", high >> 16, high & 0xFFFF, low >> 16);
        (windows::core::PCWSTR(description.cast()).to_string().unwrap(), version)
    }
}

fn ffmpeg(desktop: &Desktop, bits: u32) -> Reader {
    let arguments = "-nostdin -loglevel fatal -f dshow -pixel_format bgr24 -video_size 640x360 \
                     -i video=panecam -pix_fmt bgra -f rawvideo -";
    let mut command = desktop.command(path_in(&format!("WINDOWS_FFMPEG_{bits}")));
    Reader::spawn(command.args(arguments.split_whitespace()), SIZE)
}

#[track_caller]
fn expect_moving_pattern(reader: &Reader) {
    let first = reader.until("the pattern", |shot| !shot.is_placeholder()).pattern_number();
    reader.until("a later frame", |shot| !shot.is_placeholder() && shot.pattern_number() > first);
}

/// Clear of the app, since Wine cannot capture what is covered.
fn open_slides(desktop: &Desktop) -> Window {
    let window = Window::open(desktop, WindowSpec::new("Slides", COLORS));
    window.move_to(2100, 100);
    window
}

#[track_caller]
fn expect_window_from(desktop: &Desktop, panecam: &Path) {
    let _window = open_slides(desktop);
    let arguments = ["run", "--window", "Slides", "--size", "640x360"];
    let _producer = Process::spawn(desktop.command(panecam).args(arguments));
    for bits in [64, 32] {
        ffmpeg(desktop, bits).until("the window", |shot| shot.shows(COLORS));
    }
}

/// Its toolkit's other windows have no title, or are hidden.
fn main_window(app: &Process) -> Option<HWND> {
    let next = |after| unsafe { FindWindowExW(None, after, None, None) }.ok();
    std::iter::successors(next(None), |&last| next(Some(last))).find(|&window| unsafe {
        let mut owner = 0;
        GetWindowThreadProcessId(window, Some(&mut owner));
        owner == app.0.id() && IsWindowVisible(window).as_bool() && GetWindowTextLengthW(window) > 0
    })
}

/// By its shortcut, since a release build does not list its widgets for tests.
fn press_start(app: &Process) {
    wait_until("the app has the focus", || {
        main_window(app).is_some_and(|window| unsafe {
            let _ = SetForegroundWindow(window);
            GetForegroundWindow() == window
        })
    });
    let (down, up) = (KEYBD_EVENT_FLAGS(0), KEYEVENTF_KEYUP);
    for (key, flags) in [(VK_CONTROL, down), (VK_RETURN, down), (VK_RETURN, up), (VK_CONTROL, up)] {
        unsafe {
            keybd_event(key.0 as u8, MapVirtualKeyW(key.0.into(), MAPVK_VK_TO_VSC) as u8, flags, 0)
        };
    }
}

#[track_caller]
fn expect_window_from_app(desktop: &Desktop, app: &Path) {
    let (_window, folder) = (open_slides(desktop), tempfile::tempdir().unwrap());
    let profile = folder.path().join("profile.toml");
    fs::write(&profile, PROFILE).unwrap();
    let mut app = desktop.command(app);
    let app = Process::spawn(app.arg("--profile").arg(profile).env("LOCALAPPDATA", folder.path()));
    let reader = ffmpeg(desktop, 64);
    reader.until("the placeholder", Shot::is_placeholder);
    // Start does nothing until the app has found the window.
    wait_until("the camera shows the window", || {
        press_start(&app);
        let pressed = Instant::now();
        std::iter::repeat_with(|| reader.next())
            .take_while(|_| pressed.elapsed().as_secs() < 10)
            .any(|shot| shot.shows(COLORS))
    });
}

fn files_in(folder: &Path) -> BTreeSet<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| files_in(&path).into_iter().chain([path])).collect()
}

/// Every key and value that names panecam, or one of its classes.
fn traces() -> Vec<String> {
    let mut lines = Vec::new();
    for key in
        [r"HKLM\Software", r"HKLM\System\CurrentControlSet\Control\Session Manager\Environment"]
    {
        let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        assert!(
            Command::new("reg")
                .args(["export", key])
                .arg(&file)
                .arg("/y")
                .output()
                .unwrap()
                .status
                .success()
        );
        let bytes = fs::read(&file).unwrap();
        let units: Vec<_> =
            bytes.as_chunks().0.iter().map(|&unit| u16::from_le_bytes(unit)).collect();
        lines.extend(String::from_utf16_lossy(&units).to_lowercase().lines().map(String::from));
    }
    let is_ours =
        |line: &String| ["panecam", "7c3a9e51-", "3b8d52e7-"].iter().any(|it| line.contains(it));
    lines.into_iter().filter(is_ours).collect()
}

fn system_path() -> String {
    let key = r"HKLM\System\CurrentControlSet\Control\Session Manager\Environment";
    let output = Command::new("reg").args(["query", key, "/v", "PATH"]).output().unwrap();
    // Wine leaves the separator when it removes a folder.
    String::from_utf8_lossy(&output.stdout).trim_end().trim_end_matches(';').into()
}

struct Installation {
    home: PathBuf,
    shortcut: PathBuf,
}

impl Installation {
    fn expected() -> Self {
        // Wine uses the user's own menu, even for a package that is for all users.
        let menu = path_in(if is_wine() { "APPDATA" } else { "ProgramData" })
            .join(r"Microsoft\Windows\Start Menu\Programs");
        let home = path_in("ProgramFiles").join("panecam");
        Self { home, shortcut: menu.join("panecam.lnk") }
    }

    fn feed(&self, desktop: &Desktop) -> Process {
        let mut command = desktop.command(self.home.join("panecam.exe"));
        Process::spawn(command.args(["run", "--pattern", "--size", "640x360"]))
    }

    #[track_caller]
    fn assert_registered(&self, version: &str) {
        let folder = self.home.join("lib").join(version);
        for (view, name) in
            View::ALL.into_iter().zip(["panecam_camera.dll", "panecam_camera32.dll"])
        {
            let cameras = Place { scope: Scope::Machine, view }.cameras().unwrap();
            assert_eq!(
                cameras.into_iter().map(|it| it.dll).collect::<Vec<_>>(),
                [folder.join(name)]
            );
        }
        assert_eq!(media_source::dll(), Some(folder.join("panecam_camera.dll")));
        assert!(media_source::may_be_at(&folder.join("panecam_camera.dll")));
    }
}

/// The rig resets the registry for each run, but not the files.
impl Drop for Installation {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let _ = ["PANECAM_TEST_MSI", "PANECAM_TEST_OLD_MSI"].map(|it| try_msiexec("/x", it));
        }
        let _ = (fs::remove_dir_all(&self.home), fs::remove_file(&self.shortcut));
    }
}

#[test]
fn the_msi_installs_serves_ffmpeg_and_uninstalls_without_a_trace() {
    let (desktop, installation) = (Desktop::start(), Installation::expected());
    let (home, before) = (&installation.home, (traces(), system_path()));
    assert!(!home.exists());
    install_with_dialogs(&desktop);
    assert!(
        traces().iter().any(|line| line.contains("producticon") && line.contains("panecam.ico"))
    );
    installation.assert_registered(env!("CARGO_PKG_VERSION"));
    assert!(
        traces().iter().any(|line| line.contains("3b8d52e7-")) && system_path().contains("panecam")
    );
    assert!(home.join("panecam-app.exe").is_file());
    let shortcut = String::from_utf8_lossy(&fs::read(&installation.shortcut).unwrap()).into_owned();
    assert!(shortcut.contains(home.join("panecam-app.exe").to_str().unwrap()), "{shortcut:?}");
    let contents = |folder| {
        files_in(folder)
            .into_iter()
            .filter(|it| it.is_file())
            .map(|it| (it.file_name().unwrap().to_owned(), fs::read(&it).unwrap()))
            .collect::<BTreeSet<_>>()
    };
    let portable = path_in("PANECAM_TEST_UNPACKED_ZIP");
    assert!(contents(home) == contents(&portable), "the zip has other files");

    let producer = installation.feed(&desktop);
    [64, 32].into_iter().for_each(|bits| expect_moving_pattern(&ffmpeg(&desktop, bits)));
    drop(producer);
    expect_window_from(&desktop, &home.join("panecam.exe"));
    expect_window_from_app(&desktop, &home.join("panecam-app.exe"));
    // The installed command finds its DLLs, and takes the MSI's cameras for sound.
    let report = Report::of(desktop.command(home.join("panecam.exe")).args(["doctor", "--json"]));
    report.expect("camera.dshow.64-bit", "ok", &[env!("CARGO_PKG_VERSION")]);
    let mut another = desktop.command(home.join("panecam.exe"));
    assert!(
        another
            .args(["install", "--name", "Slides", "--dry-run"])
            .output()
            .unwrap()
            .status
            .success()
    );

    msiexec("/x", "PANECAM_TEST_MSI");
    assert_eq!(
        (files_in(home), home.exists(), installation.shortcut.exists()),
        ([].into(), false, false)
    );
    assert_eq!((traces(), system_path()), before);
}

#[test]
fn the_msi_upgrades_while_an_app_has_the_camera_open() {
    let (desktop, installation) = (Desktop::start(), Installation::expected());
    msiexec("/i", "PANECAM_TEST_OLD_MSI");
    installation.assert_registered("0.0.1");
    let old_app = ffmpeg(&desktop, 64);
    old_app.until("the card", Shot::is_placeholder);

    msiexec("/i", "PANECAM_TEST_MSI");
    installation.assert_registered(env!("CARGO_PKG_VERSION"));
    assert!(!installation.home.join(r"lib\0.0.1\panecam_camera32.dll").exists());
    assert_eq!(system_path().matches("panecam").count(), 1);
    let producer = installation.feed(&desktop);
    expect_moving_pattern(&old_app);
    expect_moving_pattern(&ffmpeg(&desktop, 64));
    drop((old_app, producer));
    msiexec("/x", "PANECAM_TEST_MSI");
    assert_eq!(media_source::dll(), None);
}

#[test]
fn the_zip_installs_for_one_user_and_changes_nothing_for_the_machine() {
    let (desktop, local, before) = (Desktop::start(), tempfile::tempdir().unwrap(), traces());
    let panecam = |arguments: &str| {
        let mut command = desktop.command(path_in("PANECAM_TEST_UNPACKED_ZIP").join("panecam.exe"));
        command.args(arguments.split(' ')).env("LOCALAPPDATA", local.path());
        command
    };
    assert!(panecam("install").output().unwrap().status.success());
    // Wine shows apps only the cameras of all users, so the next test is the one that reads pixels.
    let report = Report::of(&mut panecam("doctor --json"));
    report.expect("camera.dshow.32-bit", "ok", &[]);
    report.expect("camera.dshow.64-bit", "ok", &["installed for you", "loads"]);
    assert_eq!(traces(), before);
    assert!(panecam("uninstall").output().unwrap().status.success());
    assert_eq!(files_in(local.path()), [].into());
}

#[test]
fn the_zip_installs_for_all_users_and_shows_a_window() {
    let (desktop, installation, before) = (Desktop::start(), Installation::expected(), traces());
    let panecam = path_in("PANECAM_TEST_UNPACKED_ZIP").join("panecam.exe");
    let for_all_users = |verb| {
        let output = desktop.command(&panecam).args([verb, "--system"]).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    };
    for_all_users("install");
    expect_window_from(&desktop, &panecam);
    for_all_users("uninstall");
    assert_eq!((files_in(&installation.home), traces()), ([].into(), before));
}

#[test]
fn every_program_and_dll_tells_windows_its_name_and_version() {
    for (file, description) in [
        ("panecam.exe", "panecam command"),
        ("panecam-app.exe", "panecam"),
        ("panecam_camera.dll", "panecam camera"),
        ("panecam_camera32.dll", "panecam camera"),
    ] {
        let found = identity(&path_in("PANECAM_TEST_UNPACKED_ZIP").join(file));
        assert_eq!(found, (description.into(), env!("CARGO_PKG_VERSION").into()), "{file}");
    }
}
