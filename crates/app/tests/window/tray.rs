//! The icon in a Linux desktop's tray.

use std::fs::{self, File};

use panecam_testkit::{Process, Shot, wait_until};

use crate::user::*;

struct Tray<'a> {
    user: &'a User,
    icon: String,
    _host: Process,
}

impl<'a> Tray<'a> {
    /// Waits for the app's icon.
    fn start(user: &'a User) -> Self {
        let (script, icons) = (
            concat!(env!("CARGO_MANIFEST_DIR"), "/tests/window/tray_host.py"),
            user.stage.desktop.path("icons"),
        );
        let mut host = user.stage.desktop.command("/usr/bin/python3");
        let host = Process::spawn(host.arg(script).stdout(File::create(&icons).unwrap()));
        let printed = || fs::read_to_string(&icons).unwrap();
        wait_until("the icon comes", || printed().ends_with('\n'));
        Self { user, icon: printed().lines().next().unwrap().into(), _host: host }
    }

    /// `None` if it fails, as when the menu has changed meanwhile.
    fn call(&self, path: &str, method: &str) -> Option<String> {
        let mut gdbus = self.user.stage.desktop.command("gdbus");
        gdbus
            .args(["call", "--session", "-d", &self.icon, "-o", path, "-m"])
            .args(method.split(' '));
        let output = gdbus.output().unwrap();
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
    }

    #[track_caller]
    fn choose(&self, entry: &str) {
        let click = || {
            let menu = self.call("/MenuBar", "com.canonical.dbusmenu.GetLayout 0 1 []")?;
            let item =
                menu.split("<(").find(|item| item.contains(&format!("'label': <'{entry}'>")))?;
            let id = item.split(',').next()?;
            self.call("/MenuBar", &format!("com.canonical.dbusmenu.Event {id} clicked <0> 0"))
        };
        wait_until(&format!("{entry} is chosen"), || click().is_some());
    }
}

#[test]
fn it_lives_in_the_tray_and_comes_back_if_that_goes() {
    let mut user = User::new();
    let _slides = user.open_window("Secret slides", FIRST, 100);
    user.write_in_profile("window = 'Secret'", "");
    user.launch();
    user.preview(FIRST);
    user.press("Start camera");
    user.press("App");
    user.press("Stay in the tray");
    user.hear("This desktop has no tray");
    let tray = Tray::start(&user);
    let reader = user.stage.read_camera(CAMERA_SIZE);
    user.see_reader();
    user.stage.close_app();
    user.press("Go on in the tray");
    wait_until("it is out of sight", || user.stage.is_app_minimized());
    reader.keeps("the window", |shot| shot.shows(FIRST));

    tray.choose("Cover");
    reader.until("the cover", Shot::is_placeholder);
    tray.choose("Uncover");
    reader.until("the window again", |shot| shot.shows(FIRST));
    tray.choose("Freeze");
    user.wait_for_state("Frozen");
    tray.choose("Unfreeze");
    user.wait_for_state("Live");
    wait_until("the tooltip tells the state, and no title", || {
        let get = "org.freedesktop.DBus.Properties.Get org.kde.StatusNotifierItem ToolTip";
        let tooltip = tray.call("/StatusNotifierItem", get).unwrap();
        assert!(!tooltip.contains("Secret"));
        tooltip.contains("'Live ")
    });
    tray.choose("Stop camera");
    reader.until("the placeholder", Shot::is_placeholder);
    tray.choose("Quit");
    user.answer("Keep it open");

    drop(reader);
    user.hear("No app is reading the camera");
    user.stage.close_app();
    wait_until("it goes without a question", || user.stage.is_app_minimized());
    tray.call("/StatusNotifierItem", "org.kde.StatusNotifierItem.Activate 0 0").unwrap();
    wait_until("a click brings it back", || !user.stage.is_app_minimized());
    user.stage.close_app();
    wait_until("it goes again", || user.stage.is_app_minimized());
    drop(tray);
    wait_until("it is not stranded", || !user.stage.is_app_minimized());
    user.quit();
}
