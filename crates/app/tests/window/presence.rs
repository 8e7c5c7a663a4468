//! The app out of the way: its small view, the tray, the start at login, and closing it.

use panecam_testkit::{Process, Shot, wait_until};

use crate::user::*;

#[test]
fn the_small_view_stays_on_top_with_the_main_controls_and_closing_asks_first() {
    let mut user = User::new();
    let slides = user.open_window("Slides", FIRST, 100);
    let _notes = user.open_window("Notes", SECOND, 500);
    user.write_in_profile("window = 'Slides'", "");
    user.write_view("window = 'Notes'");
    user.launch();
    user.preview(FIRST);
    let full_size = user.stage.screen().size;
    user.press("Small view");
    wait_until("it is small and on top", || {
        user.stage.screen().size.0 < 300 && user.stage.is_app_on_top()
    });
    user.press("Start camera");
    let reader = user.stage.read_camera(CAMERA_SIZE);
    reader.until("the window", |shot| shot.shows(FIRST));
    user.press("View 2");
    reader.until("the second view", |shot| shot.shows(SECOND));
    user.press("View 1");
    reader.until("the first view", |shot| shot.shows(FIRST));
    wait_until("the small picture is what is on air", || user.stage.screen().has(70, 70, FIRST[0]));

    user.stage.keys("ctrl+shift+F11");
    user.wait_for_state("Frozen");
    slides.paint(SECOND);
    reader.keeps("the frozen picture", |shot| shot.shows(FIRST));
    user.press("Cover");
    reader.until("the cover", Shot::is_placeholder);
    user.stage.keys("ctrl+shift+F11");
    reader.keeps("the cover, which that key never lifts", Shot::is_placeholder);
    user.press("Cover");
    user.wait_for_state("Frozen");
    user.stage.keys("ctrl+shift+F11");
    reader.until("the live picture", |shot| shot.shows(SECOND));

    user.see_reader();
    user.stage.close_app();
    user.answer("Keep it open");
    reader.keeps("the live picture", |shot| shot.shows(SECOND));
    user.press("Full view");
    wait_until("it is as before", || {
        user.stage.screen().size == full_size && !user.stage.is_app_on_top()
    });
    user.press("Small view");
    user.find("Full view");
    user.stage.keys("ctrl+o");
    user.find("Choose what to show");
    user.stage.close_app();
    user.press("Quit");
    assert!(user.app.take().unwrap().wait().success());
}

#[test]
fn at_login_it_is_out_of_sight_and_stopped_with_the_camera_listed() {
    let mut user = User::new();
    user.write_in_profile("window = 'Slides'", "");
    // Each of these signs means something to one system's command line.
    let profile = user.folder.path().join("100% of $HOME's `talk`.toml");
    std::fs::copy(user.profile(), &profile).unwrap();
    user.launch_with(&profile);
    user.press("App");
    user.press("Start at login");
    wait_until("the system knows", || user.stage.command_at_login().is_some());
    user.quit();

    let _launcher = Process::spawn(user.isolated(&mut user.stage.command_at_login().unwrap()));
    let mut status = user.panecam(&format!("ctl status --name {CAMERA}"));
    wait_until("it runs, stopped", || status.output().unwrap().stdout.starts_with(b"stopped"));
    let reader = user.stage.read_camera(CAMERA_SIZE);
    reader.keeps("the placeholder", Shot::is_placeholder);
    wait_until("it is out of sight", || !user.stage.is_app_in_sight());
    let _slides = user.open_window("Slides", FIRST, 100);
    assert!(Process::spawn(&mut user.app_command()).wait().success());
    user.stage.find_app();
    user.find("Use this window");
    user.press("App");
    user.press("Start at login");
    wait_until("the system has forgotten", || user.stage.command_at_login().is_none());
    user.see_reader();
    user.stage.close_app();
    user.press("Quit");
    wait_until("it has ended", || !status.output().unwrap().status.success());
}

/// The tray's menu is tested on Linux, where a test can be the tray.
#[cfg(windows)]
#[test]
fn closing_leaves_it_in_the_tray_and_a_launch_brings_it_back() {
    let mut user = User::new();
    let _slides = user.open_window("Slides", FIRST, 100);
    user.write_in_profile("window = 'Slides'", "tray = true");
    user.launch();
    user.preview(FIRST);
    user.press("Start camera");
    let reader = user.stage.read_camera(CAMERA_SIZE);
    user.see_reader();
    user.stage.close_app();
    user.press("Go on in the tray");
    wait_until("it is out of sight", || user.stage.is_app_minimized());
    reader.keeps("the window", |shot| shot.shows(FIRST));
    user.stage.keys("ctrl+shift+F11");
    user.wait_for_state("Frozen");
    user.stage.keys("ctrl+shift+F11");
    user.wait_for_state("Live");
    assert!(Process::spawn(&mut user.app_command()).wait().success());
    wait_until("it is back", || !user.stage.is_app_minimized());
    user.preview(FIRST);
}

#[cfg(windows)]
#[test]
#[ignore = "needs Wine without OpenGL 2, which `cargo xtask test` sets up"]
fn without_opengl_it_opens_all_the_same() {
    let mut user = User::new();
    let _slides = user.open_window("Slides", FIRST, 100);
    // Wine's own compiler cannot read wgpu's shaders, so Microsoft's goes beside a copy of the app.
    let [app, compiler] =
        ["panecam-app.exe", "d3dcompiler_47.dll"].map(|it| user.folder.path().join(it));
    std::fs::copy(env!("CARGO_BIN_EXE_panecam-app"), &app).unwrap();
    std::fs::copy(std::env::var_os("WINDOWS_HLSL_COMPILER").unwrap(), compiler).unwrap();
    let mut app = user.stage.desktop.command(app);
    user.app = Some(Process::spawn(user.isolated(app.arg("--profile").arg(user.profile()))));
    user.stage.find_app();
    user.pick("Slides", FIRST);
    user.press("Start camera");
    user.stage.read_camera(CAMERA_SIZE).until("the window", |shot| shot.shows(FIRST));
    user.quit();
    let log = std::fs::read_to_string(user.folder.path().join("panecam/app.log")).unwrap();
    assert!(log.contains("drawing with Direct3D 12"), "{log}");
}
