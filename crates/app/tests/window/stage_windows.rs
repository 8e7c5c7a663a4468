//! The Windows desktop, with a camera of the tests' own that ffmpeg reads through DirectShow.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

use std::os::windows::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use panecam::{Size, Source};
use panecam_registration::{Place, Scope, View};
use panecam_testkit::{Desktop, Process, Reader, Shot, is_wine, keeps_focus, wait_until};
use windows::Win32::Foundation::{HWND, POINT, RECT};
use windows::Win32::Graphics::Gdi::ClientToScreen;
use windows::Win32::UI::Input::KeyboardAndMouse::*;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::HSTRING;

use crate::user::CAMERA;
use crate::widget::{Point, Widget};

/// Wine shows apps only the cameras of all users.
fn place() -> Place {
    Place { scope: if is_wine() { Scope::Machine } else { Scope::User }, view: View::NATIVE }
}

pub struct Stage {
    app: HWND,
    folder: tempfile::TempDir,
    pub desktop: Desktop,
}

fn pause() {
    std::thread::sleep(Duration::from_millis(100));
}

fn window(title: &str) -> HWND {
    let find = || unsafe { FindWindowW(None, &HSTRING::from(title)) }.unwrap_or_default();
    wait_until(&format!("{title:?} opens"), || unsafe { IsWindowVisible(find()) }.as_bool());
    find()
}

fn close(window: HWND) {
    // It may have gone.
    let _ = unsafe { PostMessageW(Some(window), WM_CLOSE, Default::default(), Default::default()) };
}

fn on_screen(window: HWND, (x, y): Point) -> POINT {
    let mut point = POINT { x, y };
    unsafe { ClientToScreen(window, &mut point) }.unwrap();
    point
}

impl Stage {
    pub fn new() -> Self {
        let desktop = Desktop::start();
        // Cargo builds it beside the tests.
        let dll = std::env::current_exe().unwrap().with_file_name("panecam_camera.dll");
        place().register(CAMERA, &dll).unwrap();
        Self { app: HWND::default(), folder: tempfile::tempdir().unwrap(), desktop }
    }

    pub fn find_app(&mut self) {
        // It may be that of an earlier launch.
        let _ = std::fs::remove_file(self.widget_list());
        self.app = window("Stopped – panecam");
        unsafe { SetWindowPos(self.app, None, 20, 40, 0, 0, SWP_NOSIZE) }.unwrap();
        self.focus_app();
    }

    /// The app writes its accessibility tree to a file, since Wine's UI Automation cannot read it.
    pub fn widgets(&self) -> Vec<Widget> {
        Widget::parse_list(&std::fs::read_to_string(self.widget_list()).unwrap_or_default())
    }

    pub fn widget_list(&self) -> PathBuf {
        self.folder.path().join("widgets.txt")
    }

    pub fn close_app(&self) {
        close(self.app);
    }

    pub fn close_window(&self, title: &str) {
        close(window(title));
    }

    pub fn has_window(&self, title: &str) -> bool {
        let found = unsafe { FindWindowW(None, &HSTRING::from(title)) };
        found.is_ok_and(|window| unsafe { IsWindowVisible(window) }.as_bool())
    }

    pub fn id_of(&self, title: &str) -> usize {
        window(title).0 as usize
    }

    /// Moves it clear of the app.
    pub fn put_aside(&self, title: &str) {
        let mut area = RECT { left: 1200, top: 600, right: 1840, bottom: 960 };
        unsafe { AdjustWindowRect(&mut area, WS_OVERLAPPEDWINDOW, false) }.unwrap();
        let (width, height) = (area.right - area.left, area.bottom - area.top);
        unsafe { MoveWindow(window(title), area.left, area.top, width, height, true) }.unwrap();
    }

    pub fn picture_in(&self, title: &str) -> Shot {
        self.picture_of(window(title))
    }

    pub fn is_app_on_top(&self) -> bool {
        unsafe { GetWindowLongW(self.app, GWL_EXSTYLE) as u32 & WS_EX_TOPMOST.0 != 0 }
    }

    /// As Windows would at login. It is `None` if nothing is to be started.
    pub fn command_at_login(&self) -> Option<Command> {
        let key =
            windows_registry::CURRENT_USER.open(r"Software\Microsoft\Windows\CurrentVersion\Run");
        let line = key.ok()?.get_string("panecam").ok()?;
        let (program, arguments) = line.strip_prefix('"')?.split_once('"')?;
        let mut command = self.desktop.command(program);
        command.raw_arg(arguments);
        Some(command)
    }

    pub fn focus_app(&self) {
        wait_until("the app keeps the focus", || {
            let _ = unsafe { SetForegroundWindow(self.app) };
            keeps_focus(self.app)
        });
    }

    pub fn minimize_app(&self) {
        let _ = unsafe { ShowWindow(self.app, SW_MINIMIZE) };
        wait_until("the app is minimised", || self.is_app_minimized());
    }

    pub fn is_app_minimized(&self) -> bool {
        unsafe { IsIconic(self.app).as_bool() || !IsWindowVisible(self.app).as_bool() }
    }

    pub fn is_focused(&self, program: &Process) -> bool {
        let mut process = 0;
        unsafe { GetWindowThreadProcessId(GetForegroundWindow(), Some(&mut process)) };
        process == program.0.id()
    }

    /// For one that has not been found.
    pub fn is_app_in_sight(&self) -> bool {
        let found = unsafe { FindWindowW(None, &HSTRING::from("Stopped – panecam")) };
        found.is_ok_and(|window| !unsafe { IsIconic(window) }.as_bool())
    }

    pub fn title(&self) -> String {
        let mut title = [0; 100];
        let len = unsafe { GetWindowTextW(self.app, &mut title) };
        String::from_utf16_lossy(&title[..len as usize])
    }

    pub fn screen(&self) -> Shot {
        self.picture_of(self.app)
    }

    fn picture_of(&self, window: HWND) -> Shot {
        let (corner, mut area) = (on_screen(window, (0, 0)), RECT::default());
        unsafe { GetClientRect(window, &mut area) }.unwrap();
        let screen = panecam::thumbnail(&Source::Monitor(0), Size::new(7680, 4320)).unwrap();
        let rows = screen.rgba.as_chunks::<4>().0.chunks(screen.size.width as usize);
        let size = (area.right as usize, area.bottom as usize);
        let pixels = rows
            .skip(corner.y as usize)
            .take(size.1)
            .flat_map(|row| &row[corner.x as usize..][..size.0]);
        Shot {
            size,
            bytes: pixels
                .flat_map(|&[red, green, blue, alpha]| [blue, green, red, alpha])
                .collect(),
        }
    }

    pub fn point_at(&self, point: Point) {
        let POINT { x, y } = on_screen(self.app, point);
        unsafe { SetCursorPos(x, y) }.unwrap();
        unsafe { mouse_event(MOUSEEVENTF_MOVE, 0, 0, 0, 0) };
        pause();
    }

    pub fn button(&self, is_down: bool) {
        unsafe {
            mouse_event(if is_down { MOUSEEVENTF_LEFTDOWN } else { MOUSEEVENTF_LEFTUP }, 0, 0, 0, 0)
        };
        pause();
    }

    /// Named as xdotool names them.
    pub fn keys(&self, keys: &str) {
        let code = |name: &str| match name {
            "ctrl" => VK_CONTROL.0 as u8,
            "shift" => VK_SHIFT.0 as u8,
            "alt" => VK_MENU.0 as u8,
            "Return" => VK_RETURN.0 as u8,
            "Delete" => VK_DELETE.0 as u8,
            "F7" => VK_F7.0 as u8,
            "F8" => VK_F8.0 as u8,
            "F9" => VK_F9.0 as u8,
            "F10" => VK_F10.0 as u8,
            "F11" => VK_F11.0 as u8,
            letter => letter.as_bytes()[0].to_ascii_uppercase(),
        };
        let send = |key: u8, flags| unsafe {
            keybd_event(key, MapVirtualKeyW(key.into(), MAPVK_VK_TO_VSC) as u8, flags, 0)
        };
        // With no pause between them: when a window gains the focus or the pointer, Wine lets go
        // of every key that is not down on X11's keyboard, and so would break up the chord.
        keys.split('+').for_each(|name| send(code(name), KEYBD_EVENT_FLAGS(0)));
        pause();
        keys.rsplit('+').for_each(|name| send(code(name), KEYEVENTF_KEYUP));
        pause();
    }

    pub fn read_camera(&self, size: (usize, usize)) -> Reader {
        let ffmpeg = std::env::var_os("WINDOWS_FFMPEG_64").unwrap_or("ffmpeg".into());
        let arguments = format!(
            "-nostdin -loglevel fatal -f dshow -pixel_format bgr24 -video_size {}x{} \
             -i video={CAMERA} -fps_mode passthrough -pix_fmt bgra -f rawvideo -",
            size.0, size.1
        );
        Reader::spawn(self.desktop.command(ffmpeg).args(arguments.split_whitespace()), size)
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        let _ = place().unregister(CAMERA);
    }
}
