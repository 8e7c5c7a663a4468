//! The picture in a window of its own, for a call's screen sharing.

use panecam_testkit::{Process, Shot, wait_until};

use crate::user::*;

const TITLE: &str = "panecam picture";

#[test]
fn the_window_has_what_viewers_get_with_no_camera_and_is_never_a_source() {
    let mut user = User::new();
    let slides = user.open_window("Slides", FIRST, 100);
    user.write_in_profile("window = 'Slides'\nmirror = true", "");
    user.app = Some(Process::spawn(user.app_command().env("PIPEWIRE_REMOTE", "missing")));
    user.stage.find_app();
    user.find(PREVIEW);
    user.press("Open as a window");
    user.stage.put_aside(TITLE);
    let see = |what, is_right: &dyn Fn(&Shot) -> bool| {
        wait_until(what, || is_right(&user.stage.picture_in(TITLE)));
    };
    let is_mirrored = |shot: &Shot, colors: [_; 4]| shot.shows([1, 0, 3, 2].map(|it| colors[it]));
    see("the placeholder until Start", &Shot::is_placeholder);
    user.stage.focus_app();
    user.press("Start camera");
    see("the finished picture", &|shot| is_mirrored(shot, FIRST));

    let listed = String::from_utf8(user.panecam("list").output().unwrap().stdout).unwrap();
    assert!(listed.contains("Slides") && !listed.contains("panecam"), "{listed}");
    let id = user.stage.id_of(TITLE);
    let run = user.panecam(&format!("run --window-id {id} --frames 1 --to -")).output().unwrap();
    assert!(String::from_utf8_lossy(&run.stderr).contains("panecam's own"), "{run:?}");

    user.stage.minimize_app();
    slides.paint(SECOND);
    see("the next slide", &|shot| is_mirrored(shot, SECOND));
    user.ctl("cover");
    see("the cover", &Shot::is_placeholder);
    user.stage.close_window(TITLE);
    wait_until("it has closed", || !user.stage.has_window(TITLE));
    assert_eq!(user.ctl("status"), "covered");
    user.quit();
}
