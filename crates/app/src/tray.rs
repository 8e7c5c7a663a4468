//! The icon in the tray, whose lamp and menu tell what is on air.

/// Each exports a `Tray` with the same methods.
#[cfg_attr(windows, path = "tray/windows.rs")]
#[cfg_attr(not(windows), path = "tray/linux.rs")]
mod system;

pub use system::Tray;

use std::error::Error;
use std::sync::Arc;

use eframe::egui::{Color32, vec2};
use tray_icon::menu::{Menu, MenuEvent, MenuItem};
use tray_icon::{MouseButton, MouseButtonState, TrayIcon, TrayIconEvent};

use crate::requests::{Request, Requests};

/// Each entry's id is its request, so a menu that is out of date still does what it says.
#[rustfmt::skip]
const ON_MENUS: [Request; 7] = [
    Request::Show, Request::Cover, Request::Uncover, Request::Freeze, Request::Thaw, Request::Stop, Request::Quit,
];

/// It never holds a window's title, since the tray may be on a screen that viewers get.
#[derive(Clone, PartialEq)]
pub struct Look {
    pub tooltip: String,
    pub lamp: Option<Color32>,
    pub menu: Vec<(Request, String)>,
}

/// It works once in a process.
pub fn send_clicks_to(requests: Requests) {
    let for_icon = requests.clone();
    TrayIconEvent::set_event_handler(Some(move |event| {
        if let TrayIconEvent::Click {
            button: MouseButton::Left,
            button_state: MouseButtonState::Up,
            ..
        } = event
        {
            for_icon.send(Request::Show);
        }
    }));
    MenuEvent::set_event_handler(Some(Arc::new(move |event: MenuEvent| {
        let chosen = ON_MENUS.into_iter().filter(|request| id_of(*request) == event.id.0);
        chosen.for_each(|request| requests.send(request));
    })));
}

fn id_of(request: Request) -> String {
    format!("{request:?}")
}

/// Makes, changes or removes the icon.
fn draw(icon: &mut Option<TrayIcon>, look: Option<&Look>) {
    let drawn = look.map(|look| redrawn(icon.take(), look)).transpose();
    *icon = drawn.inspect_err(|error| log::warn!("no icon in the tray: {error}")).ok().flatten();
}

fn redrawn(icon: Option<TrayIcon>, look: &Look) -> Result<TrayIcon, Box<dyn Error>> {
    let menu = Box::new(Menu::new());
    for (request, label) in &look.menu {
        menu.append(&MenuItem::with_id(id_of(*request), label, true, None))?;
    }
    let picture = picture(look.lamp)?;
    let Some(icon) = icon else {
        let builder = TrayIcon::builder().with_id(crate::APP_ID).with_title("panecam");
        let builder = builder.with_icon(picture).with_tooltip(&look.tooltip);
        return Ok(builder.with_menu(menu).with_menu_on_left_click(false).build()?);
    };
    icon.set_icon(Some(picture))?;
    icon.set_tooltip(Some(&look.tooltip))?;
    icon.set_menu(Some(menu));
    Ok(icon)
}

/// The app's icon, with the lamp in a white ring at its bottom right.
fn picture(lamp: Option<Color32>) -> Result<tray_icon::Icon, Box<dyn Error>> {
    let mut icon = eframe::icon_data::from_png_bytes(crate::ICON)?;
    let (columns, side) = (icon.width as usize, icon.width as f32);
    for (index, pixel) in icon.rgba.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        let place = vec2((index % columns) as f32, (index / columns) as f32) / side;
        match (lamp, (place - vec2(0.7, 0.7)).length()) {
            (Some(color), ..0.24) => *pixel = color.to_array(),
            (Some(_), ..0.3) => *pixel = Color32::WHITE.to_array(),
            _ => {}
        }
    }
    Ok(tray_icon::Icon::from_rgba(icon.rgba, icon.width, icon.height)?)
}
