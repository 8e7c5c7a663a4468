//! Several views: making them, going between them, and having them again.

use panecam::Source;
use panecam_testkit::{Reader, Shot, wait_until};

use crate::user::*;

/// It leaves the bottom right quarter.
const CROPPED_SLIDES: &str = "window = 'Slides'\ncrop = [160, 90, 0, 0]";

fn is_slides(shot: &Shot) -> bool {
    shot.shows([FIRST[3]; 4])
}

/// With the mask that Ctrl+K puts in the middle.
fn is_masked_notes(shot: &Shot) -> bool {
    let has_corner = |at: usize| shot.has(10 + at % 2 * 620, 10 + at / 2 * 340, SECOND[at]);
    (0..4).all(has_corner) && shot.has(320, 180, [0; 3])
}

/// Fails on any frame between the two.
#[track_caller]
fn see_switch(reader: &Reader, from: fn(&Shot) -> bool, to: fn(&Shot) -> bool) {
    reader.until("the other view", |shot| {
        assert!(from(shot) || to(shot), "a frame was of neither view: {shot:?}");
        to(shot)
    });
}

#[test]
fn views_are_added_switched_named_kept_and_removed_and_no_edit_strays() {
    let mut user = User::new();
    let _slides = user.open_window("Slides", FIRST, 100);
    let _notes = user.open_window("Notes", SECOND, 500);
    user.write_in_profile(CROPPED_SLIDES, "");
    user.launch();
    user.find(PREVIEW);
    user.press("Start camera");
    let reader = user.stage.read_camera(CAMERA_SIZE);
    reader.until("the first view", is_slides);

    user.press("Add view");
    let preview = user.pick("Notes", SECOND);
    reader.until("the new view, whole", |shot| shot.shows(SECOND));
    user.stage.keys("ctrl+k");
    reader.until("its mask", is_masked_notes);
    user.press("View 1: Slides");
    see_switch(&reader, is_masked_notes, is_slides);
    assert!(!user.hear("Crop: 160 by 90").contains("Mask 1"));
    user.stage.keys("ctrl+z");
    user.stage.keys("ctrl+shift+F9");
    see_switch(&reader, is_slides, is_masked_notes);
    user.hear("Mask 1");

    // The view changes under a drag of the crop's corner, which then goes on.
    user.stage.point_at(preview.at(100, 100));
    user.stage.button(true);
    user.ctl("view 1");
    user.hear("Crop: 160 by 90");
    user.stage.point_at(preview.at(70, 70));
    user.stage.button(false);

    user.press("Rename or remove view 2");
    wait_until("the name has the keyboard", || user.find("Name of the view").has_keyboard);
    ["t", "o", "d", "o", "Return"].into_iter().for_each(|key| user.stage.keys(key));
    user.find("View 2: todo");
    user.ctl("view todo");
    see_switch(&reader, is_slides, is_masked_notes);
    drop(reader);
    user.quit();
    let [first, second] = &user.saved_settings().all_views()[..] else { panic!("not two views") };
    assert_eq!((first.crop, first.masks.len()), ("160,90,0,0".parse().unwrap(), 0));
    assert_eq!((&*second.name, second.crop, second.masks.len()), ("todo", Default::default(), 1));

    user.launch();
    user.find_showing("View 1: Slides", &[((25, 20), FIRST[3]), ((75, 60), FIRST[3])]);
    user.find_showing("View 2: todo", &[((25, 20), SECOND[0]), ((75, 60), SECOND[3])]);
    user.press("Start camera");
    let reader = user.stage.read_camera(CAMERA_SIZE);
    reader.until("the first view", is_slides);
    user.press("Rename or remove view 1");
    user.press("Remove view");
    user.find("View 1: todo");
    reader.until("the cover", |shot| {
        assert!(!is_masked_notes(shot), "a view went out unasked");
        shot.is_placeholder()
    });
    user.press("Cover");
    reader.until("the view that is left", is_masked_notes);
    user.quit();
    let saved = user.saved_settings();
    assert_eq!((saved.source, saved.masks), (second.source.clone(), second.masks.clone()));
    assert_eq!(saved.views, []);
}

#[test]
fn a_view_whose_window_was_not_open_leaves_the_last_on_camera_and_is_only_offered() {
    let mut user = User::new();
    let _slides = user.open_window("Slides", FIRST, 100);
    user.write_in_profile(CROPPED_SLIDES, "");
    user.write_view("window = 'Notes'\nmasks = [[120, 75, 80, 30]]");
    user.launch();
    user.find(PREVIEW);
    user.press("Start camera");
    let reader = user.stage.read_camera(CAMERA_SIZE);
    reader.until("the first view", is_slides);

    user.press("View 2: Notes");
    user.answer("Stay here");
    assert!(user.status()["next_view"].is_null());
    let _notes = user.open_window("Notes 2", SECOND, 500);
    user.answer("Dismiss");
    user.stage.focus_app();
    user.stage.keys("ctrl+2");
    user.answer("Freeze and look");
    user.press("Use this window");
    user.find("Show it");
    assert!(is_slides(&reader.next()));
    user.answer("Show it");
    reader.until("the second view", |shot| {
        assert!(!shot.shows(SECOND), "the mask was lost");
        is_masked_notes(shot)
    });
    user.quit();
    assert_eq!(user.saved_settings().views[0].source, Source::Window("Notes 2".into()));
}
