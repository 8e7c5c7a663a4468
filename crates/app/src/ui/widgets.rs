//! Small pieces that several parts draw.

use eframe::egui::emath::GuiRounding;
use eframe::egui::style::WidgetVisuals;
use eframe::egui::{
    Align, Align2, Button, Color32, ComboBox, Frame, Id, Key, KeyboardShortcut, Label, Layout,
    Margin, Modal, Rect, Response, RichText, Role, Sense, Stroke, StrokeKind, TextEdit,
    TextureHandle, Ui, Vec2, WidgetInfo, lerp, pos2, vec2,
};
use panecam::Size;

use super::theme::{ACCENT, Palette};

/// The largest area of this shape in the middle of `room`, on whole pixels.
pub fn fitted(ui: &Ui, shape: Vec2, room: Rect) -> Rect {
    let (scale, pixel) = ((room.size() / shape).min_elem(), ui.pixels_per_point());
    let size = (shape * scale).round_to_pixels(pixel);
    Rect::from_min_size((room.center() - size / 2.0).round_to_pixels(pixel), size)
}

pub fn picture(ui: &Ui, texture: &TextureHandle, area: Rect, radius: u8) {
    eframe::egui::Image::new(texture).corner_radius(radius).paint_at(ui, area);
}

pub fn dimensions(size: Size) -> String {
    format!("{} × {}", size.width, size.height)
}

/// For the middle of a page that has nothing else to show.
pub fn message(ui: &mut Ui, headline: String, advice: String) {
    ui.add_space((ui.available_height() / 2.0 - 60.0).max(0.0));
    ui.vertical_centered(|ui| {
        ui.add(Label::new(RichText::new(headline).size(16.0)).wrap());
        ui.add(Label::new(RichText::new(advice).weak()).wrap());
        ui.add_space(4.0);
    });
}

pub fn hint(ui: &mut Ui, text: impl Into<String>) {
    ui.add(small_print(text));
}

pub fn warning(ui: &mut Ui, text: String) {
    ui.colored_label(Palette::of(ui).warning, text);
}

pub fn row_field(ui: &mut Ui, width: f32, field: TextEdit) -> Response {
    let field = field.background_color(Palette::of(ui).canvas).align(Align2::LEFT_CENTER);
    ui.add_sized([width, 28.0], field.margin(Margin::symmetric(10, 5)))
}

/// A hint that may hold a command or a path, and so can be copied.
pub fn detail(ui: &mut Ui, text: impl Into<String>) {
    ui.add(small_print(text).selectable(true));
}

fn small_print(text: impl Into<String>) -> Label {
    Label::new(RichText::new(text).small().weak()).wrap()
}

pub fn filled(text: String, fill: Color32) -> Button<'static> {
    Button::new(RichText::new(text).color(Color32::WHITE)).fill(fill)
}

pub fn with_shortcut(response: Response, shortcut: KeyboardShortcut) -> Response {
    let keys = response.ctx.format_shortcut(&shortcut);
    response.on_hover_text(keys)
}

/// So that the keyboard never goes where the eye cannot follow.
pub fn kept_in_view(response: Response) -> Response {
    if response.gained_focus() {
        response.scroll_to_me(None);
    }
    response
}

/// `name` is for screen readers. What is seen is a [`caption`] beside it.
fn switch(ui: &mut Ui, is_on: &mut bool, name: &str) -> Response {
    let (track, response) = ui.allocate_exact_size(vec2(36.0, 20.0), Sense::click());
    *is_on ^= response.clicked();
    response.widget_info(|| WidgetInfo::selected(Role::CheckBox, true, *is_on, name));
    let (palette, painter) = (Palette::of(ui), ui.painter());
    let share = ui.ctx().animate_bool_responsive(response.id, *is_on);
    painter.rect_filled(track, 10, palette.track.lerp_to_gamma(ACCENT, share));
    let knob = pos2(lerp(track.left() + 10.0..=track.right() - 10.0, share), track.center().y);
    painter.circle_filled(knob, 7.5, Color32::WHITE);
    if response.has_focus() {
        painter.rect_stroke(track, 10, Stroke::new(2.0, palette.focus), StrokeKind::Outside);
    }
    kept_in_view(response)
}

/// It takes clicks, but leaves the keyboard to its switch.
fn caption(ui: &mut Ui, is_on: &mut bool, text: &str) {
    *is_on ^= ui.add(Label::new(text).sense(Sense::CLICK)).clicked();
}

/// For a row that is too wide to have the two at its ends.
pub fn captioned_switch(ui: &mut Ui, label: String, is_on: &mut bool) {
    switch(ui, is_on, &label);
    caption(ui, is_on, &label);
}

pub fn switch_row(ui: &mut Ui, label: String, is_on: &mut bool) -> Response {
    let row = ui.horizontal(|ui| {
        caption(ui, is_on, &label);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| switch(ui, is_on, &label))
    });
    row.inner.inner
}

/// A label, and at the right the control that it names.
pub fn row(ui: &mut Ui, label: String, control: impl FnOnce(&mut Ui, f32) -> Response) -> Response {
    let width = (ui.available_width() * 0.54).round();
    let row = ui.horizontal(|ui| {
        ui.label(&label);
        let response =
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| control(ui, width));
        kept_in_view(response.inner.accessible_name(label))
    });
    row.inner
}

/// A row with a text. It gives what was typed once the user has done, unless that was with Escape.
pub fn text_row(
    ui: &mut Ui,
    label: String,
    value: &str,
    limit: usize,
) -> (Response, Option<String>) {
    let id = ui.scope_id().with(&label);
    let mut draft = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| value.to_owned());
    let field = row(ui, label, |ui, width| {
        let field = TextEdit::singleline(&mut draft).id(id.with("field")).char_limit(limit);
        row_field(ui, width, field)
    });
    if field.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, draft));
        return (field, None);
    }
    let is_taken = draft != value && !ui.input(|input| input.key_pressed(Key::Escape));
    (field, is_taken.then(|| draft.trim().to_owned()).filter(|typed| typed != value))
}

/// Whether it was pressed.
pub fn wide_button(ui: &mut Ui, text: String) -> bool {
    kept_in_view(ui.add_sized([ui.available_width(), 28.0], Button::new(text))).clicked()
}

/// Whether it stays open.
pub fn dialog(ui: &Ui, id: &str, width: f32, title: String, content: impl FnOnce(&mut Ui)) -> bool {
    let room = ui.ctx().content_rect().width();
    let frame = Frame::popup(ui.style()).inner_margin(18).corner_radius(12);
    let dialog = Modal::new(Id::unique(id)).frame(frame).show(ui.ctx(), |ui| {
        ui.set_width(width.min(room - 56.0));
        ui.add(Label::new(RichText::new(title).heading()).wrap());
        content(ui);
    });
    !dialog.should_close()
}

/// For a dialog. It has the keyboard whenever nothing else has.
pub fn closing_button(ui: &mut Ui, text: String) {
    let button = ui.button(text);
    if !ui.is_sizing_pass() && ui.memory(|memory| memory.focused().is_none()) {
        button.request_focus();
    }
    if button.clicked() {
        ui.close();
    }
}

/// A row with a list to choose from. `other` names a value that is not on it. True while the list
/// is open.
pub fn choice<T: PartialEq>(
    ui: &mut Ui,
    label: String,
    value: &mut T,
    options: impl IntoIterator<Item = (T, String)>,
    other: String,
) -> bool {
    let mut is_open = false;
    let options: Vec<_> = options.into_iter().collect();
    let shown =
        options.iter().find(|(option, _)| option == value).map_or(other, |(_, name)| name.clone());
    row(ui, label.clone(), |ui, width| {
        ui.set_max_width(width);
        let list = ComboBox::from_id_salt(label).width(width).truncate().selected_text(shown);
        let list = list.icon(chevron).show_ui(ui, |ui| {
            let mut is_chosen = false;
            for (option, name) in options {
                is_chosen |= kept_in_view(ui.selectable_value(value, option, name)).clicked();
            }
            if is_chosen {
                ui.close();
            }
            is_chosen
        });
        // Otherwise the keyboard would start again from the top of the window.
        let is_escaped = || ui.input(|input| input.key_pressed(Key::Escape));
        let is_typing = ui.input(|input| !input.pointer.any_released());
        if is_typing && list.inner.is_some_and(|is_chosen| is_chosen || is_escaped()) {
            list.response.request_focus();
        }
        is_open = list.inner.is_some();
        list.response
    });
    is_open
}

fn chevron(ui: &Ui, area: Rect, visuals: &WidgetVisuals, _is_open: bool) {
    let points = [vec2(-2.0, -2.0), vec2(2.0, 2.0), vec2(6.0, -2.0)].map(|by| area.center() + by);
    ui.painter().line(points.into(), Stroke::new(1.5, visuals.fg_stroke.color));
}
