use panecam::FaceLayout;
use panecam_testkit::face::{FACE, has_layout, quarters};
use panecam_testkit::{Process, Shot, wait_until};

use crate::user::*;

const INSET: &str = "The face’s inset:";
const CROP: &str = "The face’s crop:";

#[test]
fn the_face_is_previewed_only_at_a_click_and_is_dragged_cropped_and_switched() {
    let mut user = User::new();
    let desktop = &user.stage.desktop;
    let pixels = quarters((320, 180), FACE);
    image::save_buffer(desktop.path("face.png"), &pixels, 320, 180, image::ColorType::Rgb8)
        .unwrap();
    let arguments =
        "run --image face.png --size 320x180 --only-size --fps 10 --name Studio --to pipewire";
    let _webcam = Process::spawn(&mut user.panecam(arguments));
    desktop.wait_for_camera("Studio");
    let _slides = user.open_window("Slides", FIRST, 100);
    user.write_in_profile("window = 'Slides'\nface = 'Studio'", "");
    user.launch();
    user.preview(FIRST);
    let of_webcam = |user: &User| {
        let output = user.panecam("ctl status --json --name Studio").output().unwrap();
        serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()[0].take()
    };
    assert_eq!(of_webcam(&user)["frames_sent"], 0);

    user.stage.activate("Face");
    user.stage.activate("Move and crop the face…");
    let inset = user.find_showing(INSET, &[((30, 30), FACE[0]), ((70, 70), FACE[3])]);
    let (x, y) = inset.at(50, 50);
    user.drag((x, y), (x - 400, y - 250), || drop(user.hear("7 from the left and 7 from the top")));
    let crop = user.find(CROP);
    user.drag(crop.at(3, 50), crop.at(60, 50), || {
        user.find_showing(INSET, &[((35, 30), FACE[1]), ((35, 70), FACE[3])]);
    });
    wait_until("both are saved", || {
        let saved = user.saved_settings();
        (saved.face_place.x, saved.face_place.y) == (0.0, 0.0) && saved.face_crop.left > 50.0
    });
    user.stage.activate("Reset");
    user.stage.activate("Close");
    wait_until("the webcam is closed", || of_webcam(&user)["is_being_read"] == false);

    user.stage.activate("Start camera");
    let reader = user.stage.read_camera(CAMERA_SIZE);
    reader.until("the corner", |shot| has_layout(shot, "corner", FIRST));
    user.hear("The webcam is on.");
    user.stage.keys("ctrl+shift+F6");
    reader.until("side by side", |shot| has_layout(shot, "side", FIRST));
    user.stage.activate("Move and crop the face…");
    user.find(CROP);
    user.ctl("cover");
    reader.until("the placeholder", Shot::is_placeholder);
    wait_until("a cover ends the preview too", || of_webcam(&user)["is_being_read"] == false);
    user.quit();
    assert_eq!(user.saved_settings().face_layout, FaceLayout::Corner);
}
