//! No setting needs a text editor, or scrolling.

use panecam_testkit::{Process, Shot, wait_until};

use crate::user::*;

#[test]
fn words_keys_a_name_and_a_profile_are_set_in_the_app() {
    let mut user = User::new();
    let _slides = user.open_window("Slides", FIRST, 100);
    user.write_in_profile("window = 'Slides'", "");
    user.launch();
    user.preview(FIRST);
    let reader = user.stage.read_camera(CAMERA_SIZE);
    let card = reader.until("the placeholder", Shot::is_placeholder);
    user.press("Picture");
    user.fill_in("Its words", "mmmmmmmmmmmm");
    let is_worded =
        |shot: &Shot| shot.is_placeholder() && (100..160).any(|x| shot.pixel(x, 180)[1] > 120);
    assert!(!is_worded(&card));
    reader.until("the user's words", is_worded);

    user.press("Start camera");
    user.press("App");
    user.press("Keys…");
    let record = || {
        user.choose("Cover every camera", "Other keys…");
        user.hear("Press a key with");
    };
    record();
    user.stage.minimize_app();
    wait_until("a recording that is left gives the old key back", || {
        user.stage.keys("ctrl+shift+F8");
        (0..5).any(|_| is_worded(&reader.next()))
    });
    user.ctl("resume");
    assert!(Process::spawn(&mut user.app_command()).wait().success());
    wait_until("it is back", || !user.stage.is_app_minimized());
    user.stage.focus_app();
    record();
    user.stage.keys("ctrl+shift+F7");
    user.hear("Those keys do something else");
    user.stage.keys("j");
    user.stage.keys("ctrl+alt+k");
    // The button moves up as the prompt goes.
    user.hear("Ctrl+Alt+K");
    user.answer("Close");
    user.hear("Ctrl+Alt+K");
    user.stage.keys("ctrl+shift+F8");
    reader.until("the window", |shot| shot.shows(FIRST));
    reader.keeps("the whole window, as neither key has acted", |shot| shot.shows(FIRST));
    user.stage.keys("ctrl+alt+k");
    reader.until("the cover", is_worded);

    user.choose("Profile", "New, from this one…");
    user.fill_in("Its name", "lesson");
    user.wait_for_state("Stopped");
    user.preview(FIRST);
    user.press("Camera");
    user.fill_in("Name", "studio");
    user.hear(&format!("still “{CAMERA}”, until"));
    drop(reader);
    let mut status = user.panecam("ctl status --name studio");
    wait_until("the camera has its new name", || status.output().unwrap().status.success());
    user.quit();
    let first = user.saved_settings();
    assert_eq!((&*first.name, &*first.placeholder_text), (CAMERA, "mmmmmmmmmmmm"));
    #[cfg(windows)]
    let folder = user.folder.path();
    #[cfg(not(windows))]
    let folder = user.stage.desktop.path(".config");
    let copy = panecam::Profile::load(folder.join("panecam/lesson.toml")).unwrap();
    assert_eq!((&*copy.settings.name, &copy.settings.source), ("studio", &first.source));
    assert_eq!(copy.extra("hotkey").unwrap(), Some("Ctrl+Alt+K".to_owned()));
}

#[test]
fn no_setting_is_below_the_fold_and_no_word_is_a_developers() {
    let mut user = User::new();
    let _slides = user.open_window("Slides", FIRST, 100);
    // Each of these adds rows.
    user.write_in_profile("window = 'Slides'\nzoom = 2\nface = 'None'\nbackground = '#123456'", "");
    user.write_view("pattern = true");
    user.launch();
    user.find(PREVIEW);
    user.press("Start camera");
    let _reader = user.stage.read_camera(CAMERA_SIZE);
    user.hear("Sent at 640 × 360");
    let fold = user.find("Small view").corner.1;
    for (tab, last) in [
        ("View", "Show menus and pop-ups"),
        ("Face", "Move and crop the face…"),
        ("Picture", "Its words"),
        ("Camera", "Check the camera…"),
        ("App", "Keys…"),
    ] {
        user.press(tab);
        assert!(user.find(last).at(0, 100).1 < fold, "{last}");
        let all = user.hear(last);
        assert!(!["cpu:", "Engine", "Capture"].iter().any(|word| all.contains(word)), "{all}");
    }
}
