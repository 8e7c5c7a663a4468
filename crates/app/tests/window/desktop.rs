//! What only the private Linux desktop can show.

use panecam_testkit::{Process, Shot, wait_until};

use crate::user::*;

/// More than there are widgets.
const MAX_TABS: usize = 40;

/// Presses Tab until the widget of this name has the keyboard.
#[track_caller]
fn tab_to(user: &User, name: &str) {
    let focused = || {
        let widgets = user.hear("focused ");
        widgets.lines().rfind(|line| line.starts_with("focused ")).unwrap().to_owned()
    };
    let mut now = focused();
    for _ in 0..MAX_TABS {
        if now.ends_with(&format!(": {name}")) {
            return;
        }
        user.stage.keys("Tab");
        let before = now.clone();
        wait_until("the keyboard moves on", || {
            now = focused();
            now != before && !now.starts_with("focused frame")
        });
    }
    panic!("Tab never reaches {name}");
}

/// In the dialog with this in its title, until the profile has that key.
fn pick_the_only_file(user: &User, title: &str, key: &str) {
    let search =
        format!("xdotool search --sync --onlyvisible --name {title} windowactivate --sync");
    user.stage.desktop.run(&search);
    wait_until("the image is taken", || {
        // It is the only file at home. GTK drops some keys of a path that is typed.
        user.stage.keys("alt+Home sleep 0.5 key Return sleep 1.5");
        user.saved_profile().contains(key)
    });
}

#[test]
fn a_screen_reader_is_enough() {
    let mut user = User::new();
    let slides = user.open_window("資料 Slides", FIRST, 100);
    let _notes = user.open_window("Notes", SECOND, 500);
    user.launch();
    let widgets = user.hear("button: 資料 Slides, Sample · 320 × 180");
    assert!(
        widgets.contains("button: Screen 1")
            && !widgets.to_lowercase().contains("panecam ·")
            && !widgets.contains("panecam-app ·"),
        "{widgets}"
    );
    let is_unnamed =
        |line: &&str| ["button: ", "box: ", "entry: "].iter().any(|end| line.ends_with(end));
    assert_eq!(widgets.lines().find(is_unnamed), None, "{widgets}");
    user.hear("No app is reading the camera");

    user.stage.keys("s l i d Return");
    user.hear("Crop: 320 by 180 pixels");
    user.stage.keys("ctrl+shift+Left ctrl+shift+Left shift+Up Right Right Right Down");
    user.hear("Crop: 300 by 179 pixels, 3 from the left and 1 from the top");
    slides.resize(400, 300);
    user.hear("Crop: 380 by 299 pixels, 3 from the left");
    user.stage.activate("Match the camera’s shape");
    user.hear("Crop: 380 by 214 pixels");
    user.stage.activate("Start camera");
    let reader = user.stage.read_camera(CAMERA_SIZE);
    reader.until("the window", |shot| shot.shows(FIRST));

    // The camera keeps its size while it is read, and takes the new one afterwards.
    user.stage.activate("Camera");
    user.stage.activate("Size");
    user.stage.activate("1280 × 720");
    user.hear("Stays 640 × 360 until");
    reader.keeps("the window", |shot| shot.shows(FIRST));
    drop(reader);
    wait_until("the camera offers the new size first", || {
        let formats = user
            .stage
            .desktop
            .command("pw-cli")
            .args(["enum-params", CAMERA, "EnumFormat"])
            .output();
        let formats = String::from_utf8(formats.unwrap().stdout).unwrap();
        formats
            .lines()
            .find(|line| line.contains("Rectangle"))
            .is_some_and(|it| it.contains("1280x720"))
    });

    user.stage.desktop.run(&format!("xdotool set_desktop_for_window {} 1", slides.id()));
    user.hear("The window is on another desktop");
    user.stage.desktop.run(&format!("xdotool windowactivate --sync {}", slides.id()));
    user.stage.desktop.run(&format!("xdotool windowminimize {}", slides.id()));
    user.hear("The window is minimised");
}

#[test]
fn the_keyboard_changes_the_live_picture_and_a_locked_screen_gets_the_users_image() {
    const COVER: [u8; 3] = [40, 120, 90];
    let mut user = User::new();
    let slides = user.open_window("Slides", FIRST, 100);
    let image = user.stage.desktop.path("cover.png");
    image::RgbImage::from_pixel(320, 180, COVER.into()).save(&image).unwrap();
    user.launch();
    user.hear("button: Slides");
    user.stage.keys("s l i d Return");
    user.hear("focused image: Crop");
    user.stage.keys("ctrl+Return");
    let (reader, desktop) = (user.stage.read_camera(CAMERA_SIZE), &user.stage.desktop);
    desktop.run(&format!("xdotool mousemove --window {} 60 30", slides.id()));
    let has_pointer =
        |shot: &Shot| (40..100).any(|y| (100..160).any(|x| !shot.has(x, y, FIRST[0])));
    reader.until("no pointer", |shot| shot.shows(FIRST) && !has_pointer(shot));
    let open = |tab| {
        tab_to(&user, tab);
        user.stage.keys("Return");
    };
    open("Picture");
    tab_to(&user, "Show the pointer");
    user.stage.keys("space");
    reader.until("the pointer", |shot| shot.shows(FIRST) && has_pointer(shot));

    ["Placeholder", "Choose an image…"].into_iter().for_each(open);
    pick_the_only_file(&user, "placeholder", "placeholder = ");
    user.stage.focus_app();
    user.stage.activate("Camera");
    ["Frame rate", "5 fps"].into_iter().for_each(open);
    assert!(user.hear("Sending 5 frames").contains("focused combo box: Frame rate"));

    let set_locked = |is_locked| {
        let signal = "/org/gnome/ScreenSaver org.gnome.ScreenSaver.ActiveChanged";
        desktop.run(&format!("dbus-send --session --type=signal {signal} boolean:{is_locked}"));
    };
    set_locked(true);
    reader.until("the user's image", |shot| shot.shows([COVER; 4]));
    user.wait_for_state("Screen locked");
    set_locked(false);
    reader.until("the window", |shot| shot.shows(FIRST));

    user.stage.keys("ctrl+o");
    user.stage.activate("An image…");
    pick_the_only_file(&user, "image.to.show", "image = ");
    user.find("Show it");
    reader.keeps("the window, until the user has seen the image", |shot| shot.shows(FIRST));
    user.stage.activate("Show it");
    reader.until("the image as the source", |shot| shot.shows([COVER; 4]));
    user.wait_for_state("Live");
}

#[test]
fn the_keyboard_alone_adds_moves_resizes_and_removes_a_mask_in_japanese() {
    let mut user = User::new();
    let _slides = user.open_window("Slides", FIRST, 100);
    let profile = user.saved_profile().replace("'en'", "'ja'");
    std::fs::write(user.profile(), format!("window = 'Slides'\n{profile}")).unwrap();
    user.launch();
    user.hear("focused image: 切り抜き");
    user.stage.keys("ctrl+k");
    user.hear("focused image: マスク 1: 幅 80、高さ 30、左から 120、上から 75 ピクセル");
    user.stage.keys("ctrl+Right ctrl+Right Up ctrl+shift+Left shift+Down");
    let moved = "マスク 1: 幅 70、高さ 31、左から 140、上から 74 ピクセル";
    user.hear(moved);
    user.stage.keys("Delete Delete");
    assert!(!user.hear("focused image: 切り抜き").contains("マスク 1"));
    user.stage.keys("ctrl+z");
    user.hear(moved);
    tab_to(&user, moved);
    user.quit();
    assert_eq!(user.saved_settings().masks, ["-180,74,70,31".parse().unwrap()]);
}

#[test]
fn a_source_that_never_opens_holds_up_no_other_choice() {
    let mut user = User::new();
    let _slides = user.open_window("Slides", FIRST, 100);
    let pipe = user.stage.desktop.path("slow.png");
    user.stage.desktop.run(&format!("mkfifo {}", pipe.display()));
    user.write_in_profile(&format!("image = {pipe:?}"), "");
    user.launch();
    user.hear("Opening the source");
    user.pick("Slides", FIRST);
    user.press("Start camera");
    user.stage.read_camera(CAMERA_SIZE).until("the window", |shot| shot.shows(FIRST));
    user.quit();
}

#[test]
fn a_stalled_or_minimised_window_neither_stalls_the_camera_nor_costs_a_preview() {
    let mut user = User::new();
    user.write_in_profile("pattern = true", "");
    user.launch();
    user.find(PREVIEW);
    user.press("Start camera");
    user.wait_for_state("Live");

    // The pattern changes with every capture, so each would be counted.
    let captured = || {
        let status = user.ctl("status --json");
        status.lines().find(|line| line.contains("frames_captured")).unwrap().to_owned()
    };
    let is_capturing = || {
        let before = captured();
        std::thread::sleep(std::time::Duration::from_secs(2));
        captured() != before
    };
    wait_until("the preview captures", is_capturing);
    let reader = user.stage.read_camera(CAMERA_SIZE);
    reader.next();
    user.stage.while_windows_stall(|| {
        let first = reader.until("the pattern", |shot| !shot.is_placeholder()).pattern_number();
        reader.until("later frames", |shot| shot.pattern_number() > first + 20);
    });
    drop(reader);
    user.stage.minimize_app();
    wait_until("the preview rests", || !is_capturing());
}

#[test]
fn without_a_camera_system_the_doctors_finding_is_shown_and_the_preview_works() {
    let mut user = User::new();
    let _slides = user.open_window("Slides", FIRST, 100);
    user.app = Some(Process::spawn(user.app_command().env("PIPEWIRE_REMOTE", "missing")));
    user.stage.find_app();
    let widgets = user.hear("No app can see the camera yet");
    assert!(widgets.contains("focused entry: Search windows"), "{widgets}");
    assert!(!widgets.contains('`'), "a command is in the main view: {widgets}");
    user.stage.activate("Set up…");
    let dialog = user.hear("Next step");
    assert!(dialog.matches("button: Copy").count() == 1 && !dialog.contains("Log for"), "{dialog}");
    user.stage.activate("Copy");
    wait_until("the step can be pasted", || {
        let mut paste = user.stage.desktop.command("xclip");
        let pasted = paste.args(["-out", "-selection", "clipboard"]).output().unwrap().stdout;
        let pasted = String::from_utf8(pasted).unwrap();
        pasted.len() > 10 && dialog.contains(&pasted.replace('\n', " "))
    });
    user.stage.activate("Details");
    assert!(user.hear("Log for bug reports").contains("PipeWire is not working"));
    user.stage.activate("Close");
    user.hear("There is no camera");
    user.pick("Slides", FIRST);
}
