//! What a cover says.

use std::process::Command;

use image::{ImageFormat, RgbImage};
use panecam_testkit::Shot;

use crate::pictures::encode;
use crate::support::*;

const COVER: &str = "run --pattern --covered --frames 1 --size 640x360 --format bgra --to -";

/// The run fails afterwards, since it has had no frame of its source.
fn first_frame(command: &mut Command) -> Shot {
    let output = command.output().unwrap();
    assert_eq!(output.stdout.len(), 640 * 360 * 4, "{}", String::from_utf8_lossy(&output.stderr));
    Shot { size: (640, 360), bytes: output.stdout }
}

fn saying(folder: &Folder, words: &str) -> Shot {
    first_frame(folder.command(COVER).args(["--placeholder-text", words]))
}

/// The left, top, right and bottom of what is light.
fn lettered_area(frame: &Shot) -> [usize; 4] {
    let light = frame.bytes.chunks(4).enumerate().filter(|(_, pixel)| pixel[1] > 120);
    light.fold([640, 360, 0, 0], |[left, top, right, bottom], (index, _)| {
        let (x, y) = (index % 640, index / 640);
        [left.min(x), top.min(y), right.max(x), bottom.max(y)]
    })
}

#[test]
fn words_are_centred_and_long_ones_wrap_and_stay_whole() {
    let folder = Folder::new();
    let area = |text: &str| {
        let frame = saying(&folder, text);
        assert_eq!(frame.pixel(0, 0), [0x20, 0x24, 0x2C]);
        let [left, top, right, bottom] = lettered_area(&frame);
        assert!((left + right).abs_diff(640) < 12 && (top + bottom).abs_diff(360) < 24, "{text}");
        assert!(left > 20 && top > 20 && left < right, "{text}");
        (right - left, bottom - top)
    };
    let (short, greek, long) = (area("Back"), area("Επιστρέφω"), area(&"Ж".repeat(200)));
    assert!(greek.0 > short.0 && long.1 > 4 * short.1, "{short:?} {greek:?} {long:?}");
}

#[test]
fn words_go_at_the_foot_of_an_image() {
    let folder = Folder::new();
    folder.write("p.png", encode(RgbImage::from_pixel(640, 360, RED.into()), ImageFormat::Png));
    let options = ["--placeholder", "p.png", "--placeholder-text", "Back soon"];
    let frame = first_frame(folder.command(COVER).args(options));
    assert!((0..270).all(|y| (0..640).all(|x| frame.pixel(x, y) == RED)));
    let [_, top, _, bottom] = lettered_area(&frame);
    assert!(270 < top && top + 20 < bottom);
}

#[test]
fn words_that_cannot_be_shown_are_refused() {
    let folder = Folder::new();
    let long = "x".repeat(201);
    folder.fail(2, &format!("{COVER} --placeholder-text {long}"), b"", "over 200 characters");
    folder.fail(1, &format!("{COVER} --placeholder-text a\u{EFFF0}"), b"", "no installed font");
}

#[cfg(target_os = "linux")]
#[test]
fn the_card_is_in_the_users_language() {
    let folder = Folder::new();
    let card =
        |language| first_frame(folder.command(COVER).env("LANGUAGE", language).env("LC_ALL", "C"));
    let (english, japanese) = (saying(&folder, "No signal"), saying(&folder, "信号なし"));
    assert!(english != japanese && english.is_placeholder() && japanese.is_placeholder());
    assert!(card("ja_JP") == japanese && card("en_GB:ja") == english && card("fi") == english);
}
