//! The texture transport, on real Direct3D 11 textures and two devices in one process.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use panecam_link::sharing::{Dxgi, Sharing};
use panecam_link::{Engine, Transport};
use panecam_pipeline::Mode;
use panecam_pixel::{Margins, Size};
use panecam_testkit::{is_wine, report_skip};
use windows::Win32::Graphics::Dxgi::DXGI_ERROR_DEVICE_REMOVED;

use crate::support::double::{ABANDONED, Side, TIMEOUT, take_turn, world};
use crate::support::*;

/// A producer whose picture is a texture, and a camera that shows it.
fn start(camera: &Installed, engine: Engine) -> (Studio, Graph) {
    let scene = Scene::noise(0);
    let studio = Studio::with(camera, &scene, Studio::terms(engine), Some(Studio::open_gpu()));
    let graph = Graph::running(camera.linked_filter(), Kind::RGB24, Scene::SIZE);
    graph.sink.until("the first picture", |sample| scene.is_in(sample));
    wait_until("the camera has opened its device, or will not", || {
        let client = &studio.clients()[0];
        let may_open = engine == Engine::Gpu || engine == Engine::Auto && client.fallback.is_none();
        let is_settled = client.transport == Transport::Texture || client.fallback.is_some();
        client.engine.starts_with("gpu:") && is_settled || !may_open
    });
    (studio, graph)
}

/// Each arrives exactly, and no sample in between is anything but it or the one before.
#[track_caller]
fn show_three(studio: &Studio, graph: &Graph, mut last: Scene) {
    for scene in [11, 12, 13].map(Scene::noise) {
        graph.sink.forget();
        studio.show(&scene);
        wait_until("the next picture arrives", || {
            let sample = graph.sink.next();
            assert!(scene.is_in(&sample) || last.is_in(&sample), "a sample is neither picture");
            scene.is_in(&sample)
        });
        last = scene;
    }
}

/// The first pair is given up while the camera opens its device.
fn pairs_made() -> usize {
    world().surfaces.len() / 2 - 1
}

fn live_names() -> usize {
    world().surfaces.iter().filter(|surface| surface.name.is_some()).count()
}

#[test]
fn three_different_frames_arrive_in_a_row() {
    let (_turn, camera) = (take_turn(), Installed::new());
    let (studio, graph) = start(&camera, Engine::Gpu);
    let converted = studio.expect(Transport::Texture, "gpu:").converted;
    graph.sink.state().hook = Some(Arc::new(|_| {
        assert!(world().surfaces.iter().all(|surface| surface.holder != Some(Side::Client)));
    }));
    show_three(&studio, &graph, Scene::noise(0));
    let sent = studio.expect(Transport::Texture, "gpu:").sent;
    wait_until("some samples are repeated", || studio.clients()[0].sent > sent + 3);
    let client = studio.expect(Transport::Texture, "gpu:");
    assert_eq!((client.fallback, client.converted - converted, pairs_made()), (None, 3, 1));
    assert_eq!(world().longest_producer_wait, 0);
    assert!(world().longest_client_wait <= 100);
    drop(graph);
    wait_until("the textures' names are gone", || live_names() == 0);
}

#[test]
fn the_first_picture_comes_through_memory_while_the_device_opens() {
    let (_turn, camera) = (take_turn(), Installed::new());
    let scene = Scene::noise(0);
    let studio =
        Studio::with(&camera, &scene, Studio::terms(Engine::Gpu), Some(Studio::open_gpu()));
    let graph = Graph::connected(camera.linked_filter(), Kind::RGB24, Scene::SIZE);
    graph.sink.is_holding.store(true, SeqCst);
    graph.run();
    assert!(scene.is_in(&graph.sink.next()));
    let client = studio.expect(Transport::Memory, "cpu:");
    assert_eq!((client.sent, client.fallback), (1, None));
    graph.sink.is_holding.store(false, SeqCst);
    assert_eq!(studio.expect(Transport::Texture, "gpu:").copied, 0);
    show_three(&studio, &graph, scene);
}

#[test]
fn two_clients_have_textures_of_their_own_and_a_picture_in_memory_is_uploaded() {
    let (_turn, camera) = (take_turn(), Installed::new());
    let (studio, first) = start(&camera, Engine::Gpu);
    let second = Graph::running(camera.linked_filter(), Kind::NV12, Size::new(160, 120));
    for scene in [1, 2].map(Scene::noise) {
        studio.show(&scene);
        for graph in [&first, &second] {
            graph.sink.until("the picture", |sample| scene.is_in(sample));
        }
        // As when the window closes and the placeholder shows.
        studio.stage().gpu = None;
    }
    studio.expect(Transport::Texture, "gpu:");
    second.sink.until("the uploaded picture", |sample| Scene::noise(2).is_in(sample));
    assert_eq!((studio.clients()[0].transport, live_names()), (Transport::Texture, 4));
}

#[test]
fn textures_are_the_client_s_size_and_hold_only_what_viewers_see() {
    let (_turn, camera) = (take_turn(), Installed::new());
    let (studio, graph) = start(&camera, Engine::Gpu);
    let scene = Scene::sized(Size::new(640, 360), 1);
    studio.show(&scene);
    graph.sink.until("the larger picture", |sample| scene.is_in(sample));
    // One for each slot.
    for seed in [2, 3] {
        let mut scene = Scene::sized(Size::new(640, 360), seed);
        scene.picture.crop = Margins { left: 100, top: 80, right: 220, bottom: 100 };
        scene.masks = vec!["0,0,640,120".parse().unwrap()];
        studio.show(&scene);
        scene.bitmap.bytes_mut()[..640 * 120 * 4].fill(0);
        graph.sink.until("the exact crop", |sample| scene.is_in(sample));
    }
    assert_eq!((live_names(), pairs_made()), (2, 1));
    for frame in world().surfaces[2..].iter().map(|surface| surface.pixels.frame()) {
        assert_eq!(frame.size(), Scene::SIZE);
        let mut masked = (0..40).flat_map(|y| frame.row(y).as_chunks::<4>().0);
        assert!(masked.all(|pixel| pixel[..3] == [0; 3]));
    }
}

#[test]
fn a_cover_keeps_the_textures_and_replaces_their_picture() {
    let (_turn, camera) = (take_turn(), Installed::new());
    let (studio, graph) = start(&camera, Engine::Gpu);
    studio.feed.set_mode(Mode::Covered);
    graph.sink.until("the card", Sample::is_no_signal);
    studio.feed.set_mode(Mode::Live);
    graph.sink.until("the picture", |sample| Scene::noise(0).is_in(sample));
    assert_eq!((studio.expect(Transport::Texture, "gpu:").refused, pairs_made()), (0, 1));
}

#[test]
fn a_placeholder_that_cannot_be_read_does_not_leave_the_picture_up() {
    let (_turn, camera) = (take_turn(), Installed::new());
    let (studio, graph) = start(&camera, Engine::Gpu);
    world().fail(Side::Client, TIMEOUT);
    studio.feed.set_mode(Mode::Covered);
    graph.sink.forget();
    // This one may have been inside `Receive` already.
    graph.sink.next();
    assert!((0..15).all(|_| graph.sink.next().is_no_signal()));
}

#[test]
fn a_mutex_that_is_stuck_abandoned_or_lost_on_either_side_is_replaced() {
    let (_turn, camera) = (take_turn(), Installed::new());
    let (studio, graph) = start(&camera, Engine::Gpu);
    let mut last = Scene::noise(0);
    for side in [Side::Producer, Side::Client] {
        for status in [TIMEOUT, ABANDONED, DXGI_ERROR_DEVICE_REMOVED] {
            let before = world().surfaces.len();
            world().fail(side, status);
            show_three(&studio, &graph, std::mem::replace(&mut last, Scene::noise(13)));
            assert_eq!((live_names(), world().surfaces.len()), (2, before + 2));
            assert_eq!(studio.expect(Transport::Texture, "gpu:").fallback, None);
        }
    }
}

#[test]
fn a_new_device_gets_new_textures() {
    let (_turn, camera) = (take_turn(), Installed::new());
    let (studio, graph) = start(&camera, Engine::Gpu);
    studio.stage().gpu = Some(Studio::open_gpu());
    show_three(&studio, &graph, Scene::noise(0));
    studio.expect(Transport::Texture, "gpu:");
    assert_eq!((live_names(), pairs_made()), (2, 2));
}

#[test]
fn a_client_that_takes_memory_gets_nothing_of_the_old_device_s_picture() {
    let (_turn, camera) = (take_turn(), Installed::new());
    let (studio, graph) = start(&camera, Engine::Cpu);
    studio.stage().gpu = Some(Studio::open_gpu());
    show_three(&studio, &graph, Scene::noise(0));
    studio.expect(Transport::Memory, "cpu:");
}

#[test]
fn a_picture_that_moves_to_a_gpu_and_stays_still_arrives_once_the_device_is_open() {
    let (_turn, camera, scene) = (take_turn(), Installed::new(), Scene::noise(1));
    let studio = Studio::with(&camera, &Scene::noise(0), Studio::terms(Engine::Auto), None);
    let graph = Graph::running(camera.linked_filter(), Kind::RGB24, Scene::SIZE);
    graph.sink.until("the picture in memory", |sample| Scene::noise(0).is_in(sample));
    let gpu = Studio::open_gpu();
    let is_software = gpu.is_software();
    studio.stage().gpu = Some(gpu);
    studio.show(&scene);
    if is_software {
        wait_until("it says why it stays in memory", || studio.clients()[0].fallback.is_some());
        return report_skip("there is only a software renderer");
    }
    studio.expect(Transport::Texture, "gpu:");
    graph.sink.until("the picture on the GPU", |sample| scene.is_in(sample));
}

#[test]
fn textures_that_cannot_be_opened_or_never_work_give_way_to_memory_and_say_why() {
    for (curse, cause) in [
        (None, "opening a shared texture failed"),
        (Some((Side::Producer, ABANDONED)), "abandoned"),
        (Some((Side::Client, ABANDONED)), "could not read the textures"),
    ] {
        let (_turn, camera) = (take_turn(), Installed::new());
        world().refuses_to_open = curse.is_none();
        world().curse = curse;
        let (studio, graph) = start(&camera, Engine::Gpu);
        show_three(&studio, &graph, Scene::noise(0));
        let fallback = studio.expect(Transport::Memory, "gpu:").fallback.unwrap();
        assert!(fallback.contains(cause) && live_names() == 0, "{fallback}");
    }
}

#[test]
fn the_producer_s_engine_decides_for_its_clients() {
    let (_turn, is_software) = (take_turn(), Studio::open_gpu().is_software());
    let simd = (Transport::Memory, "cpu:");
    let best = if is_software { simd } else { (Transport::Texture, "gpu:") };
    for (engine, refuses, (transport, name), has_cause) in [
        (Engine::Cpu, false, simd, false),
        (Engine::Auto, false, best, is_software),
        (Engine::Auto, true, simd, true),
    ] {
        let camera = Installed::new();
        world().refuses_to_open = refuses;
        let (studio, graph) = start(&camera, engine);
        show_three(&studio, &graph, Scene::noise(0));
        assert_eq!(studio.expect(transport, name).fallback.is_some(), has_cause);
    }
}

#[test]
fn the_real_calls_carry_three_frames() {
    let (_turn, camera) = (take_turn(), Installed::new());
    world().is_real = true;
    let (studio, graph) = start(&camera, Engine::Gpu);
    show_three(&studio, &graph, Scene::noise(0));
    if is_wine() {
        let fallback = studio.expect(Transport::Memory, "gpu:").fallback.unwrap();
        return report_skip(&format!("Wine has no shared textures: {fallback}"));
    }
    assert_eq!(studio.expect(Transport::Texture, "gpu:").fallback, None);
}

#[test]
fn the_real_mutex_reports_a_time_out_as_the_double_does() {
    if is_wine() {
        return report_skip("Wine has no keyed mutexes");
    }
    let (first, second) = (Studio::open_gpu(), Studio::open_gpu());
    let texture = first.create_shareable_texture(Scene::SIZE).unwrap();
    let name = format!(r"Global\panecam-test-{}", std::process::id()).into();
    let attributes = windows::Win32::Security::SECURITY_ATTRIBUTES {
        nLength: size_of::<windows::Win32::Security::SECURITY_ATTRIBUTES>() as u32,
        ..Default::default()
    };
    let _handle = Dxgi.create_handle(texture.raw(), &name, &attributes).unwrap();
    let opened = Dxgi.open(second.device(), &name).unwrap();
    assert_eq!(Dxgi.acquire(texture.raw(), 0).0, 0);
    assert_eq!(Dxgi.acquire(&opened, 0), TIMEOUT);
    Dxgi.release(texture.raw()).unwrap();
    assert_eq!(Dxgi.acquire(&opened, 1000).0, 0);
    Dxgi.release(&opened).unwrap();
}
