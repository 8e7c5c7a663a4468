//! The grid of windows and monitors.

use eframe::egui::{
    Align2, Button, Id, Key, Label, Margin, Response, RichText, ScrollArea, TextEdit, Ui, vec2,
};
use panecam::{Source, SourceInfo, SourceKind};

use super::tile::Tile;
use super::{Page, widgets};
use crate::app::App;
use crate::camera::Choice;
use crate::catalog;
use crate::file_dialog::Purpose;

const MIN_TILE_WIDTH: f32 = 200.0;
const IMAGE_BUTTON_WIDTH: f32 = 110.0;
const GAP: f32 = 12.0;

impl App {
    pub(super) fn chooser(&mut self, ui: &mut Ui) {
        self.catalog.refresh(ui.ctx());
        let is_adding = self.interface.page == Page::Adding;
        let view = if is_adding { self.slots.len() - 1 } else { self.stats.view };
        ui.horizontal(|ui| {
            // Escape closes a dialog or a list first.
            let is_escaped = !self.has_dialog()
                && !self.interface.has_open_list
                && ui.input(|input| input.key_pressed(Key::Escape));
            if (is_adding || self.slot().choice.is_some())
                && (ui.button(self.words.get("choose-back")).clicked() || is_escaped)
            {
                self.interface.show_editor();
            }
            let title =
                self.words.get(if is_adding { "choose-view-title" } else { "choose-title" });
            ui.add(Label::new(RichText::new(title).heading()).truncate());
        });
        let search = ui.horizontal(|ui| self.search_row(ui, is_adding)).inner;
        if self.is_choosing() && !std::mem::replace(&mut self.interface.has_focus, true) {
            search.request_focus();
        }
        if self.camera.opening(view).is_some() {
            ui.weak(self.words.get("choose-waiting"));
        } else if !is_adding && !self.slot().wish.masks.is_empty() {
            widgets::hint(ui, self.words.get("choose-masks-hint"));
        } else if self.is_started() && self.stats.mode == panecam::Mode::Live {
            widgets::hint(ui, self.words.get("choose-live-hint"));
        }

        let is_entered = search.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if is_entered {
            // In case it chooses nothing.
            search.request_focus();
        }
        let Some(tiles) = self.tiles() else { return };
        if tiles.is_empty() {
            widgets::message(
                ui,
                self.words.get("choose-nothing"),
                self.words.get("choose-nothing-hint"),
            );
        }
        // With nothing typed, Enter would put an arbitrary window on camera.
        let is_entered = is_entered && !self.interface.search.trim().is_empty();
        let is_entered = is_entered && (is_adding || self.is_as_drawn());
        let chosen_for = (!is_adding).then_some(self.slot().id);
        let clicked = ui.push_id(chosen_for, |ui| self.grid(ui, &tiles)).inner;
        let chosen = clicked.or(tiles.first().filter(|_| is_entered));
        if let Some(tile) = chosen {
            // A click lands on a thumbnail that the user has before their eyes. A key may not.
            let is_clicked = !is_entered && ui.input(|input| input.pointer.primary_released());
            // The desktop does not say which window it shares, so its crop may be another's.
            if !is_clicked || tile.choice.source == Source::Pick {
                self.prepare_in_private();
            }
            if is_adding {
                self.add_view(tile.choice.clone());
            } else {
                self.choose(view, tile.choice.clone());
            }
        }
    }

    /// Returns the search field.
    fn search_row(&mut self, ui: &mut Ui, is_adding: bool) -> Response {
        let prompt = self.words.get("choose-search");
        // With an id of its own, it keeps the keyboard when a banner comes.
        let search = TextEdit::singleline(&mut self.interface.search)
            .hint_text(&prompt)
            .id(Id::unique("search"))
            .align(Align2::LEFT_CENTER)
            .margin(Margin::symmetric(10, 5));
        let width = ui.available_width() - IMAGE_BUTTON_WIDTH - ui.spacing().item_spacing.x;
        let search = ui.add_sized([width, 30.0], search).accessible_name(prompt);
        let button = Button::new(self.words.get("choose-image"));
        if ui.add_sized([IMAGE_BUTTON_WIDTH, 30.0], button).clicked() {
            let purpose =
                if is_adding { Purpose::NewView } else { Purpose::Source(self.slot().id) };
            self.ask_for_file(ui.ctx(), purpose);
        }
        search
    }

    /// What the user calls a source.
    pub(super) fn name_of(&self, choice: &Choice) -> String {
        match &choice.source {
            Source::Monitor(number) => self.words.with("screen", &[("number", &(number + 1))]),
            Source::Pick => self.words.get("source-picked"),
            Source::Pattern => self.words.get("source-pattern"),
            Source::Image(path) => path.file_name().unwrap_or_default().display().to_string(),
            _ if choice.title.trim().is_empty() => self.words.get("untitled"),
            _ => super::title::plain(&choice.title),
        }
    }

    fn tiles(&self) -> Option<Vec<Tile>> {
        let (sources, search) = (self.catalog.sources.as_ref()?, &self.interface.search);
        let tile = |info: &SourceInfo| {
            let (choice, is_window) = (Choice::from(info), info.kind == SourceKind::Window);
            let (title, owner) =
                (self.name_of(&choice), if is_window { &info.app } else { &info.title });
            let is_wanted = catalog::is_in_any(search, &[&title, &info.title, &info.app]);
            let size = widgets::dimensions(info.size);
            is_wanted.then(|| Tile {
                detail: if owner.is_empty() { size } else { format!("{owner} · {size}") },
                thumbnail: self.catalog.thumbnail(info).cloned(),
                blank: self.words.get("no-preview"),
                choice,
                title,
            })
        };
        let system = panecam::is_wayland().then(|| Tile {
            choice: Choice::unnamed(Source::Pick),
            title: self.words.get("choose-system"),
            detail: self.words.get("choose-system-detail"),
            thumbnail: None,
            blank: "+".into(),
        });
        Some(system.into_iter().chain(sources.iter().filter_map(tile)).collect())
    }

    fn grid<'a>(&self, ui: &mut Ui, tiles: &'a [Tile]) -> Option<&'a Tile> {
        let mut chosen = None;
        let current = self.slot().choice.as_ref().filter(|_| self.interface.page != Page::Adding);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing = vec2(GAP, GAP);
            let room = ui.available_width() + GAP;
            let columns = (room / (MIN_TILE_WIDTH + GAP)).floor().max(2.0);
            for row in tiles.chunks(columns as usize) {
                ui.horizontal(|ui| {
                    for tile in row {
                        let is_current = current.is_some_and(|it| it.source == tile.choice.source);
                        if tile.show(ui, (room / columns - GAP).floor(), is_current).clicked() {
                            chosen = Some(tile);
                        }
                    }
                });
            }
        });
        chosen
    }
}
