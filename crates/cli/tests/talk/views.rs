use std::time::Duration;

use panecam_testkit::{Desktop, Rgb, Shot, Window, WindowSpec, wait_until};

use super::{BLACK, Talk, is, lacks, open_sample};
use crate::support::{FIRST, INTRUDER, SECOND};

const SECRET: Rgb = INTRUDER[0];
const GREY: Rgb = [120; 3];
/// Each has its secret in another place, so that another's framing would show it.
const WINDOWS: [(&str, [Rgb; 4]); 3] = [
    ("Talk-slides", [SECRET, FIRST[1], FIRST[2], FIRST[3]]),
    ("Talk-code", [SECOND[0], SECOND[1], SECOND[2], SECRET]),
    ("Talk-shell", [GREY, SECRET, FIRST[0], SECRET]),
];
const SEEN: [[Rgb; 4]; 3] = [
    [BLACK, FIRST[1], FIRST[2], FIRST[3]],
    [SECOND[0], SECOND[1], SECOND[2], BLACK],
    [GREY, GREY, FIRST[0], FIRST[0]],
];
const PROFILE: &str = "
window = 'Talk-slides'
masks = [[0, 0, 160, 90]]

[[view]]
name = 'Code'
window = 'Talk-code'
masks = [[-160, -90, 160, 90]]

[[view]]
window = 'Talk-shell'
crop = [0, 0, 160, 0]
";

fn open_windows(desktop: &Desktop) -> [Window; 3] {
    [0, 1, 2].map(|at| open_sample(desktop, at as i16, WINDOWS[at].0, WINDOWS[at].1))
}

/// From its first picture on, viewers may get nothing but one of the three views.
fn start<'a>(desktop: &'a Desktop, follow: &str) -> Talk<'a> {
    let talk = Talk::with_profile(desktop, PROFILE, &format!("--follow {follow}"));
    talk.sees("the first view", is(SEEN[0]));
    talk.allow_only(|shot| SEEN.into_iter().any(|colors| is(colors)(shot)));
    talk
}

#[test]
fn views_are_switched_by_number_name_or_turn_with_nothing_between() {
    let desktop = Desktop::start();
    let windows = open_windows(&desktop);
    let talk = start(&desktop, "slides");
    for (words, view) in [("2", 1), ("shell", 2), ("next", 0), ("CODE", 1), ("next", 2), ("1", 0)] {
        talk.ctl(&format!("view {words}"));
        assert_eq!(talk.status()["view"], view + 1);
        talk.sees(words, is(SEEN[view]));
    }
    let message = talk.try_ctl("view Mail").unwrap_err();
    assert!(message.contains("1 (Talk-slides), 2 (Code), 3 (Talk-shell)"), "{message}");
    windows[1].focus();
    talk.frames.keeps("the first view", is(SEEN[0]));

    let [_slides, code, _shell] = windows;
    drop(code);
    let message = talk.try_ctl("view 2").unwrap_err();
    assert!(message.contains("view 2 has no picture, so view 1 stays"), "{message}");
    talk.allow_only(lacks(SECRET));
    for is_right in [&Shot::is_placeholder as &dyn Fn(&Shot) -> bool, &is(SEEN[0])] {
        talk.ctl("toggle");
        talk.sees("the cover, and then the view that stayed", is_right);
        talk.frames.keeps("that", is_right);
    }
    talk.ctl("view next");
    talk.sees("the view after the closed one", is(SEEN[2]));
}

#[test]
fn a_masked_view_that_was_resized_out_of_sight_is_covered_until_resume() {
    let desktop = Desktop::start();
    let windows = open_windows(&desktop);
    let talk = start(&desktop, "none");
    talk.allow_only(lacks(SECRET));
    windows[1].resize(640, 360);
    for view in ["2", "1", "2"] {
        talk.ctl(&format!("view {view}"));
        if view == "1" {
            talk.sees("the other view", is(SEEN[0]));
        } else {
            talk.sees("the placeholder", Shot::is_placeholder);
            assert_eq!(talk.status()["showing"]["reason"], "masks_may_have_moved");
        }
    }
}

#[test]
fn two_hundred_changes_of_focus_show_only_the_views_and_nothing_that_they_hide() {
    let desktop = Desktop::start();
    let mut windows = Vec::from(open_windows(&desktop));
    windows.extend([3, 4].map(|number| open_sample(&desktop, number, "Mail", INTRUDER)));
    let talk = start(&desktop, "focus");
    let mut seed = 16_u64;
    let mut random = |limit: u64| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) % limit
    };
    for _ in 0..200 {
        let index = random(5) as usize;
        #[cfg(windows)]
        windows[index].focus_briefly();
        #[cfg(target_os = "linux")]
        windows[index].focus();
        match SEEN.get(index).filter(|_| random(4) == 0) {
            Some(&colors) => talk.sees("the view that has the focus", is(colors)),
            None => std::thread::sleep(Duration::from_millis(random(100))),
        }
    }
    windows[1].focus();
    talk.sees("the code", is(SEEN[1]));
    talk.frames.keeps("the code", is(SEEN[1]));
    windows[3].focus();
    talk.frames.keeps("the code, while the mail has the focus", is(SEEN[1]));
    talk.sees("the end", is(SEEN[1]));
}

#[test]
fn further_views_come_from_flags_and_a_missing_one_is_named() {
    let desktop = Desktop::start();
    let _slides = Window::open(&desktop, WindowSpec::new("Talk-slides", FIRST));
    let options = "--window Talk-slides --also Talk-code";
    let mut run = crate::support::panecam(&desktop, &format!("run {options} --to -"));
    let message = crate::support::failure(&mut run);
    assert!(message.contains("view 2: no window matches \"Talk-code\""), "{message}");

    let talk = Talk::start(&desktop, &format!("{options} --wait --mask 0,0,320,180"));
    talk.sees("the masked first view", is([BLACK; 4]));
    let _code = open_sample(&desktop, 0, "Talk-code", SECOND);
    wait_until("it switches", || talk.try_ctl("view 2").is_ok());
    talk.sees("the second view, with no mask", is(SECOND));
    // Its window is new to the first view's program, but must not go out under that view's framing.
    talk.ctl("view 1");
    assert!(talk.try_ctl("accept").unwrap_err().contains("no window on offer"));
}

#[test]
fn full_screen_has_its_own_crop_and_keeps_the_other_until_it_is_given_one() {
    let desktop = Desktop::start();
    let window = Window::open(&desktop, WindowSpec::new("Talk-video", FIRST));
    let lower_half = is([FIRST[2], FIRST[3], FIRST[2], FIRST[3]]);
    for own_crop in ["--fullscreen-crop 0,0,0,0", ""] {
        let talk =
            Talk::start(&desktop, &format!("--window Talk-video --crop 0,90,0,0 {own_crop}"));
        talk.sees("the cropped window", lower_half);
        window.set_full_screen(true);
        if own_crop.is_empty() {
            // The rows that are cut off move the middle up.
            let is_cropped = |shot: &Shot| shot.has(0, 0, FIRST[0]) && shot.has(0, 88, FIRST[2]);
            talk.sees("it with the same crop", is_cropped);
            (0..2).for_each(|_| talk.frames.keeps("that crop", is_cropped));
        } else {
            talk.sees("all of it", is(FIRST));
        }
        window.set_full_screen(false);
        talk.sees("the cropped window again", lower_half);
    }
}

#[test]
fn a_game_that_replaces_its_window_keeps_its_crop() {
    let desktop = Desktop::start();
    let open = |title, color| {
        Window::open(&desktop, WindowSpec::new(title, [SECRET, SECRET, color, color]))
    };
    let window = open("Talk-game 59 fps", GREY);
    let talk = Talk::start(&desktop, "--window Talk-game --wait --crop 0,90,0,0");
    talk.allow_only(lacks(SECRET));
    talk.sees("the game", is([GREY; 4]));
    drop(window);
    let _replacement = open("60 fps", FIRST[1]);
    talk.sees("its new window", is([FIRST[1]; 4]));
}

#[test]
fn coming_back_to_a_window_keeps_the_one_of_its_two_views_that_was_shown() {
    let desktop = Desktop::start();
    let [slides, mail, _] = open_windows(&desktop);
    let profile =
        "window = 'Talk-slides'\n[[view]]\nwindow = 'Talk-slides'\nmasks = [[0, 0, 160, 90]]";
    mail.focus();
    let talk = Talk::with_profile(&desktop, profile, "--follow focus");
    talk.ctl("view 2");
    talk.sees("the masked view", is(SEEN[0]));
    talk.allow_only(is(SEEN[0]));
    for window in [&slides, &mail, &slides, &mail, &slides] {
        window.focus();
        talk.frames.keeps("the masked view", is(SEEN[0]));
    }
}
