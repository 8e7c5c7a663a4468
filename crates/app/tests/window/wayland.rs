//! Sharing through a desktop's portal. The app's own window is still on X11.

use panecam_testkit::{MockPortal, PortalSpec, Process, Shot, Window, WindowSpec, wait_until};

use crate::user::*;

const WINDOW: u32 = 2;
/// Of the edge of a banner that asks something.
const ACCENT: [u8; 3] = [0x4F, 0x5B, 0xE8];
/// Of the edge of a field that has the keyboard, in the dark theme.
const FOCUS: [u8; 3] = [0xA9, 0xB0, 0xFF];

/// The mock's bus has no screen reader, so the app is known by its title.
fn launch(user: &mut User) {
    let mut command = user.app_command();
    user.app = Some(Process::spawn(MockPortal::direct(&user.stage.desktop, &mut command)));
    user.stage.find_app();
    user.wait_for_state("Stopped");
}

/// What a portal needs to share a window, and what keeps that going.
fn share_of_slides(user: &User) -> (PortalSpec, (Process, Window)) {
    let slides = Window::open(&user.stage.desktop, WindowSpec::new("Slides", FIRST));
    let stream = "run --window Slides --size 320x180 --format bgra --name share --to pipewire";
    let stream = Process::spawn(&mut user.panecam(stream));
    user.stage.desktop.wait_for_camera("share");
    let info = user.stage.desktop.run("pw-cli info share");
    let node = info.split_whitespace().find_map(|word| word.parse().ok()).unwrap();
    (PortalSpec { node, shared_type: WINDOW, ..PortalSpec::default() }, (stream, slides))
}

/// Of a wide widget at the top of the page.
#[track_caller]
fn wait_for_edge(user: &User, color: [u8; 3]) {
    wait_until("the widget is there", || {
        let screen = user.stage.screen();
        (0..screen.size.1 / 3).any(|y| (400..600).all(|x| screen.has(x, y, color)))
    });
}

#[track_caller]
fn wait_for_large_preview(user: &User) {
    wait_until("the app shows the share", || {
        let screen = user.stage.screen();
        let is_in_row = |y| screen.has(screen.size.0 * 55 / 100, y, FIRST[1]);
        (screen.size.1 / 3..screen.size.1 / 2).any(is_in_row)
    });
}

#[test]
fn nothing_is_shared_or_remembered_unasked() {
    let mut user = User::new();
    let (spec, _share) = share_of_slides(&user);
    let portal = MockPortal::start(&user.stage.desktop, spec);
    launch(&mut user);
    wait_until("the desktop is asked", || {
        user.stage.keys("x Return");
        portal.selection().is_some()
    });
    wait_until("the choice is saved", || user.saved_profile().contains("pick = true"));
    user.stage.keys("ctrl+Return");
    user.stage.read_camera(CAMERA_SIZE).until("the share", |shot| shot.shows(FIRST));
    wait_until("the app goes on showing a window", || {
        let screen = user.stage.screen();
        (0..screen.size.0 / 2).any(|x| screen.has(x, screen.size.1 / 3, FIRST[0]))
    });
    user.quit();
    assert!(!portal.selection().unwrap().contains_key("persist_mode"));
    assert!(!user.saved_settings().remember);
    assert_eq!(portal.app_id(), "org.panecam.Panecam");
    assert!(portal.parent_window().unwrap().starts_with("x11:"));

    drop(portal);
    let portal = MockPortal::start(&user.stage.desktop, spec);
    user.write_in_profile("remember = true", "");
    launch(&mut user);
    user.stage.desktop.wait_for_camera(CAMERA);
    user.quit();
    assert_eq!((portal.selection(), portal.shortcuts()), (None, None));
}

#[test]
fn the_very_first_choice_can_be_remembered() {
    let mut user = User::new();
    let (spec, _share) = share_of_slides(&user);
    user.write_in_profile("", "theme = 'dark'");
    let portal = MockPortal::start(&user.stage.desktop, spec);
    launch(&mut user);
    // The switch comes just before the search field.
    wait_for_edge(&user, FOCUS);
    user.stage.keys("shift+Tab sleep 0.3 key space sleep 0.3 key Tab");
    wait_for_edge(&user, FOCUS);
    wait_until("the desktop is asked", || {
        user.stage.keys("x Return");
        portal.selection().is_some()
    });
    assert!(portal.selection().unwrap().contains_key("persist_mode"));
    wait_until("it is saved", || user.saved_settings().remember);
}

#[test]
fn the_desktop_s_keys_cover_the_picture_also_after_its_portal_has_restarted() {
    let mut user = User::new();
    user.write_in_profile("pattern = true", "desktop_keys = true");
    let mut portal = MockPortal::start(&user.stage.desktop, PortalSpec::default());
    launch(&mut user);
    user.stage.keys("ctrl+Return");
    user.wait_for_state("Live");
    for state in ["Covered", "Live"] {
        wait_until("the keys are bound", || portal.shortcuts().is_some());
        let (app, shortcuts) = portal.shortcuts().unwrap();
        assert_eq!((&*app, shortcuts.len()), ("org.panecam.Panecam", 6));
        assert_eq!(shortcuts[0], ("hotkey".into(), "CTRL+SHIFT+F8".into()));
        portal.press("hotkey");
        user.wait_for_state(state);
        drop(portal);
        portal = MockPortal::start(&user.stage.desktop, PortalSpec::default());
    }
}

#[test]
fn a_dialog_that_is_cancelled_leaves_the_remembered_choice() {
    let mut user = User::new();
    let (spec, _share) = share_of_slides(&user);
    user.write_in_profile("pick = true\nremember = true", "");
    let run = format!("run --pick --remember --name {CAMERA} --frames 1 --size 32x18 --to -");
    let mut run = user.panecam(&run);
    MockPortal::direct(&user.stage.desktop, &mut run);
    let portal = MockPortal::start(&user.stage.desktop, spec);
    assert!(run.output().unwrap().status.success());
    drop(portal);

    let portal = MockPortal::start(&user.stage.desktop, PortalSpec { is_cancelled: true, ..spec });
    launch(&mut user);
    wait_until("the desktop is asked", || {
        user.stage.keys("x Return");
        portal.selection().is_some()
    });
    user.quit();
    assert_eq!(portal.restore_token(), None);
    run.output().unwrap();
    assert!(portal.restore_token().is_some());
}

#[test]
fn each_view_is_chosen_once_and_goes_out_after_a_launch_only_when_the_user_has_seen_it() {
    let mut user = User::new();
    let (spec, _share) = share_of_slides(&user);
    let portal = MockPortal::start(&user.stage.desktop, spec);
    // The first view has the top right quarter, and the second all of the same share.
    user.write_in_profile("pick = true\nremember = true\ncrop = [160, 0, 0, 90]", "");
    let is_first = |shot: &Shot| shot.shows([FIRST[1]; 4]);
    // The banner's last button comes just before the search field.
    let preview_last_share = |user: &User| {
        wait_for_edge(user, ACCENT);
        user.stage.keys("shift+Tab sleep 0.3 key space");
        wait_for_large_preview(user);
    };
    launch(&mut user);
    preview_last_share(&user);
    user.stage.keys("ctrl+n");
    wait_until("the second view is shown", || {
        user.stage.keys("x Return");
        user.status()["view"] == 2
    });
    user.quit();
    assert_eq!(user.saved_settings().views[0].name, "View 2");

    drop(portal);
    let portal = MockPortal::start(&user.stage.desktop, spec);
    launch(&mut user);
    let reader = user.stage.read_camera(CAMERA_SIZE);
    reader.until("the placeholder", Shot::is_placeholder);
    assert_eq!(portal.selection(), None);
    preview_last_share(&user);
    user.stage.keys("ctrl+Return");
    reader.until("the first view", is_first);

    user.ctl("cover");
    user.stage.keys("ctrl+2");
    preview_last_share(&user);
    assert!(portal.restore_token().is_some());
    user.ctl("view 1");
    user.ctl("resume");
    reader.until("the first view again", is_first);
    let refusal = user.panecam(&format!("ctl view 2 --name {CAMERA}")).output().unwrap();
    assert!(String::from_utf8_lossy(&refusal.stderr).contains("view 2 has no picture"));
    reader.keeps("the first view, as the second is not confirmed", is_first);

    user.stage.keys("ctrl+Return");
    user.wait_for_state("Stopped");
    user.stage.keys("ctrl+2");
    wait_until("Start confirms the second view", || {
        user.stage.keys("ctrl+Return");
        (0..5).any(|_| reader.next().shows(FIRST))
    });
    user.ctl("view 1");
    reader.until("the first view by command", is_first);
}
