//! The window, made as small as it goes.

use panecam_testkit::wait_until;

use crate::user::*;

#[test]
fn masks_can_be_checked_under_two_banners_and_no_dialog_is_cut_off() {
    let mut user = User::new();
    let slides = user.open_window("Slides", FIRST, 100);
    user.write_in_profile("window = 'Slides'\nmasks = [[0, 0, 40, 20]]", "");
    user.launch();
    user.find(PREVIEW);
    user.press("Start camera");
    let _reader = user.stage.read_camera(CAMERA_SIZE);
    user.wait_for_state("Live");
    user.stage.desktop.run("xdotool getactivewindow windowsize 1 1");
    wait_until("it has shrunk", || user.find("Small view").corner.0 < 700);
    let (width, height) = user.stage.screen().size;

    user.stage.activate("See it as in a call…");
    for name in ["The picture at 640 by 360", "Close"] {
        let widget = user.find(name);
        let ((left, top), (right, bottom)) = (widget.corner, widget.at(100, 100));
        assert!(
            left >= 0 && top >= 0 && right <= width as i32 && bottom <= height as i32,
            "{widget:?}"
        );
    }
    user.answer("Close");

    slides.resize(480, 270);
    user.find("Resume");
    user.stage.activate("Camera");
    user.fill_in("Name", &"x".repeat(65));
    user.hear("That change could not be made");
    assert!(user.find(PREVIEW).size.1 >= 90);
    let (caption, state) = (user.find("What viewers see"), user.find("Check the masks"));
    assert!(caption.at(100, 0).0 <= state.corner.0, "{caption:?} is under {state:?}");
    user.answer("Dismiss");
    user.answer("Resume");
    user.wait_for_state("Live");
}
