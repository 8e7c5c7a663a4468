//! The one table of settings. Flags, help, profile keys and live changes all follow from it.
//!
//! A field of [`Settings`] or a variant of [`Source`] that has no row here does not compile.

mod declare;
#[cfg(feature = "capture")]
pub(crate) mod field;
#[cfg(feature = "capture")]
mod row;

#[cfg(feature = "capture")]
pub use row::{Flag, Form, Group, Row};

use super::{Part, Settings, Source};

declare::table! {
    sources {
        Window(text) {
            key: "window",
            flag: Flag::value("window", "TEXT", Group::Source,
                "The window with this in its title or app name, in any case"),
        }
        WindowId(id) {
            key: "window_id",
            flag: Flag::value("window-id", "ID", Group::Source,
                "The window with this id from `panecam list`"),
        }
        Monitor(number) {
            key: "monitor",
            flag: Flag::value("monitor", "N", Group::Source,
                "A monitor, counted from 0 as in `panecam list`; on Wayland, the desktop asks which"),
        }
        MonitorId(id) {
            key: "monitor_id",
            flag: Flag::value("monitor-id", "ID", Group::Source,
                "The monitor with this monitor_id from `panecam list --json`, whatever its number"),
        }
        Pick {
            key: "pick",
            flag: Flag::switch("pick", Group::Source,
                "Choose the window with the mouse, or in the desktop's dialog"),
        }
        Image(path) {
            key: "image",
            flag: Flag::value("image", "FILE", Group::Source, "A PNG, JPEG, BMP, GIF or WebP file"),
        }
        Pattern {
            key: "pattern",
            flag: Flag::switch("pattern", Group::Source,
                "A moving test pattern with a frame counter"),
        }
        Stdin(size) {
            key: "stdin",
            flag: Flag::value("stdin", "WxH", Group::Source,
                "Raw BGRA frames of this size on stdin"),
        }
    }

    fields {
        // Profiles keep it under `[app]`, where version 1 has it.
        window_app {
            part: Source,
            reopens: Source::Window(_) | Source::WindowId(_),
            key: None,
            flag: None,
        }
        wait {
            part: Source,
            reopens: _,
            key: Some("wait"),
            flag: Flag::switch("wait", Group::SourceOption,
                "With a window: show \"No signal\" until it opens, and take it up again if it is reopened \
                or replaced"),
        }
        remember {
            part: Source,
            key: Some("remember"),
            flag: Flag::switch("remember", Group::SourceOption,
                "On Wayland, with --pick or --monitor: reuse the last choice without a dialog. On GNOME, \
                a window with another title is asked for again; other desktops may take a similar one"),
        }
        take_replacement {
            part: Capture,
            reopens: Source::Window(_) | Source::WindowId(_),
            key: None,
            flag: None,
        }
        view_name {
            part: Picture,
            key: Some("view_name"),
            flag: None,
        }
        // Profiles keep each as a `[[view]]` table.
        views {
            part: Views,
            key: None,
            flag: Flag::repeated("also", "TEXT", Group::SourceOption,
                "A further view, of the window that matches as for --window; may be repeated"),
        }
        follow {
            part: Picture,
            key: Some("follow"),
            flag: Flag::value("follow", "WHAT", Group::SourceOption,
                "slides: show the window's slide show; focus: that, and the view that has the focus; \
                or none [default: slides]"),
        }
        size {
            part: Outputs,
            reopens: Source::Pattern,
            key: Some("size"),
            flag: Flag::value("size", "SIZE", Group::Picture,
                "WxH, a name such as 720p or 4k, or source [default: 1080p]"),
        }
        only_size {
            part: Outputs,
            key: Some("only_size"),
            flag: Flag::switch("only-size", Group::Picture,
                "Offer PipeWire's readers no other size than --size"),
        }
        frame_rate {
            part: Rate,
            key: Some("fps"),
            flag: Flag::value("fps", "RATE", Group::Picture,
                "Frames a second, from 1 to 240, such as 60, 29.97 or 30000/1001 [default: 30]"),
        }
        format {
            part: Outputs,
            key: Some("format"),
            flag: Flag::value("format", "FORMAT", Group::Picture,
                "nv12, i420, yuy2, bgra, bgr24 or dib24 [default: nv12 for files; a camera's reader chooses]"),
        }
        crop {
            part: Picture,
            key: Some("crop"),
            flag: Flag::value("crop", "L,T,R,B", Group::Picture,
                "Source pixels to cut from the left, top, right and bottom"),
        }
        fullscreen_crop {
            part: Picture,
            key: Some("fullscreen_crop"),
            flag: Flag::value("fullscreen-crop", "L,T,R,B", Group::Picture,
                "In place of --crop while the window is full screen"),
        }
        masks {
            part: Picture,
            key: Some("masks"),
            flag: Flag::repeated_signed("mask", "X,Y,W,H", Group::Picture,
                "Hide this area of the source; a negative X or Y counts from the right or bottom; may be repeated"),
        }
        fit {
            part: Picture,
            key: Some("fit"),
            flag: Flag::value("fit", "FIT", Group::Picture,
                "contain, cover or stretch [default: contain]"),
        }
        background {
            part: Capture,
            reopens: Source::Image(_),
            key: Some("background"),
            flag: Flag::value("background", "COLOUR", Group::Picture,
                "The colour of the bars and masks, such as 00ff00 or white [default: black]"),
        }
        mirror {
            part: Picture,
            key: Some("mirror"),
            flag: Flag::on_and_off(["mirror", "no-mirror"], Group::Picture,
                ["Swap left and right", "Do not swap them, whatever the profile says"]),
        }
        cursor {
            part: Capture,
            key: Some("cursor"),
            flag: Flag::on_and_off(["cursor", "no-cursor"], Group::Picture,
                ["Show the mouse pointer", "Hide it, whatever the profile says"]),
        }
        popups {
            part: Picture,
            key: Some("popups"),
            flag: Flag::on_and_off(["popups", "no-popups"], Group::Picture,
                ["Show the window's own menus, lists, tooltips and dialogs", "Hide them, whatever the profile says"]),
        }
        highlight {
            part: Capture,
            key: Some("highlight"),
            flag: Flag::on_and_off(["highlight", "no-highlight"], Group::Picture,
                ["Show the pointer with a halo, and a ring at each click", "Do not, whatever the profile says"]),
        }
        zoom {
            part: Picture,
            key: Some("zoom"),
            flag: Flag::value("zoom", "ZOOM", Group::Picture,
                "Magnify where you type or point: auto, off, or always by a factor from 1 to 8 [default: off]"),
        }
        zoom_cuts {
            part: Picture,
            key: Some("zoom_cuts"),
            flag: Flag::switch("zoom-cuts", Group::Picture, "Have the zoom jump, rather than move"),
        }
        face {
            part: Picture,
            key: Some("face"),
            flag: Flag::value("face", "WEBCAM", Group::Face,
                "Show a webcam too: auto, or part of a name or a path from `panecam list --cameras`"),
        }
        face_layout {
            part: Picture,
            key: Some("face_layout"),
            flag: Flag::value("face-layout", "LAYOUT", Group::Face,
                "corner, side, only or off [default: corner]"),
        }
        face_shape {
            part: Picture,
            key: Some("face_shape"),
            flag: Flag::value("face-shape", "SHAPE", Group::Face,
                "The inset's outline: rounded or round [default: rounded]"),
        }
        face_place {
            part: Picture,
            key: Some("face_place"),
            flag: Flag::value("face-place", "PLACE", Group::Face,
                "The inset's corner, such as top-left, or X,Y,WIDTH in percent [default: 100,100,25]"),
        }
        face_crop {
            part: Picture,
            key: Some("face_crop"),
            flag: Flag::value("face-crop", "L,T,R,B", Group::Face,
                "Percent of the webcam's picture to cut from the left, top, right and bottom"),
        }
        placeholder {
            part: Placeholder,
            key: Some("placeholder"),
            flag: Flag::value("placeholder", "FILE", Group::Picture,
                "An image to show in place of \"No signal\", and while covered"),
        }
        placeholder_text {
            part: Placeholder,
            key: Some("placeholder_text"),
            flag: Flag::value("placeholder-text", "TEXT", Group::Picture,
                "Words to show in place of \"No signal\", or at the foot of that image"),
        }
        covered {
            part: Picture,
            key: Some("covered"),
            flag: Flag::switch("covered", Group::Picture,
                "Start with the placeholder, until `panecam ctl resume` or `toggle`"),
        }
        filter {
            part: Picture,
            key: Some("filter"),
            flag: Flag::value("filter", "FILTER", Group::Picture,
                "bicubic, bilinear or nearest [default: bicubic]"),
        }
        matrix {
            part: Outputs,
            key: Some("matrix"),
            flag: Flag::value("matrix", "MATRIX", Group::Picture, "bt601 or bt709 [default: bt601]"),
        }
        range {
            part: Outputs,
            key: Some("range"),
            flag: Flag::value("range", "RANGE", Group::Picture, "limited or full [default: limited]"),
        }
        engine {
            part: Outputs,
            key: Some("engine"),
            flag: Flag::value("engine", "ENGINE", Group::Picture, "auto, gpu or cpu [default: auto]"),
        }
        cover_on_lock {
            part: Picture,
            key: Some("cover_on_lock"),
            flag: None,
        }
        outputs {
            part: Outputs,
            key: Some("to"),
            flag: Flag::repeated("to", "OUTPUT", Group::Output,
                "camera, pipewire, v4l2[:DEVICE], dshow, mf, FILE.raw, FILE.y4m, FILE.png, or - for \
                stdout; may be repeated [default: camera]"),
        }
        name {
            part: Outputs,
            key: Some("name"),
            flag: Flag::value("name", "TEXT", Group::Output,
                "The name that apps list the camera under [default: panecam]"),
        }
        frames {
            part: Outputs,
            key: None,
            flag: Flag::value("frames", "N", Group::Output, "Stop after this many frames"),
        }
    }
}
