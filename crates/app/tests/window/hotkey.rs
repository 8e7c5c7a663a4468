//! The key that covers every camera.

use panecam_testkit::{Process, Shot, wait_until};

use crate::user::*;

const KEY: &str = "ctrl+shift+F8";

#[test]
fn one_press_covers_two_apps_and_the_next_takes_each_back_to_what_it_was() {
    let mut user = User::new();
    let slides = user.open_window("Slides", FIRST, 100);
    user.write_in_profile("window = 'Slides'", "");
    user.launch();
    user.preview(FIRST);
    user.press("Start camera");
    let reader = user.stage.read_camera(CAMERA_SIZE);
    reader.until("the window", |shot| shot.shows(FIRST));
    user.ctl("freeze");
    slides.paint(SECOND);

    let profile = user.folder.path().join("second.toml");
    std::fs::write(&profile, user.saved_profile().replace(CAMERA, "second")).unwrap();
    #[cfg_attr(not(windows), expect(unused_variables))]
    let second =
        Process::spawn(user.app_command_with(&profile).env_remove("PANECAM_TEST_WIDGET_LIST"));
    let mut status = user.panecam("ctl status --json --name second");
    let mut second_is = |mode: &str| {
        let replies = serde_json::from_slice(&status.output().unwrap().stdout);
        replies.is_ok_and(|replies: serde_json::Value| replies[0]["mode"] == mode)
    };
    wait_until("the second app runs", || second_is("live"));
    // Under Wine, a window that takes the focus breaks up a chord.
    #[cfg(windows)]
    wait_until("its window has the focus", || user.stage.is_focused(&second));

    #[cfg(target_os = "linux")]
    user.stage.grab_keyboard();
    user.stage.keys(KEY);
    reader.until("the cover", Shot::is_placeholder);
    wait_until("the second app is covered", || second_is("covered"));
    reader.keeps("the cover", Shot::is_placeholder);
    user.stage.keys(KEY);
    reader.until("the frozen picture", |shot| {
        assert!(!shot.shows(SECOND), "the picture went live");
        shot.shows(FIRST)
    });
    wait_until("the second app is uncovered", || second_is("live"));

    // The word is soon gone, and a second app on Windows takes the key over a moment late. So the
    // key is pressed until each is seen.
    #[cfg(target_os = "linux")]
    {
        user.stage.minimize_app();
        wait_until("the screen says what the key did", || {
            user.stage.keys(KEY);
            user.stage.has_window("panecam: Covered")
        });
    }
    user.quit();
    for mode in ["covered", "live"] {
        wait_until("the second app has the key", || {
            user.stage.keys(KEY);
            second_is(mode)
        });
    }
}
