//! What the window shows. Each file draws one part, from and into the [`App`].

mod app_settings;
mod checkup;
mod chooser;
mod compact;
mod crop_frame;
mod editing;
mod editor;
mod face;
mod face_dialog;
mod footer;
mod frame;
mod keys_dialog;
mod mask_frames;
mod news;
mod notices;
mod quit_dialog;
mod settings;
mod shared_window;
mod status;
mod strip;
mod tabs;
pub mod theme;
mod tile;
mod title;
mod toast;
mod view_notices;
mod widgets;
mod zoom;

pub use strip::THUMBNAIL_SIZE;

use std::sync::Arc;

use eframe::egui::{
    CentralPanel, Frame, Key, KeyboardShortcut, Margin, Modifiers, Panel, Popup, ScrollArea, Ui,
    Vec2,
};
use panecam::{Crop, Mode};

use crate::app::{App, Subject};
use theme::Palette;

/// It holds the widest dialog, and a banner above a preview in which masks can be checked.
pub const MIN_SIZE: Vec2 = Vec2::new(680.0, 500.0);
const NARROWEST: f32 = 420.0;

const fn control(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND, key)
}

const START: KeyboardShortcut = control(Key::Enter);
const FREEZE: KeyboardShortcut = control(Key::P);
const COVER: KeyboardShortcut = control(Key::B);
const MIRROR: KeyboardShortcut = control(Key::M);
const CHOOSE: KeyboardShortcut = control(Key::O);
const RESET_CROP: KeyboardShortcut = control(Key::R);
const ADD_MASK: KeyboardShortcut = control(Key::K);
const UNDO: KeyboardShortcut = control(Key::Z);
const REDO: KeyboardShortcut = control(Key::Y);
const ADD_VIEW: KeyboardShortcut = control(Key::N);
/// With Ctrl, they show the first nine views.
#[rustfmt::skip]
const VIEW_KEYS: [Key; 9] = [
    Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8, Key::Num9,
];

#[derive(Clone, Copy, Default, PartialEq)]
enum Page {
    /// For a view with no source, it is the chooser all the same.
    #[default]
    Editor,
    /// The chooser, for the view that is shown.
    Choosing,
    /// The chooser, for a new view.
    Adding,
}

/// State that only drawing needs.
#[derive(Default)]
pub struct Interface {
    page: Page,
    /// What the last frame showed, and so what the keys of this one were meant for.
    drawn: Option<Subject>,
    /// Whether the page that is on show has been given the keyboard.
    has_focus: bool,
    search: String,
    /// The background's code, once the user has asked for a colour that is not on the list.
    typed_color: Option<String>,
    drag: Option<frame::Drag>,
    masks: mask_frames::MaskInterface,
    gesture: editing::Gesture,
    /// Whether the source was last drawn as it is now, with the masks on it.
    pub shows_masks_in_place: bool,
    /// Whether edits have left places behind. It waits for a drag to end, as its banner moves the preview.
    offers_uncovering: bool,
    news: news::News,
    toast: Option<toast::Toast>,
    /// What has been typed as a view's name, with its slot's id.
    typed_name: Option<(u64, String)>,
    /// The slot that the strip has last scrolled to.
    scrolled_to: Option<u64>,
    shows_tile: bool,
    webcams: face::Webcams,
    face_dialog: Option<face_dialog::FaceDialog>,
    shows_checkup: bool,
    keys_dialog: Option<keys_dialog::KeysDialog>,
    /// The settings that are on show.
    tab: usize,
    app_tab: Option<app_settings::AppTab>,
    has_renamed_camera: bool,
    shared_window: Option<Arc<shared_window::SharedWindow>>,
    /// While the app is its small view, the size to go back to.
    full_size: Option<Vec2>,
    must_shrink_again: bool,
    /// As the frame began.
    has_open_list: bool,
}

impl Interface {
    /// Whether anything of it changes with time alone.
    pub fn is_moving(&self) -> bool {
        self.toast.is_some() || self.face_dialog.is_some()
    }

    pub fn has_shared_window(&self) -> bool {
        self.shared_window.is_some()
    }

    pub fn is_recording_keys(&self) -> bool {
        self.keys_dialog.as_ref().is_some_and(|dialog| dialog.recording.is_some())
    }

    pub fn stop_recording_keys(&mut self) {
        self.keys_dialog.iter_mut().for_each(|dialog| dialog.recording = None);
    }

    /// For when another is opened.
    pub fn forget_profile(&mut self) {
        (self.typed_color, self.app_tab) = (None, None);
        self.webcams = face::Webcams::default();
        self.show_editor();
    }

    pub fn show_editor(&mut self) {
        self.page = Page::Editor;
        self.has_focus = false;
        self.end_gestures();
    }

    /// For when the editor gets another subject. Nothing that was begun or seen counts for that one.
    pub fn drop_edits(&mut self) {
        self.end_gestures();
        self.shows_masks_in_place = false;
    }

    /// For when another view is shown, which the chooser was not opened for.
    pub fn leave_chooser(&mut self) {
        if self.page == Page::Choosing {
            self.page = Page::Editor;
        }
    }

    fn end_gestures(&mut self) {
        self.drag = None;
        self.masks = mask_frames::MaskInterface::default();
        self.gesture = editing::Gesture::default();
    }
}

impl App {
    pub fn show(&mut self, ui: &mut Ui) {
        self.interface.has_open_list = Popup::is_any_open(ui.ctx());
        // While the shared window is on show, a minimised app is drawn too.
        let is_minimized = ui.input(|input| input.viewport().minimized == Some(true));
        if self.presence.is_stowed || (is_minimized && self.interface.has_shared_window()) {
            self.leave_editor_unseen();
        } else {
            self.show_window(ui);
        }
        self.toast(ui.ctx());
        self.shared_window(ui.ctx());
    }

    /// Nothing that is pressed now counts as done at the sight of the source.
    fn leave_editor_unseen(&mut self) {
        self.catalog.rest();
        self.interface.drop_edits();
        self.interface.drawn = None;
    }

    fn show_window(&mut self, ui: &mut Ui) {
        let aspect = self.aspect();
        if self.is_preparing {
            // The small view has no preview of the source.
            self.set_compact(ui.ctx(), false);
        }
        if !self.has_dialog() {
            self.shortcuts(ui);
        }
        // Also while the window has yet to grow, or a tiling desktop gives it no room.
        if self.interface.full_size.is_some() || ui.available_width() < NARROWEST {
            self.leave_editor_unseen();
            self.compact_page(ui);
        } else {
            self.full_page(ui);
        }
        if self.interface.shows_checkup {
            self.checkup_dialog(ui);
        }
        if self.interface.shows_tile {
            self.tile_dialog(ui);
        }
        self.face_dialog(ui);
        self.keys_dialog(ui);
        self.quit_dialog(ui);
        // The user has locked the shape, or has chosen a camera of another shape.
        if self.aspect() != aspect {
            self.set_crop(self.crop());
        }
    }

    /// One that has nothing to do with the picture, and so takes all keys.
    fn has_dialog(&self) -> bool {
        self.interface.shows_checkup
            || self.interface.keys_dialog.is_some()
            || self.presence.question.is_some()
    }

    fn full_page(&mut self, ui: &mut Ui) {
        let (palette, room) = (Palette::of(ui), ui.available_size());
        let (width, margin) = if room.x < 820.0 { (252.0, 12) } else { (320.0, 16) };
        let frame = |fill| Frame::new().fill(fill).inner_margin(margin);
        let footer = frame(palette.panel).inner_margin(Margin::symmetric(margin, 5));
        Panel::bottom("footer").frame(footer).show(ui, |ui| self.footer(ui));
        let side = frame(palette.panel).inner_margin(Margin {
            right: 0,
            bottom: 0,
            ..Margin::same(margin)
        });
        Panel::right("side").resizable(false).exact_size(width).frame(side).show(ui, |ui| {
            // The scroll bar has the right margin to itself.
            let inset =
                Frame::new().inner_margin(Margin { right: margin, bottom: 4, ..Margin::ZERO });
            let header = inset.show(ui, |ui| {
                self.status(ui, room.y * 0.23);
                self.tabs(ui)
            });
            ScrollArea::vertical()
                .auto_shrink(false)
                .show(ui, |ui| inset.show(ui, |ui| self.settings(ui)));
            // Only now, so that a text field that has just been left gives up what was typed.
            if let Some(tab) = header.inner {
                (self.interface.tab, self.interface.app_tab) = (tab, None);
                ui.ctx().request_repaint();
            }
        });
        CentralPanel::default().frame(frame(palette.canvas)).show(ui, |ui| {
            self.strip(ui);
            // With ids of its own, a press or the keyboard never passes to another view's controls.
            ui.push_id(self.subject(), |ui| self.notices(ui));
            self.interface.shows_masks_in_place = false;
            if self.veil.hides_pictures() || !self.is_choosing() {
                self.catalog.rest();
            }
            if self.veil.hides_pictures() {
                self.veiled_page(ui);
            } else if self.is_choosing() {
                self.chooser(ui);
            } else {
                ui.push_id(self.subject(), |ui| self.editor(ui));
            }
            self.interface.drawn = Some(self.subject());
        });
    }

    fn is_choosing(&self) -> bool {
        self.interface.page != Page::Editor || self.slot().choice.is_none()
    }

    /// Whether the keys of this frame were pressed at the sight of the view that is shown now.
    fn is_as_drawn(&self) -> bool {
        self.interface.drawn == Some(self.subject())
    }

    fn veiled_page(&self, ui: &mut Ui) {
        widgets::message(ui, self.words.get("veiled"), self.words.get("veiled-hint"));
    }

    fn show_chooser(&mut self, page: Page) {
        self.interface.page = page;
        self.interface.has_focus = false;
        self.interface.drag = None;
        self.interface.search.clear();
        self.catalog.revisit();
    }

    fn shortcuts(&mut self, ui: &Ui) {
        let is_pressed = |shortcut| ui.input_mut(|input| input.consume_shortcut(&shortcut));
        if is_pressed(START) {
            self.start_or_stop();
        }
        for (shortcut, mode) in [(FREEZE, Mode::Frozen), (COVER, Mode::Covered)] {
            if is_pressed(shortcut) {
                self.toggle(mode);
            }
        }
        self.store.profile.settings.mirror ^= is_pressed(MIRROR);
        if is_pressed(CHOOSE) {
            self.set_compact(ui.ctx(), false);
            self.show_chooser(Page::Choosing);
        }
        if is_pressed(ADD_VIEW) && self.offers_adding() {
            self.set_compact(ui.ctx(), false);
            self.show_chooser(Page::Adding);
        }
        if let Some(index) = VIEW_KEYS.iter().position(|&key| is_pressed(control(key))) {
            self.switch_to(index);
        }
        // The rest change what only the editor shows. Text fields have their own undo.
        let is_editing = !self.is_choosing()
            && self.can_edit()
            && self.is_as_drawn()
            && !self.interface.shows_tile
            && self.interface.face_dialog.is_none();
        if !is_editing || self.veil.hides_pictures() || ui.ctx().text_edit_focused() {
            return;
        }
        if is_pressed(RESET_CROP) {
            self.interface.drag = None;
            self.set_crop(Crop::default());
        }
        if is_pressed(ADD_MASK) {
            self.add_mask(ui);
        }
        if is_pressed(UNDO) {
            self.undo();
        }
        if is_pressed(REDO) {
            self.redo();
        }
    }
}
