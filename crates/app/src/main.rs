//! The panecam app.
#![cfg_attr(windows, windows_subsystem = "windows")]

mod app;
mod camera;
mod catalog;
mod checkup;
mod crop;
#[cfg(target_os = "linux")]
mod desktop_theme;
mod edits;
mod errand;
#[cfg(windows)]
mod exclusive_screen;
mod file_dialog;
mod hotkey;
#[cfg(target_os = "linux")]
mod introduction;
mod logbook;
mod login;
mod masks;
mod places;
mod preferences;
mod previews;
mod requests;
mod shelf;
mod slot;
mod store;
mod tray;
mod trouble;
mod ui;
mod veil;
#[cfg(all(windows, debug_assertions))]
mod widget_list;
mod words;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use eframe::Renderer;
use eframe::egui::ViewportBuilder;
use panecam_program::APP_ID;

use app::App;
use store::Store;

const ICON: &[u8] = include_bytes!("../assets/panecam.png");

/// Shows any window as a webcam.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// Keep the settings in this file
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// Open in the tray, or else minimised
    #[arg(long)]
    hidden: bool,
}

fn main() -> ExitCode {
    let Arguments { profile, hidden } = Arguments::parse();
    let store = Store::open(profile.unwrap_or_else(places::profile));
    if panecam::raise(&store.profile.settings.name) {
        return leave_to_the_first(&store);
    }
    logbook::start();
    let headline = words::Words::new(store.preferences.language).get("no-window");
    let outcome = run(store, hidden);
    log::logger().flush();
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    let message = format!("{headline}\n{error}");
    log::error!("{message}");
    log::logger().flush();
    fail(&message)
}

/// An app that runs this camera has come to the front in place of this one.
fn leave_to_the_first(store: &Store) -> ExitCode {
    let words = words::Words::new(store.preferences.language);
    if let Some(mistake) = &store.mistake {
        return fail(&format!("{}\n{mistake}", words.get("second-app-profile")));
    }
    eprintln!("{}", words.with("second-app", &[("name", &store.profile.settings.name)]));
    ExitCode::SUCCESS
}

fn fail(message: &str) -> ExitCode {
    eprintln!("{message}");
    #[cfg(windows)]
    rfd::MessageDialog::new().set_title("panecam").set_description(message).show();
    ExitCode::FAILURE
}

fn run(store: Store, is_hidden: bool) -> eframe::Result {
    let mut store = Some(store);
    let outcome = run_with(Renderer::Glow, &mut store, is_hidden);
    // Virtual machines and remote desktops often have only OpenGL 1.1, but every Windows has
    // Direct3D 12 in software.
    #[cfg(windows)]
    if let (Err(error), Some(_)) = (&outcome, &store) {
        log::info!("drawing with Direct3D 12, since OpenGL failed: {error}");
        return run_with(Renderer::Wgpu, &mut store, is_hidden);
    }
    outcome
}

/// It takes the store once the window is open.
fn run_with(renderer: Renderer, store: &mut Option<Store>, is_hidden: bool) -> eframe::Result {
    let viewport = ViewportBuilder::default()
        .with_app_id(APP_ID)
        .with_icon(eframe::icon_data::from_png_bytes(ICON).unwrap_or_default())
        .with_inner_size([1080.0, 700.0])
        .with_min_inner_size(ui::MIN_SIZE);
    let options = eframe::NativeOptions {
        viewport,
        renderer,
        dithering: false,
        #[cfg(windows)]
        wgpu_options: direct3d_options(),
        ..Default::default()
    };
    eframe::run_native(
        "panecam",
        options,
        Box::new(|it| {
            #[cfg(target_os = "linux")]
            panecam::introduce(APP_ID, introduction::name_of_window(it));
            let mut app = App::new(&it.egui_ctx, store.take().expect("only one window opens"))?;
            if is_hidden {
                app.stow(&it.egui_ctx);
            }
            Ok(Box::new(app))
        }),
    )
}

#[cfg(windows)]
fn direct3d_options() -> eframe::egui_wgpu::WgpuConfiguration {
    let mut setup = eframe::egui_wgpu::WgpuSetupCreateNew::without_display_handle();
    // Otherwise wgpu compiles shaders to check indirect draws, of which egui has none.
    setup.instance_descriptor.flags = wgpu::InstanceFlags::empty();
    setup.power_preference = wgpu::PowerPreference::LowPower;
    eframe::egui_wgpu::WgpuConfiguration { wgpu_setup: setup.into(), ..Default::default() }
}
