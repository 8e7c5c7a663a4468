//! The small view, which stays on top of other windows: what is on air, and the main controls.

use eframe::egui::{
    Button, CentralPanel, Context, Frame, Panel, Role, ScrollArea, Ui, Vec2, ViewportCommand,
    WidgetInfo, WindowLevel,
};

use super::MIN_SIZE;
use super::theme::Palette;
use crate::app::App;

const SIZE: Vec2 = Vec2::new(280.0, 372.0);

impl App {
    pub(super) fn set_compact(&mut self, context: &Context, is_compact: bool) {
        if is_compact == self.interface.full_size.is_some() {
            return;
        }
        let full_size = self.interface.full_size.take();
        self.interface.full_size = is_compact.then(|| context.content_rect().size());
        self.interface.must_shrink_again = is_maximized(context);
        let (level, least) = match is_compact {
            true => (WindowLevel::AlwaysOnTop, SIZE),
            false => (WindowLevel::Normal, MIN_SIZE),
        };
        for command in [
            ViewportCommand::Maximized(false),
            ViewportCommand::WindowLevel(level),
            ViewportCommand::MinInnerSize(least),
            ViewportCommand::InnerSize(full_size.unwrap_or(SIZE)),
        ] {
            context.send_viewport_cmd(command);
        }
    }

    pub(super) fn compact_page(&mut self, ui: &mut Ui) {
        // A window takes no size until the desktop has ended its maximising.
        if !is_maximized(ui.ctx()) && std::mem::take(&mut self.interface.must_shrink_again) {
            ui.ctx().send_viewport_cmd(ViewportCommand::InnerSize(SIZE));
        }
        let frame = Frame::new().fill(Palette::of(ui).panel).inner_margin(10);
        Panel::bottom("compact-views").frame(frame).show(ui, |ui| {
            ui.horizontal(|ui| {
                if ui.button(self.words.get("full-view")).clicked() {
                    self.set_compact(ui.ctx(), false);
                }
                if self.slots.len() > 1 {
                    ScrollArea::horizontal().show(ui, |ui| self.view_numbers(ui));
                }
            });
        });
        CentralPanel::default().frame(frame).show(ui, |ui| {
            self.status(ui, ui.available_height() - super::status::CONTROLS_HEIGHT);
        });
    }

    fn view_numbers(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.x = 4.0;
        for index in 0..self.slots.len() {
            let (name, is_shown) = (self.own_name_of_view(index), index == self.stats.view);
            let button = ui.add(Button::new((index + 1).to_string()).selected(is_shown));
            button.widget_info(|| WidgetInfo::selected(Role::Button, true, is_shown, &name));
            if super::widgets::kept_in_view(button).on_hover_text(name).clicked() {
                self.switch_to(index);
            }
        }
    }
}

fn is_maximized(context: &Context) -> bool {
    context.input(|input| input.viewport().maximized == Some(true))
}
