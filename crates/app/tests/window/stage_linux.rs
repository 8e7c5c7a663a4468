//! A private X11 desktop, worked with xdotool.

use std::process::Command;

use panecam_testkit::{Desktop, Reader, Shot, wait_until};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    AtomEnum, ClientMessageEvent, ConnectionExt, EventMask, GrabMode, GrabStatus, ImageFormat,
    MapState,
};
use x11rb::rust_connection::RustConnection;

use crate::screen_reader::ScreenReader;
use crate::user::CAMERA;
use crate::widget::{Point, Widget};

pub struct Stage {
    connection: RustConnection,
    app: u32,
    screen_reader: ScreenReader,
    pub desktop: Desktop,
}

impl Stage {
    pub fn new() -> Self {
        let desktop = Desktop::start();
        let (connection, _) = x11rb::connect(Some(desktop.variable("DISPLAY"))).unwrap();
        Self { connection, app: 0, screen_reader: ScreenReader::start(&desktop), desktop }
    }

    pub fn find_app(&mut self) {
        let found =
            self.desktop.run("xdotool search --sync --onlyvisible --class org.panecam.Panecam");
        self.app = found.trim().parse().unwrap();
        self.desktop
            .run(&format!("xdotool windowmove {0} 0 0 windowactivate --sync {0}", self.app));
    }

    pub fn widgets(&self) -> Vec<Widget> {
        self.screen_reader.widgets(&self.desktop)
    }

    /// As a screen reader does, with no pointer.
    #[track_caller]
    pub fn activate(&self, name: &str) {
        wait_until(&format!("{name:?} is pressed"), || {
            self.screen_reader.press(&self.desktop, name)
        });
    }

    /// As a task bar asks for it. Alt+F4 can be lost: the first key from xdotool changes the keymap,
    /// and Openbox then lets go of its own keys for a moment.
    pub fn close_app(&self) {
        self.close(self.app);
    }

    pub fn close_window(&self, title: &str) {
        self.close(self.window(title));
    }

    fn window(&self, title: &str) -> u32 {
        let pattern = format!("^{}$", title.replace(' ', "."));
        let found =
            self.desktop.run(&format!("xdotool search --sync --onlyvisible --name {pattern}"));
        found.trim().parse().unwrap()
    }

    pub fn id_of(&self, title: &str) -> usize {
        self.window(title) as usize
    }

    /// Moves it clear of the app.
    pub fn put_aside(&self, title: &str) {
        let window = self.window(title);
        self.desktop
            .run(&format!("xdotool windowsize {window} 640 360 windowmove {window} 1200 600"));
    }

    pub fn picture_in(&self, title: &str) -> Shot {
        self.picture_of(self.window(title))
    }

    pub fn is_app_on_top(&self) -> bool {
        let atom = |name| self.connection.intern_atom(false, name).unwrap().reply().unwrap().atom;
        let states = self.connection.get_property(
            false,
            self.app,
            atom(b"_NET_WM_STATE"),
            AtomEnum::ATOM,
            0,
            32,
        );
        let states = states.unwrap().reply().unwrap();
        states.value32().into_iter().flatten().any(|state| state == atom(b"_NET_WM_STATE_ABOVE"))
    }

    /// As the desktop would at login. It is `None` if nothing is to be started.
    pub fn command_at_login(&self) -> Option<Command> {
        let entry = self.desktop.path(".config/autostart/org.panecam.Panecam.desktop");
        let mut command = self.desktop.command("gio");
        command.arg("launch").arg(&entry);
        entry.exists().then_some(command)
    }

    fn close(&self, window: u32) {
        let connection = &self.connection;
        let kind = connection.intern_atom(false, b"_NET_CLOSE_WINDOW").unwrap().reply().unwrap();
        let request = ClientMessageEvent::new(32, window, kind.atom, [0; 5]);
        let root = connection.setup().roots[0].root;
        let manager = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        connection.send_event(false, root, manager, request).unwrap().check().unwrap();
    }

    pub fn focus_app(&self) {
        self.desktop.run(&format!("xdotool windowactivate --sync {}", self.app));
    }

    pub fn minimize_app(&self) {
        self.desktop.run(&format!("xdotool windowminimize --sync {}", self.app));
    }

    pub fn is_app_minimized(&self) -> bool {
        let attributes = self.connection.get_window_attributes(self.app).unwrap().reply().unwrap();
        attributes.map_state != MapState::VIEWABLE
    }

    /// For one that has not been found.
    pub fn is_app_in_sight(&self) -> bool {
        self.has_window("panecam$")
    }

    pub fn title(&self) -> String {
        self.desktop.run(&format!("xdotool getwindowname {}", self.app))
    }

    pub fn screen(&self) -> Shot {
        self.picture_of(self.app)
    }

    fn picture_of(&self, window: u32) -> Shot {
        let area = self.connection.get_geometry(window).unwrap().reply().unwrap();
        let image = self.connection.get_image(
            ImageFormat::Z_PIXMAP,
            window,
            0,
            0,
            area.width,
            area.height,
            !0,
        );
        Shot {
            size: (area.width.into(), area.height.into()),
            bytes: image.unwrap().reply().unwrap().data,
        }
    }

    pub fn point_at(&self, (x, y): Point) {
        self.desktop.run(&format!("xdotool mousemove --window {} {x} {y} sleep 0.1", self.app));
    }

    pub fn button(&self, is_down: bool) {
        self.desktop.run(if is_down {
            "xdotool mousedown 1 sleep 0.1"
        } else {
            "xdotool mouseup 1"
        });
    }

    pub fn keys(&self, keys: &str) {
        self.desktop.run(&format!("xdotool key {keys} sleep 0.1"));
    }

    /// As an open menu does.
    pub fn grab_keyboard(&self) {
        let root = self.connection.setup().roots[0].root;
        let mode = GrabMode::ASYNC;
        wait_until("the keyboard is grabbed", || {
            let grab = self.connection.grab_keyboard(false, root, x11rb::CURRENT_TIME, mode, mode);
            grab.unwrap().reply().unwrap().status == GrabStatus::SUCCESS
        });
    }

    pub fn has_window(&self, title: &str) -> bool {
        let mut search = self.desktop.command("xdotool");
        search.args(["search", "--onlyvisible", "--name", title]).output().unwrap().status.success()
    }

    /// No other program's request to the X server is answered meanwhile.
    pub fn while_windows_stall(&self, work: impl FnOnce()) {
        self.connection.grab_server().unwrap().check().unwrap();
        work();
        self.connection.ungrab_server().unwrap().check().unwrap();
    }

    pub fn read_camera(&self, size: (usize, usize)) -> Reader {
        Reader::camera(&self.desktop, CAMERA, "YUY2", size)
    }
}
