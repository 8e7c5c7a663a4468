//! Every way of installing does the main job. `cargo xtask test --all` installs, and then runs these.
#![cfg(target_os = "linux")]

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use panecam_testkit::{
    Desktop, Process, Reader, Rgb, Shot, Window, WindowSpec, report_skip, wait_until,
};

const COLORS: [Rgb; 4] = [[200, 30, 30], [30, 200, 30], [60, 60, 160], [230, 230, 230]];
const SIZE: (usize, usize) = (640, 360);
const SIZE_IN_DOCS: (usize, usize) = (1280, 720);
const SHOW_WINDOW: &str = "run --window slides --size 640x360 --fit stretch --to pipewire";
const PROFILE: &str = "window = 'Slides'\nsize = '640x360'\nfit = 'stretch'\nto = 'pipewire'\n\
    [app]\nsuggest_setup = false\n";
const VALGRIND: &str = "valgrind --quiet --error-exitcode=9 --leak-check=full \
    --show-leak-kinds=definite,indirect --errors-for-leak-kinds=definite,indirect";

fn installed(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("PANECAM_INSTALLED").expect("xtask has installed")).join(path)
}

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

#[track_caller]
fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{command:?}: {printed}");
    printed
}

fn watch(desktop: &Desktop, command: &mut Command) -> (Reader, Process) {
    let camera = Process::spawn(command);
    (Reader::camera(desktop, "panecam", "BGRA", SIZE), camera)
}

fn shows_a_window(program: &str) {
    let desktop = Desktop::start();
    let _window = Window::open(&desktop, WindowSpec::new("Slides", COLORS));
    let (reader, _camera) =
        watch(&desktop, desktop.command(installed(program)).args(SHOW_WINDOW.split(' ')));
    reader.until("the window", |shot| shot.shows(COLORS));
}

/// What the examples draw: red rises to the right, green downwards, and blue changes with time.
fn shows_the_gradient(program: &str, prepare: impl FnOnce(&mut Command) -> &mut Command) {
    let desktop = Desktop::start();
    let (reader, _camera) =
        watch(&desktop, prepare(&mut desktop.command(installed(program))).arg("pipewire"));
    let blue = |shot: &Shot| shot.pixel(0, 0)[2];
    let is_gradient = |shot: &Shot| {
        let color = |x, y| [(x * 256 / SIZE.0) as u8, (y * 256 / SIZE.1) as u8, blue(shot)];
        [(5, 5), (600, 40), (100, 300), (635, 355)]
            .into_iter()
            .all(|(x, y)| shot.has(x, y, color(x, y)))
    };
    let first = reader.until("the gradient", is_gradient);
    reader.until("a later gradient", |shot| is_gradient(shot) && blue(shot) != blue(&first));
}

/// Starts a program that xtask has made of a code block in the docs.
fn watch_docs(desktop: &Desktop, command: &mut Command) -> (Reader, Process) {
    let camera = Process::spawn(command.env("LD_LIBRARY_PATH", installed("deb/usr/lib")));
    (Reader::camera(desktop, "panecam", "BGRA", SIZE_IN_DOCS), camera)
}

fn shows_the_gradient_in_the_docs(program: &str) {
    let (width, height) = SIZE_IN_DOCS;
    let color = |x, y| [(x * 256 / width) as u8, (y * 256 / height) as u8, 90];
    let desktop = Desktop::start();
    let (reader, _camera) = watch_docs(&desktop, &mut desktop.command(installed(program)));
    reader.until("the gradient", |shot| {
        (0..height).all(|y| (0..width).all(|x| shot.pixel(x, y) == color(x, y)))
    });
}

/// What the RPM says for an option of `rpm --query`, a line each.
fn rpm_lists(option: &str) -> BTreeSet<String> {
    let mut rpm = Command::new("rpm");
    rpm.arg("--dbpath").arg(installed("rpm/database")).args(["--query", option, "panecam"]);
    succeeds(&mut rpm).lines().map(String::from).collect()
}

/// Every file and link, by its path in the folder.
fn files_in(folder: &str) -> BTreeSet<String> {
    let mut find = Command::new("find");
    find.arg(installed(folder)).args(["-not", "-type", "d", "-printf", r"%P\n"]);
    succeeds(&mut find).lines().map(String::from).collect()
}

#[test]
fn the_c_program_in_the_docs_shows_its_pixels() {
    shows_the_gradient_in_the_docs("c-docs");
}

#[test]
fn the_python_program_in_the_docs_fades_to_white_and_ends() {
    let desktop = Desktop::start();
    let mut python = desktop.command(installed("wheel/bin/python"));
    let (reader, mut camera) = watch_docs(&desktop, python.arg(installed("docs.py")));
    let level = |shot: &Shot| shot.pixel(0, 0)[0];
    let is_gray = |shot: &Shot| shot.bytes.chunks(4).all(|bgra| bgra[..3] == [level(shot); 3]);
    let first = reader.until("a gray", |shot| level(shot) > 0 && is_gray(shot));
    reader.until("a lighter gray", |shot| level(shot) > level(&first) && is_gray(shot));
    assert!(camera.wait().success());
}

#[test]
fn the_deb_shows_a_window() {
    shows_a_window("deb/usr/bin/panecam");
}

#[test]
fn the_tarball_shows_a_window() {
    shows_a_window("tarball/bin/panecam");
}

#[test]
fn the_rpm_shows_a_window() {
    shows_a_window("rpm/usr/bin/panecam");
}

#[test]
fn the_app_of_the_deb_shows_a_window() {
    let desktop = Desktop::start();
    let _window = Window::open(&desktop, WindowSpec::new("Slides", COLORS));
    let profile = desktop.path("profile.toml");
    fs::write(&profile, PROFILE).unwrap();
    let mut app = desktop.command(installed("deb/usr/bin/panecam-app"));
    let (reader, _app) = watch(&desktop, app.arg("--profile").arg(profile));
    reader.until("the placeholder", Shot::is_placeholder);
    let id = desktop.run("xdotool search --sync --onlyvisible --class org.panecam.Panecam");
    let press_start = format!("xdotool windowactivate --sync {} key ctrl+Return", id.trim());
    // Start does nothing until the app has found the window.
    wait_until("the camera shows the window", || {
        desktop.run(&press_start);
        let pressed = Instant::now();
        std::iter::repeat_with(|| reader.next())
            .take_while(|_| pressed.elapsed().as_secs() < 10)
            .any(|shot| shot.shows(COLORS))
    });
}

#[test]
fn the_rpm_and_the_tarball_have_the_files_of_the_deb() {
    let mut files = files_in("deb/usr");
    assert!(files.remove("share/doc/panecam/copyright"));
    let place_in_rpm = |name: &String| {
        let moves = [
            ("lib/", "lib64/"),
            ("share/zsh/vendor-completions/", "share/zsh/site-functions/"),
            ("share/doc/panecam/LICENSE", "share/licenses/panecam/LICENSE"),
            ("share/doc/panecam/THIRD", "share/licenses/panecam/THIRD"),
        ];
        let moved = |(from, to)| Some(format!("{to}{}", name.strip_prefix(from)?));
        moves.into_iter().find_map(moved).unwrap_or(name.clone())
    };
    assert_eq!(files_in("tarball"), files);
    assert_eq!(files_in("rpm/usr"), files.iter().map(place_in_rpm).collect());
    for name in &files {
        let read = |folder, name: &str| fs::read(installed(folder).join(name)).unwrap();
        let original = read("deb/usr", name);
        assert!(read("tarball", name) == original, "the tarball has another {name}");
        assert!(read("rpm/usr", &place_in_rpm(name)) == original, "the RPM has another {name}");
    }
}

#[test]
fn the_rpm_asks_by_soname_for_every_library_that_its_programs_name() {
    let (required, recommended) = (rpm_lists("--requires"), rpm_lists("--recommends"));
    let provided = rpm_lists("--provides");
    assert!(provided.contains("libpanecam.so.0()(64bit)"), "{provided:?}");
    for soname in ["libc.so.6", "libgcc_s.so.1", "libpipewire-0.3.so.0"] {
        assert!(required.contains(&format!("{soname}()(64bit)")), "{soname}: {required:?}");
    }
    // A package's name would hold for one distribution only.
    let is_portable = |need: &String| {
        need.contains(".so.") && need.ends_with("(64bit)")
            || need.starts_with("rpmlib(")
            || need == "rtld(GNU_HASH)"
    };
    assert!(required.iter().all(is_portable), "{required:?}");

    // Rust's strings follow each other with nothing between them.
    let soname = r"lib((?!lib|\.so)[\w.-]){1,30}\.so\.\d";
    let mut grep = Command::new("grep");
    grep.args(["--text", "--only-matching", "--no-filename", "--perl-regexp", soname]);
    grep.args(["bin/panecam", "bin/panecam-app", "lib64/libpanecam.so.0"]);
    let named = succeeds(grep.current_dir(installed("rpm/usr")).env("LC_ALL", "C"));
    assert!(named.contains("libvulkan.so.1"), "{named}");
    for soname in named.lines() {
        let capability = format!("{soname}()(64bit)");
        assert!(
            [&required, &recommended, &provided].iter().any(|list| list.contains(&capability)),
            "add {soname} to xtask/src/dist/linux/needs.rs"
        );
    }
}

#[test]
fn the_deb_describes_its_app_to_software_centres() {
    let root = installed("deb");
    let mut validate = Command::new("appstreamcli");
    let outcome = validate.args(["validate-tree", "--no-net"]).arg(&root).output().unwrap();
    let report = String::from_utf8_lossy(&outcome.stdout);
    let is_fault = |line: &&str| line.starts_with("E:") || line.starts_with("W:");
    match report.lines().map(str::trim).filter(is_fault).collect::<Vec<_>>()[..] {
        // Newer versions want one, and only the builder knows it.
        [fault] if std::env::var_os("PANECAM_HOMEPAGE").is_none() => {
            assert!(fault.ends_with("url-homepage-missing"), "{report}")
        }
        _ => assert!(outcome.status.success(), "{report}"),
    }
    let description = root.join("usr/share/metainfo/org.panecam.Panecam.metainfo.xml");
    let description = fs::read_to_string(description).unwrap();
    assert!(description.contains(&format!(r#"<release version="{}""#, env!("CARGO_PKG_VERSION"))));
    assert!(description.contains(">org.panecam.Panecam.desktop</launchable>"));
}

#[test]
fn the_deb_has_its_app_manual_completions_and_notices() {
    let share = installed("deb/usr/share");
    let read = |name: &str| fs::read_to_string(share.join(name)).unwrap();
    assert!(
        read("applications/org.panecam.Panecam.desktop")
            .contains("Exec=panecam-app\nIcon=panecam\n")
    );
    assert!(installed("deb/usr/bin/panecam-app").is_file());
    let fields = read("../../var/lib/dpkg/status");
    assert!(
        fields.lines().any(|it| it.starts_with("Depends:") && it.contains("libpipewire-0.3-0"))
    );
    // Installing it unasked can break apt on Ubuntu.
    let with_module: Vec<_> = fields.lines().filter(|line| line.contains("-dkms")).collect();
    assert_eq!(with_module, ["Suggests: v4l2loopback-dkms"]);
    assert!(read("icons/hicolor/scalable/apps/panecam.svg").contains("<svg"));
    let manual = |page| succeeds(Command::new("man").arg("-M").arg(share.join("man")).arg(page));
    assert!(manual("panecam").contains("webcam") && !manual("panecam").contains("manuals"));
    assert!(manual("panecam-run").contains("--mirror"));
    assert!(read("zsh/vendor-completions/_panecam").contains("--window"));
    assert!(read("fish/vendor_completions.d/panecam.fish").contains("-l window"));
    let complete = r#"source "$0"; COMP_WORDS=(panecam run --mir) COMP_CWORD=2; _panecam panecam --mir run; echo $COMPREPLY"#;
    let script = share.join("bash-completion/completions/panecam");
    assert_eq!(succeeds(Command::new("bash").args(["-c", complete]).arg(script)), "--mirror\n");
    let notices = read("doc/panecam/THIRD-PARTY-NOTICES.txt");
    assert!(notices.contains("\nwgpu v") && notices.contains("Permission is hereby granted"));
}

#[test]
fn the_c_example_links_with_the_deb() {
    shows_the_gradient("c-example", |command| {
        command.env("LD_LIBRARY_PATH", installed("deb/usr/lib"))
    });
}

#[test]
fn the_c_example_links_with_the_rpm() {
    shows_the_gradient("c-example-rpm", |command| {
        command.env("LD_LIBRARY_PATH", installed("rpm/usr/lib64"))
    });
}

#[test]
fn the_c_program_passes_with_the_tarball_under_valgrind() {
    let reader = "timeout 60 gst-launch-1.0 -q pipewiresrc target-object=from-c num-buffers=3 \
        ! video/x-raw,format=BGRA,width=64,height=48 \
        ! videoconvert ! video/x-raw,format=BGR ! filesink location=frames.raw";
    let desktop = Desktop::start();
    let mut program = desktop.command("timeout");
    program.arg("300");
    if Command::new("valgrind").arg("--version").output().is_ok() {
        program.args(VALGRIND.split_whitespace());
    } else {
        assert!(std::env::var_os("CI").is_none(), "CI needs valgrind; install it");
        report_skip("the memory check needs valgrind");
    }
    program.arg(installed("c-test")).arg(reader);
    assert!(succeeds(program.env("LD_LIBRARY_PATH", installed("tarball/lib"))).contains("passed"));
}

#[test]
fn the_wheel_passes_its_tests() {
    let desktop = Desktop::start();
    let mut python = desktop.command(installed("wheel/bin/python"));
    assert!(succeeds(python.arg(in_project("crates/py/tests/test_camera.py"))).ends_with("OK\n"));
}

/// These need no package, so the tests of a release leave them out.
mod from_git {
    use super::*;

    #[test]
    fn the_rust_program_in_the_docs_shows_its_pixels() {
        shows_the_gradient_in_the_docs("dependent/docs");
    }

    #[test]
    fn cargo_install_shows_a_window() {
        shows_a_window("cargo/bin/panecam");
    }

    #[test]
    fn a_dependent_crate_sends_from_memory() {
        shows_the_gradient("dependent/send", |command| command);
    }

    #[test]
    fn a_dependent_crate_sends_from_wgpu() {
        shows_the_gradient("dependent/wgpu", |command| command);
    }

    #[test]
    fn a_dependent_crate_lists_runs_and_changes_a_capture() {
        let desktop = Desktop::start();
        let other_colors = [COLORS[3], COLORS[2], COLORS[1], COLORS[0]];
        let _windows = [("Slides", COLORS), ("Notes", other_colors)]
            .map(|(title, colors)| Window::open(&desktop, WindowSpec::new(title, colors)));
        let (reader, _camera) =
            watch(&desktop, desktop.command(installed("dependent/capture")).arg("pipewire"));
        for colors in [COLORS, other_colors] {
            reader.until("each window in turn", |shot| shot.shows(colors));
        }
    }

    #[test]
    fn pip_install_from_git_sends_arrays() {
        shows_the_gradient("pip/bin/python", |command| {
            command.arg(in_project("crates/py/examples/send.py"))
        });
    }
}
