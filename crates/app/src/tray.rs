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

/// Each entry's id is its request.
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

struct Icon {
    icon: TrayIcon,
    entries: Vec<(Request, String)>,
}

/// Makes, changes or removes the icon.
fn draw(icon: &mut Option<Icon>, look: Option<&Look>) {
    let outcome = match (icon.as_mut(), look) {
        (_, None) => return *icon = None,
        (Some(icon), Some(look)) => icon.change(look),
        (None, Some(look)) => Icon::new(look).map(|new| *icon = Some(new)),
    };
    outcome.unwrap_or_else(|error| log::warn!("the icon in the tray: {error}"));
}

impl Icon {
    fn new(look: &Look) -> Result<Self, Box<dyn Error>> {
        let builder = TrayIcon::builder().with_id(crate::APP_ID).with_title("panecam");
        let builder = builder.with_icon(picture(look.lamp)?).with_tooltip(&look.tooltip);
        let icon = builder.with_menu(menu(look)?).with_menu_on_left_click(false).build()?;
        Ok(Self { icon, entries: look.menu.clone() })
    }

    fn change(&mut self, look: &Look) -> Result<(), Box<dyn Error>> {
        // A click on a menu that is replaced while it is open is lost.
        if self.entries != look.menu {
            self.icon.set_menu(Some(menu(look)?));
            self.entries.clone_from(&look.menu);
        }
        self.icon.set_icon(Some(picture(look.lamp)?))?;
        Ok(self.icon.set_tooltip(Some(&look.tooltip))?)
    }
}

fn menu(look: &Look) -> Result<Box<Menu>, Box<dyn Error>> {
    let menu = Box::new(Menu::new());
    for (request, label) in &look.menu {
        menu.append(&MenuItem::with_id(id_of(*request), label, true, None))?;
    }
    Ok(menu)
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
