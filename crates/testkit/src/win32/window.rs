//! A real Win32 window with a title bar, which shows four coloured quarters. It belongs to the
//! test's process, so to panecam it is another program's.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use windows::Win32::Foundation::{COLORREF, HWND, LPARAM, LRESULT, POINT, RECT, WPARAM};
use windows::Win32::Graphics::Dwm::*;
use windows::Win32::Graphics::Gdi::*;
use windows::Win32::UI::HiDpi::*;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::{HSTRING, PCWSTR};

use crate::{Desktop, PATIENCE, Rgb, wait_until};

thread_local! {
    /// Each window has a thread of its own.
    static CONTENTS: Cell<Contents> = const { Cell::new(Contents::Quarters([[0; 3]; 4])) };
}

#[derive(Clone, Copy)]
enum Contents {
    Quarters([Rgb; 4]),
    Framed { inside: Rgb, border: Rgb, widths: [i32; 4] },
}

impl Contents {
    /// They do not overlap, so no colour is ever where it does not belong.
    fn parts(self, width: i32, height: i32) -> Vec<(RECT, Rgb)> {
        let rect = |left, top, right, bottom| RECT { left, top, right, bottom };
        match self {
            Self::Quarters(colors) => {
                let (x, y) = (width / 2, height / 2);
                let quarters = [
                    rect(0, 0, x, y),
                    rect(x, 0, width, y),
                    rect(0, y, x, height),
                    rect(x, y, width, height),
                ];
                quarters.into_iter().zip(colors).collect()
            }
            Self::Framed { inside, border, widths: [left, top, right, bottom] } => {
                let (right, bottom) = (left.max(width - right), top.max(height - bottom));
                vec![
                    (rect(left, top, right, bottom), inside),
                    (rect(0, 0, width, top), border),
                    (rect(0, top, left, bottom), border),
                    (rect(right, top, width, bottom), border),
                    (rect(0, bottom, width, height), border),
                ]
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct WindowSpec<'a> {
    pub title: &'a str,
    pub class: &'a str,
    /// Of the contents, in real pixels.
    pub size: (u16, u16),
    /// Top left, top right, bottom left, bottom right.
    pub colors: [Rgb; 4],
    /// Like a palette or a notification, which users do not switch to.
    pub is_tool: bool,
}

impl<'a> WindowSpec<'a> {
    pub fn new(title: &'a str, colors: [Rgb; 4]) -> Self {
        Self { title, class: "Sample", size: (320, 180), colors, is_tool: false }
    }
}

const WAKING_MILLISECONDS: u32 = 100;

type Job = Box<dyn FnOnce(HWND) + Send>;

/// Dropping it closes it.
pub struct Window {
    id: u32,
    jobs: Sender<Job>,
    thread: Option<JoinHandle<()>>,
}

impl Window {
    /// Returns once the window is shown and painted, above all others, with its contents at 200, 200.
    pub fn open(_: &Desktop, spec: WindowSpec<'_>) -> Self {
        Self::open_at(spec, None, (200, 200))
    }

    /// One of a single colour, at a place on the screen, which names `owner` as the window it is of.
    pub fn open_menu(&self, owner: u32, place: (i16, i16), size: (u16, u16), color: Rgb) -> Self {
        let spec = WindowSpec { size, is_tool: true, ..WindowSpec::new("", [color; 4]) };
        Self::open_at(spec, Some(owner), place)
    }

    fn open_at(spec: WindowSpec<'_>, owner: Option<u32>, (x, y): (i16, i16)) -> Self {
        let (title, (created, id)) = (HSTRING::from(spec.title), mpsc::channel());
        let style = if spec.is_tool { WS_EX_TOPMOST | WS_EX_TOOLWINDOW } else { WS_EX_TOPMOST };
        let class = HSTRING::from(spec.class);
        let (jobs, inbox) = mpsc::channel::<Job>();
        // SAFETY: the window is used only by the thread that made it, and ends with that thread.
        let thread = std::thread::spawn(move || unsafe {
            let window = create(&class, &title, style, owner.map(|id| HWND(id as _)));
            created.send(window.0 as u32).unwrap();
            // Wine now and then leaves a new window black until its thread gets another message.
            SetTimer(Some(window), 1, WAKING_MILLISECONDS, None);
            let mut message = MSG::default();
            while GetMessageW(&mut message, None, 0, 0).0 > 0 {
                DispatchMessageW(&message);
                inbox.try_iter().for_each(|job| job(window));
            }
        });
        let window = Self { id: id.recv_timeout(PATIENCE).unwrap(), jobs, thread: Some(thread) };
        window.resize(spec.size.0, spec.size.1);
        window.move_to(x, y);
        window.paint(spec.colors);
        window.show();
        window
    }

    pub fn id(&self) -> u32 {
        self.id
    }

    pub fn paint(&self, colors: [Rgb; 4]) {
        self.draw(Contents::Quarters(colors));
    }

    /// One colour, in a border whose widths are left, top, right, bottom.
    pub fn paint_framed(&self, inside: Rgb, border: Rgb, widths: [u16; 4]) {
        self.draw(Contents::Framed { inside, border, widths: widths.map(i32::from) });
    }

    fn draw(&self, contents: Contents) {
        self.run(move |window| {
            CONTENTS.set(contents);
            // SAFETY: as for every job: the window is alive, and this is its thread.
            let _ =
                unsafe { RedrawWindow(Some(window), None, None, RDW_INVALIDATE | RDW_UPDATENOW) };
        });
    }

    pub fn resize(&self, width: u16, height: u16) {
        self.place(
            RECT { right: width.into(), bottom: height.into(), ..Default::default() },
            SWP_NOMOVE,
        );
    }

    /// The top left corner of its contents, on the screen.
    pub fn position(&self) -> (i16, i16) {
        let (answer, answered) = mpsc::channel();
        self.run(move |window| {
            let mut corner = POINT::default();
            // SAFETY: as in `paint`.
            unsafe { ClientToScreen(window, &mut corner) }.unwrap();
            answer.send((corner.x as i16, corner.y as i16)).unwrap();
        });
        answered.recv().unwrap()
    }

    /// Puts the corner of its contents there.
    pub fn move_to(&self, x: i16, y: i16) {
        let (x, y) = (x.into(), y.into());
        self.place(RECT { left: x, top: y, right: x, bottom: y }, SWP_NOSIZE);
    }

    /// Moves the mouse pointer to a place in its contents.
    pub fn point_at(&self, x: i32, y: i32) {
        // SAFETY: as in `paint`.
        self.run(move |window| unsafe {
            let mut point = POINT { x, y };
            ClientToScreen(window, &mut point).unwrap();
            SetCursorPos(point.x, point.y).unwrap();
        });
    }

    /// Cuts it down to these parts of its contents: left, top, right and bottom edges.
    pub fn set_shape(&self, parts: &[[i32; 4]]) {
        let parts = parts.to_vec();
        // SAFETY: as in `paint`. The window takes over the whole region, and each part is deleted.
        self.run(move |window| unsafe {
            let mut corner = POINT::default();
            let mut outer = RECT::default();
            ClientToScreen(window, &mut corner).unwrap();
            GetWindowRect(window, &mut outer).unwrap();
            let whole = CreateRectRgn(0, 0, 0, 0);
            for [left, top, right, bottom] in parts {
                let part = CreateRectRgn(left, top, right, bottom);
                CombineRgn(Some(whole), Some(whole), Some(part), RGN_OR);
                let _ = DeleteObject(part.into());
            }
            OffsetRgn(whole, corner.x - outer.left, corner.y - outer.top);
            assert_ne!(SetWindowRgn(window, Some(whole), true), 0);
        });
    }

    pub fn set_title(&self, title: &str) {
        let title = HSTRING::from(title);
        // SAFETY: as in `paint`.
        self.run(move |window| unsafe { SetWindowTextW(window, &title) }.unwrap());
    }

    /// Returns once it has the focus, and keeps it.
    pub fn focus(&self) {
        wait_until("it keeps the focus", || {
            self.focus_briefly();
            keeps_focus(HWND(self.id as _))
        });
    }

    /// As a user does who passes through it.
    pub fn focus_briefly(&self) {
        wait_until("it has the focus", || {
            // SAFETY: as in `paint`.
            self.run(|window| unsafe {
                let _ = SetForegroundWindow(window);
            });
            // SAFETY: this takes no arguments.
            unsafe { GetForegroundWindow() }.0 as u32 == self.id
        });
    }

    /// As browsers and games do it. It comes back as it was opened.
    pub fn set_full_screen(&self, is_full_screen: bool) {
        let style = if is_full_screen { WS_POPUP } else { WS_OVERLAPPEDWINDOW };
        // SAFETY: these take no pointers.
        let [right, bottom] = [SM_CXSCREEN, SM_CYSCREEN].map(|it| unsafe { GetSystemMetrics(it) });
        let area = match is_full_screen {
            true => RECT { left: 0, top: 0, right, bottom },
            false => RECT { left: 200, top: 200, right: 520, bottom: 380 },
        };
        // Under Wine, the window manager may answer late with the old size.
        wait_until("it keeps its new size", || {
            self.run(move |window| {
                // SAFETY: as in `paint`.
                unsafe { SetWindowLongW(window, GWL_STYLE, (style | WS_VISIBLE).0 as i32) };
                place(window, area, SWP_FRAMECHANGED);
            });
            std::thread::sleep(std::time::Duration::from_millis(300));
            let mut now = RECT::default();
            // SAFETY: the window is alive, and the pointer is to a place for the result.
            unsafe { GetClientRect(HWND(self.id as _), &mut now) }.unwrap();
            now.right == area.right - area.left
        });
    }

    pub fn minimise(&self) {
        self.set_state(SW_MINIMIZE);
    }

    /// As apps do when they close into the tray.
    pub fn hide(&self) {
        self.set_state(SW_HIDE);
    }

    pub fn show(&self) {
        self.set_state(SW_RESTORE);
    }

    /// The app handles no message until the result is dropped.
    pub fn hang(&self) -> impl Drop + use<> {
        self.hang_after(Box::new(|_| {}))
    }

    /// The same, after it has taken a new size and before it has painted.
    pub fn resize_and_hang(&self, width: u16, height: u16) -> impl Drop + use<> {
        let area = RECT { right: width.into(), bottom: height.into(), ..Default::default() };
        self.hang_after(Box::new(move |window| place(window, area, SWP_NOMOVE)))
    }

    fn hang_after(&self, job: Job) -> impl Drop + use<> {
        struct Hang(Sender<()>);
        impl Drop for Hang {
            fn drop(&mut self) {
                let _ = self.0.send(());
            }
        }
        let ((release, released), (begin, begun)) = (mpsc::channel(), mpsc::channel());
        self.post(Box::new(move |window| {
            job(window);
            let _ = (begin.send(()), released.recv());
        }));
        begun.recv_timeout(PATIENCE).unwrap();
        Hang(release)
    }

    fn set_state(&self, state: SHOW_WINDOW_CMD) {
        // SAFETY: as in `paint`.
        self.run(move |window| unsafe {
            let _ = (ShowWindow(window, state), UpdateWindow(window));
        });
    }

    fn place(&self, area: RECT, flags: SET_WINDOW_POS_FLAGS) {
        self.run(move |window| place(window, area, flags));
    }

    fn run(&self, job: impl FnOnce(HWND) + Send + 'static) {
        let (finish, finished) = mpsc::channel();
        self.post(Box::new(move |window| {
            job(window);
            let _ = finish.send(());
        }));
        finished.recv_timeout(PATIENCE).expect("the window's thread does the job");
    }

    fn post(&self, job: Job) {
        let _ = self.jobs.send(job);
        // SAFETY: the message carries nothing.
        let _ = unsafe { PostMessageW(Some(HWND(self.id as _)), WM_NULL, WPARAM(0), LPARAM(0)) };
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        // SAFETY: as in `paint`.
        self.post(Box::new(|window| unsafe {
            let _ = DestroyWindow(window);
            PostQuitMessage(0);
        }));
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// Under Wine, X11's window manager moves the focus once more, a little after a window has come or gone.
pub fn keeps_focus(window: HWND) -> bool {
    (0..3).all(|_| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        let size = size_of::<GUITHREADINFO>() as u32;
        let mut front = GUITHREADINFO { cbSize: size, ..Default::default() };
        // SAFETY: the pointer is to a place for the result, which states its size.
        unsafe { GetGUIThreadInfo(0, &mut front) }.is_ok() && front.hwndFocus == window
    })
}

/// `area` is that of the contents.
fn place(window: HWND, mut area: RECT, flags: SET_WINDOW_POS_FLAGS) {
    // SAFETY: as for every job: the window is alive, and this is its thread.
    unsafe {
        let dpi = GetDpiForWindow(window);
        let style = WINDOW_STYLE(GetWindowLongW(window, GWL_STYLE) as u32) & WS_OVERLAPPEDWINDOW;
        let extended_style = WINDOW_EX_STYLE(GetWindowLongW(window, GWL_EXSTYLE) as u32);
        AdjustWindowRectExForDpi(&mut area, style, false, extended_style, dpi).unwrap();
        let (width, height) = (area.right - area.left, area.bottom - area.top);
        SetWindowPos(window, None, area.left, area.top, width, height, flags | SWP_NOZORDER)
            .unwrap();
    }
}

fn create(
    class: &HSTRING,
    title: &HSTRING,
    extended_style: WINDOW_EX_STYLE,
    owner: Option<HWND>,
) -> HWND {
    // SAFETY: the strings and the attribute outlive the calls. Registering again fails harmlessly.
    unsafe {
        SetThreadDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2);
        RegisterClassW(&WNDCLASSW {
            style: CS_HREDRAW | CS_VREDRAW,
            lpfnWndProc: Some(handle_message),
            hCursor: LoadCursorW(None, IDC_ARROW).unwrap(),
            lpszClassName: PCWSTR(class.as_ptr()),
            ..Default::default()
        });
        let style = if owner.is_some() { WS_POPUP } else { WS_OVERLAPPEDWINDOW };
        let window = CreateWindowExW(
            extended_style,
            class,
            title,
            style,
            0,
            0,
            200,
            200,
            owner,
            None,
            None,
            None,
        )
        .unwrap();
        // Windows 11 would cut into the picture's corners.
        let square = DWMWCP_DONOTROUND;
        let _ = DwmSetWindowAttribute(
            window,
            DWMWA_WINDOW_CORNER_PREFERENCE,
            (&raw const square).cast(),
            4,
        );
        window
    }
}

unsafe extern "system" fn handle_message(
    window: HWND,
    message: u32,
    w: WPARAM,
    l: LPARAM,
) -> LRESULT {
    // SAFETY: the system passes a live window and the structure that belongs to the message, and
    // each brush is deleted after its one use.
    unsafe {
        if message == WM_GETMINMAXINFO {
            // The caption's buttons would otherwise keep it from becoming narrow.
            (*(l.0 as *mut MINMAXINFO)).ptMinTrackSize = POINT { x: 1, y: 1 };
            return LRESULT(0);
        }
        if message != WM_PAINT {
            return DefWindowProcW(window, message, w, l);
        }
        let (mut paint, mut area) = (PAINTSTRUCT::default(), RECT::default());
        let context = BeginPaint(window, &mut paint);
        let _ = GetClientRect(window, &mut area);
        for (part, [red, green, blue]) in CONTENTS.get().parts(area.right, area.bottom) {
            let brush = CreateSolidBrush(COLORREF(u32::from_le_bytes([red, green, blue, 0])));
            FillRect(context, &part, brush);
            let _ = DeleteObject(brush.into());
        }
        let _ = EndPaint(window, &paint);
        LRESULT(0)
    }
}
