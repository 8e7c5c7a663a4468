//! The dialog that gives the next step towards a working camera, and from which the set-up is run.

use eframe::egui::{
    Align, CollapsingHeader, Color32, Frame, Key, Label, Layout, ScrollArea, Sense, Ui, vec2,
};
use panecam::Status;

use super::theme::{ACCENT, HELD, LIVE, Palette, RADIUS, READ};
use super::widgets::{self, detail};
use crate::app::App;
use crate::checkup::{Report, Step, Task, command_in};
use crate::trouble::Trouble;

impl App {
    pub(super) fn checkup_dialog(&mut self, ui: &Ui) {
        let (height, title) =
            (ui.ctx().content_rect().height() - 190.0, self.words.get("checkup-title"));
        self.interface.shows_checkup = widgets::dialog(ui, "checkup", 560.0, title, |ui| {
            let report = self.checkup.report.as_ref().filter(|_| self.checkup.task().is_none());
            ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                scroll_with_keys(ui, height);
                let is_setting_up = self.checkup.task() == Some(Task::SetUp);
                let waiting = if is_setting_up { "checkup-applying" } else { "checkup-running" };
                match report {
                    Some(report) => self.findings(ui, report),
                    None => drop(ui.label(self.words.get(waiting))),
                }
            });
            let task = report.and_then(|report| match (report.next_step()?, &report.changes) {
                (_, Ok(changes)) if !changes.is_empty() => Some(Task::SetUp),
                _ => Some(Task::Examine),
            });
            ui.add_space(4.0);
            let (row, layout) =
                (vec2(ui.available_width(), 28.0), Layout::right_to_left(Align::Center));
            ui.allocate_ui_with_layout(row, layout, |ui| self.checkup_buttons(ui, task));
        });
    }

    fn checkup_buttons(&mut self, ui: &mut Ui, task: Option<Task>) {
        // First, so that it stays the same widget, and keeps the keyboard, when the report comes.
        widgets::closing_button(ui, self.words.get("close"));
        let Some(task) = task else { return };
        let label = if task == Task::SetUp { "checkup-apply" } else { "checkup-again" };
        if ui.add(widgets::filled(self.words.get(label), ACCENT)).clicked() {
            match task {
                Task::SetUp => self.check(ui.ctx(), task),
                _ => self.try_camera_again(ui.ctx()),
            }
        }
    }

    fn findings(&self, ui: &mut Ui, report: &Report) {
        if let Some(Ok(())) = report.setup {
            self.finding(ui, READ, Trouble::new("checkup-done", ""));
        }
        match report.next_step() {
            None if report.setup.is_some() => {}
            None => self.finding(ui, READ, Trouble::new("checkup-fine", "")),
            Some(Step::SetUp(changes)) => {
                self.finding(ui, HELD, Trouble::new("checkup-changes", changes.join("\n")));
            }
            Some(Step::Overcome(error)) => {
                let trouble = Trouble::of_error("checkup-failed", error);
                self.finding(ui, LIVE, trouble.without_detail());
                self.step(ui, &error.to_string());
            }
            Some(Step::Mend(fault)) => {
                let mut trouble = Trouble::of_finding(fault);
                trouble.detail.clone_from(&fault.summary);
                self.finding(ui, color_of(fault.status), trouble);
                self.step(ui, fault.fix.as_ref().unwrap_or(&fault.summary));
            }
        }
        CollapsingHeader::new(self.words.get("checkup-details"))
            .show(ui, |ui| self.details(ui, report));
    }

    fn step(&self, ui: &mut Ui, text: &str) {
        ui.label(self.words.get("checkup-next"));
        let frame =
            Frame::new().fill(Palette::of(ui).canvas).corner_radius(RADIUS).inner_margin(10);
        frame.show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.add(Label::new(text).wrap().selectable(true));
            if ui.button(self.words.get("copy")).clicked() {
                ui.ctx().copy_text(command_in(text).into());
            }
        });
    }

    /// For a bug report.
    fn details(&self, ui: &mut Ui, report: &Report) {
        for fault in &report.faults {
            self.finding(ui, color_of(fault.status), Trouble::of_finding(fault));
        }
        let stats = &self.stats;
        let (capture, output) = (stats.capture_rate.round(), stats.output_rate.round());
        detail(ui, self.words.with("checkup-rates", &[("capture", &capture), ("output", &output)]));
        if !stats.engine.is_empty() {
            detail(ui, self.words.with("checkup-engine", &[("name", &stats.engine)]));
        }
        if let Some(path) = crate::places::log() {
            detail(ui, self.words.with("checkup-log", &[("path", &path.display())]));
        }
    }

    fn finding(&self, ui: &mut Ui, color: Color32, trouble: Trouble) {
        ui.horizontal_top(|ui| {
            let lamp = ui.allocate_exact_size(vec2(10.0, 17.0), Sense::hover()).0;
            ui.painter().circle_filled(lamp.center(), 4.5, color);
            ui.vertical(|ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                ui.add(Label::new(trouble.headline(&self.words)).wrap());
                if !trouble.detail.is_empty() {
                    detail(ui, trouble.detail);
                }
            });
        });
    }
}

fn color_of(status: Status) -> Color32 {
    if status == Status::Problem { LIVE } else { HELD }
}

/// The findings cannot take the keyboard themselves.
fn scroll_with_keys(ui: &Ui, height: f32) {
    let presses = |key| ui.input(|input| input.num_presses(key)) as f32;
    let pages = presses(Key::PageUp) - presses(Key::PageDown);
    if pages != 0.0 {
        ui.scroll_with_delta(vec2(0.0, pages * height * 0.8));
    }
}
