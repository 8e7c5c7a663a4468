//! Someone at the app, who finds controls by their accessibility names.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use panecam_testkit::{PATIENCE, Process, Rgb, Window, WindowSpec, wait_until};

use crate::stage::Stage;
use crate::widget::{Point, Widget};

pub const FIRST: [Rgb; 4] = [[200, 30, 30], [30, 200, 30], [30, 30, 200], [230, 230, 30]];
pub const SECOND: [Rgb; 4] = [[30, 200, 200], [200, 30, 200], [230, 130, 30], [90, 60, 20]];
pub const CAMERA: &str = "app-test";
pub const CAMERA_SIZE: (usize, usize) = (640, 360);
/// The default would also feed the machine's own cameras.
const OUTPUT: &str = if cfg!(windows) { "dshow" } else { "pipewire" };
pub const PREVIEW: &str = "Preview of the source:";

pub struct User {
    pub app: Option<Process>,
    pub folder: tempfile::TempDir,
    pub stage: Stage,
}

impl User {
    pub fn new() -> Self {
        let user = Self { app: None, folder: tempfile::tempdir().unwrap(), stage: Stage::new() };
        let profile = format!(
            "name = '{CAMERA}'\nto = '{OUTPUT}'\nsize = '640x360'\nfps = 10\n\
             [app]\nlanguage = 'en'\nsuggest_setup = false\n"
        );
        std::fs::write(user.profile(), profile).unwrap();
        user
    }

    pub fn profile(&self) -> PathBuf {
        self.folder.path().join("profile.toml")
    }

    /// Adds settings to the profile, and `preferences` to its `[app]` table.
    pub fn write_in_profile(&self, settings: &str, preferences: &str) {
        let profile = self.saved_profile();
        std::fs::write(self.profile(), format!("{settings}\n{profile}{preferences}\n")).unwrap();
    }

    /// Adds a `[[view]]` table. It must come after any [`User::write_in_profile`].
    pub fn write_view(&self, settings: &str) {
        let profile = self.saved_profile();
        std::fs::write(self.profile(), format!("{profile}[[view]]\n{settings}\n")).unwrap();
    }

    pub fn saved_settings(&self) -> panecam::Settings {
        panecam::Profile::load(self.profile()).unwrap().settings
    }

    pub fn saved_profile(&self) -> String {
        std::fs::read_to_string(self.profile()).unwrap()
    }

    /// Clear of the app, since Wine cannot capture what is covered.
    pub fn open_window(&self, title: &str, colors: [Rgb; 4], top: i16) -> Window {
        let window = Window::open(&self.stage.desktop, WindowSpec::new(title, colors));
        window.move_to(1400, top);
        window
    }

    pub fn app_command(&self) -> Command {
        self.app_command_with(&self.profile())
    }

    pub fn app_command_with(&self, profile: &Path) -> Command {
        let mut command = self.stage.desktop.command(env!("CARGO_BIN_EXE_panecam-app"));
        self.isolated(command.arg("--profile").arg(profile));
        command
    }

    pub fn isolated<'a>(&self, app: &'a mut Command) -> &'a mut Command {
        #[cfg(windows)]
        app.env("PANECAM_TEST_WIDGET_LIST", self.stage.widget_list());
        // With the last, the hotkey reaches no camera outside this desktop.
        let folders = ["XDG_STATE_HOME", "LOCALAPPDATA", "APPDATA", "TMPDIR"];
        app.envs(folders.map(|name| (name, self.folder.path())))
    }

    pub fn launch(&mut self) {
        self.launch_with(&self.profile());
    }

    pub fn launch_with(&mut self, profile: &Path) {
        self.app = Some(Process::spawn(&mut self.app_command_with(profile)));
        self.stage.find_app();
    }

    /// While the camera is read, it takes a second request.
    pub fn quit(&mut self) {
        let mut app = self.app.take().unwrap();
        wait_until("the app ends", || {
            self.stage.close_app();
            std::thread::sleep(Duration::from_millis(200));
            app.has_ended()
        });
        assert!(app.wait().success());
    }

    pub fn panecam(&self, arguments: &str) -> Command {
        let name = format!("panecam{}", std::env::consts::EXE_SUFFIX);
        let program = Path::new(env!("CARGO_BIN_EXE_panecam-app")).with_file_name(name);
        assert!(program.exists(), "build panecam-cli first");
        let mut command = self.stage.desktop.command(program);
        command.args(arguments.split(' '));
        command
    }

    #[track_caller]
    pub fn ctl(&self, action: &str) -> String {
        let output = self.panecam(&format!("ctl {action} --name {CAMERA}")).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    #[track_caller]
    pub fn wait_for_state(&self, word: &str) {
        wait_until(&format!("the title says {word}"), || self.stage.title().starts_with(word));
    }

    #[track_caller]
    pub fn status(&self) -> serde_json::Value {
        serde_json::from_str::<serde_json::Value>(&self.ctl("status --json")).unwrap()[0].take()
    }

    /// On failure, the screen is left in the target folder.
    #[track_caller]
    fn look_for<T>(&self, what: &str, mut find: impl FnMut(&[Widget]) -> Option<T>) -> T {
        let started = Instant::now();
        loop {
            let widgets = self.stage.widgets();
            if let Some(found) = find(&widgets) {
                return found;
            }
            if started.elapsed() > PATIENCE {
                let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("app.png");
                let screen = self.stage.screen();
                let pixel = |x, y| screen.pixel(x as usize, y as usize).into();
                image::RgbImage::from_fn(screen.size.0 as u32, screen.size.1 as u32, pixel)
                    .save(&path)
                    .unwrap();
                panic!("never saw {what}; see {}, which has\n{}", path.display(), speech(&widgets));
            }
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    /// Waits until a screen reader would say these words, and returns all that it would say.
    #[track_caller]
    pub fn hear(&self, words: &str) -> String {
        self.look_for(words, |widgets| Some(speech(widgets)).filter(|all| all.contains(words)))
    }

    /// Waits for the widget of this name, and until it has stopped moving.
    #[track_caller]
    pub fn find(&self, name: &str) -> Widget {
        let mut last = None;
        self.look_for(name, |widgets| {
            let found = widgets.iter().find(|widget| widget.is_called(name)).cloned();
            std::mem::replace(&mut last, found).filter(|before| last.as_ref() == Some(before))
        })
    }

    /// Waits for the sign that an app is reading the camera.
    #[track_caller]
    pub fn see_reader(&self) {
        let is_sign =
            |name: &str| name.ends_with("is reading the camera") && !name.starts_with("No ");
        self.look_for("the reader's sign", |widgets| {
            widgets.iter().any(|widget| is_sign(&widget.name)).then_some(())
        });
    }

    #[track_caller]
    pub fn press(&self, name: &str) {
        self.click(self.find(name).at(50, 50));
    }

    /// Picks an entry of a list.
    #[track_caller]
    pub fn choose(&self, list: &str, entry: &str) {
        self.control(list);
        self.press(entry);
    }

    /// Replaces the text in a field. It is of small letters.
    #[track_caller]
    pub fn fill_in(&self, field: &str, text: &str) {
        self.control(field);
        self.stage.keys("ctrl+a");
        text.chars().for_each(|letter| self.stage.keys(&letter.to_string()));
        self.stage.keys("Return");
    }

    /// Clicks the control of a row, whose label has the same name.
    #[track_caller]
    fn control(&self, name: &str) {
        self.find(name);
        let control = self.look_for(name, |widgets| {
            widgets.iter().filter(|it| it.is_called(name)).max_by_key(|it| it.corner.0).cloned()
        });
        self.click(control.at(50, 50));
    }

    /// Presses a banner's button, and waits until the banner has gone and no longer shifts the rest.
    #[track_caller]
    pub fn answer(&self, name: &str) {
        self.press(name);
        self.look_for("the banner go", |widgets| {
            let is_there = widgets.iter().any(|widget| widget.is_called(name));
            (!widgets.is_empty() && !is_there).then_some(())
        });
    }

    /// Clicks a sample window's tile, and waits for its large preview.
    #[track_caller]
    pub fn pick(&self, title: &str, colors: [Rgb; 4]) -> Widget {
        let tile = format!("{title},");
        self.click(self.find_showing(&tile, &[((25, 25), colors[0])]).at(50, 50));
        self.preview(colors)
    }

    /// Waits for the large preview of an uncropped sample window.
    #[track_caller]
    pub fn preview(&self, colors: [Rgb; 4]) -> Widget {
        let places = [(45, 30), (55, 30), (45, 70), (55, 70)];
        self.find_showing(PREVIEW, &places.into_iter().zip(colors).collect::<Vec<_>>())
    }

    /// Waits until a widget has these colours, at places as for [`Widget::at`].
    #[track_caller]
    pub fn find_showing(&self, name: &str, colors: &[(Point, Rgb)]) -> Widget {
        self.look_for(&format!("the picture in {name}"), |widgets| {
            let widget = widgets.iter().find(|widget| widget.is_called(name))?;
            let screen = self.stage.screen();
            let is_right = |&((across, down), color): &(Point, Rgb)| {
                let (x, y) = widget.at(across, down);
                screen.has(x as usize, y as usize, color)
            };
            colors.iter().all(is_right).then_some(())
        });
        self.find(name)
    }

    pub fn click(&self, point: Point) {
        self.stage.point_at(point);
        self.stage.button(true);
        self.stage.button(false);
    }

    /// Holds on until the app has followed, however slowly it draws.
    pub fn drag(&self, from: Point, to: Point, has_followed: impl FnOnce()) {
        self.stage.point_at(from);
        self.stage.button(true);
        self.stage.point_at(((from.0 + to.0) / 2, (from.1 + to.1) / 2));
        self.stage.point_at(to);
        has_followed();
        self.stage.button(false);
    }
}

fn speech(widgets: &[Widget]) -> String {
    widgets.iter().map(Widget::line).collect()
}
