//! Where the inset is dragged and the face cropped. The webcam is on for as long as it is open.

use eframe::egui::emath::RectTransform;
use eframe::egui::{
    Color32, Context, Id, Image, Modal, Pos2, Rect, Response, Role, Sense, StrokeKind, Ui, Vec2,
    WidgetInfo, pos2, vec2,
};
use panecam::{FaceCrop, FacePlace, FaceShape, Preview, PreviewKind, Session, Settings, Size};

use super::crop_frame::{REACH, paint_frame, paint_handles};
use super::frame::{Drag, Frame};
use super::strip::paint_thumbnail;
use super::theme::Palette;
use super::widgets::{self, hint};
use crate::app::App;
use crate::camera;
use crate::crop::{self, Limits};
use crate::previews::{self, LivePreview, Picture};
use crate::trouble::Trouble;

const MAX_PANE_WIDTH: f32 = 440.0;
/// What a webcam is taken to be until it has given a picture.
const USUAL_WEBCAM: Size = Size::new(1280, 720);
/// As parts of the output's width, and of the webcam's picture. The library's own limits are lower.
const MIN_INSET: f32 = 0.06;
const MIN_KEPT: f32 = 0.12;

pub struct FaceDialog {
    /// It only tells when a cover or the like has ended the preview.
    permit: Preview,
    preview: LivePreview,
    drag: Option<Drag>,
}

impl FaceDialog {
    pub(super) fn open(context: &Context, session: &Session) -> Self {
        let [permit, preview] = [(); 2].map(|()| session.preview(PreviewKind::Face));
        Self { permit, preview: LivePreview::start(context, preview, previews::SMOOTH), drag: None }
    }
}

impl App {
    pub(super) fn face_dialog(&mut self, ui: &Ui) {
        let dialog = self.interface.face_dialog.take();
        let Some(mut dialog) = dialog.filter(|it| !it.permit.has_ended()) else { return };
        let width = ((ui.ctx().content_rect().width() - 90.0) / 2.0).min(MAX_PANE_WIDTH);
        let pane = vec2(width, width * 9.0 / 16.0).round();
        let frame = eframe::egui::Frame::popup(ui.style()).inner_margin(16).corner_radius(12);
        let modal = Modal::new(Id::unique("face")).frame(frame).show(ui.ctx(), |ui| {
            ui.set_width(2.0 * pane.x + 2.0 * REACH);
            let is_seen = !self.veil.hides_pictures();
            let face = is_seen.then(|| dialog.preview.picture(ui.ctx(), pane).cloned()).flatten();
            let face = face.filter(|_| self.stats.face.trouble.is_none());
            ui.horizontal_top(|ui| {
                ui.spacing_mut().item_spacing.x = 2.0 * REACH;
                let rooms = ["face-place", "face-crop"].map(|caption| {
                    let column = ui.vertical(|ui| {
                        ui.label(self.words.get(caption));
                        ui.add_space(4.0);
                        ui.allocate_space(pane).1
                    });
                    column.inner
                });
                self.inset_pane(ui, rooms[0], face.as_ref(), &mut dialog.drag);
                self.crop_pane(ui, rooms[1], face.as_ref(), &mut dialog.drag);
            });
            ui.add_space(REACH);
            self.face_dialog_controls(ui);
        });
        self.interface.face_dialog = (!modal.should_close()).then_some(dialog);
    }

    fn face_dialog_controls(&mut self, ui: &mut Ui) {
        let settings = &mut self.store.profile.settings;
        let mut is_round = settings.face_shape == FaceShape::Round;
        ui.horizontal(|ui| {
            widgets::captioned_switch(ui, self.words.get("face-round"), &mut is_round)
        });
        settings.face_shape = if is_round { FaceShape::Round } else { FaceShape::Rounded };
        match &self.stats.face.trouble {
            Some(error) => {
                let trouble = Trouble::of_error("notice-face", error);
                widgets::warning(ui, trouble.headline(&self.words));
                widgets::detail(ui, trouble.detail);
            }
            None if self.veil.hides_pictures() => hint(ui, self.words.get("no-preview")),
            None => hint(ui, self.words.get("face-adjust-hint")),
        }
        ui.horizontal(|ui| {
            if ui.button(self.words.get("close")).clicked() {
                ui.close();
            }
            if ui.button(self.words.get("face-reset")).clicked() {
                (settings.face_place, settings.face_crop) = Default::default();
            }
        });
    }

    fn inset_pane(&mut self, ui: &Ui, room: Rect, face: Option<&Picture>, drag: &mut Option<Drag>) {
        let webcam = face.map_or(USUAL_WEBCAM, |face| face.full_size);
        let output = camera::wanted_size(&self.store.profile.settings);
        let shown = widgets::fitted(ui, crop::extent(output), room);
        ui.painter().rect_filled(shown, 3, Color32::BLACK);
        if let Some(source) = self.slot().thumbnail.as_ref().filter(|_| !self.veil.hides_pictures())
        {
            paint_thumbnail(ui, self.slot(), source, shown);
        }
        let edge = ui.visuals().widgets.noninteractive.bg_stroke;
        ui.painter().rect_stroke(shown, 3, edge, StrokeKind::Outside);
        let to_screen = RectTransform::from_to(whole(output), shown);
        let settings = &mut self.store.profile.settings;
        let inset = inset_of(settings, webcam, output);
        let response = ui.interact(
            to_screen.transform_rect(inset).expand(REACH),
            Id::unique("inset"),
            Sense::drag(),
        );
        let aspect = Some(inset.aspect_ratio());
        let min_side = MIN_INSET * output.width as f32 / inset.aspect_ratio().max(1.0);
        let limits = Limits { source: output, min_side, aspect };
        if let Some(moved) = follow(ui, &response, inset, &to_screen, limits, drag) {
            place_inset(settings, moved, webcam, output);
        }
        let inset = inset_of(settings, webcam, output);
        paint_inset(ui, settings, face, to_screen.transform_rect(inset));
        paint_handles(ui, to_screen.transform_rect(inset), response.has_focus());
        let name = self.name_of_frame("face-place-label", 0, inset);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, &name));
    }

    fn crop_pane(&mut self, ui: &Ui, room: Rect, face: Option<&Picture>, drag: &mut Option<Drag>) {
        let Some(face) = face else {
            ui.painter().rect_filled(room, 3, Palette::of(ui).canvas);
            return;
        };
        let shown = widgets::fitted(ui, crop::extent(face.full_size), room);
        widgets::picture(ui, &face.texture, shown, 0);
        // In percent, since the picture's size changes with what the crop needs.
        let source = Size::new(100, 100);
        let to_screen = RectTransform::from_to(whole(source), shown);
        let response = ui.interact(shown.expand(REACH), Id::unique("face crop"), Sense::drag());
        let margins = &mut self.store.profile.settings.face_crop;
        let limits = Limits { source, min_side: 100.0 * MIN_KEPT, aspect: None };
        if let Some(moved) =
            follow(ui, &response, kept_by(*margins) * 100.0, &to_screen, limits, drag)
        {
            let panecam::Crop { left, top, right, bottom } = crop::margins(moved, source);
            let [left, top, right, bottom] = [left, top, right, bottom].map(f64::from);
            *margins = FaceCrop { left, top, right, bottom };
        }
        let kept = kept_by(*margins) * 100.0;
        paint_frame(ui, shown, to_screen.transform_rect(kept), response.has_focus());
        let name = self.name_of_frame("face-crop-label", 0, kept);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, &name));
    }
}

/// Where the pointer or the keys have taken a frame, if anywhere new.
fn follow(
    ui: &Ui,
    response: &Response,
    area: Rect,
    to_screen: &RectTransform,
    limits: Limits,
    drag: &mut Option<Drag>,
) -> Option<Rect> {
    if response.drag_started() {
        response.request_focus();
    }
    let frame = Frame { response, area: Some(area), to_screen, limits, reach: REACH };
    frame.follow_pointer(ui, drag).or_else(|| frame.follow_keys(ui)).filter(|new| *new != area)
}

fn whole(size: Size) -> Rect {
    Rect::from_min_size(Pos2::ZERO, crop::extent(size))
}

/// From 0 to 1.
fn kept_by(FaceCrop { left, top, right, bottom }: FaceCrop) -> Rect {
    let corner = |x: f64, y: f64| pos2(x as f32, y as f32) / 100.0;
    Rect::from_min_max(corner(left, top), corner(100.0 - right, 100.0 - bottom))
}

fn inset_of(settings: &Settings, webcam: Size, output: Size) -> Rect {
    let ([x, y], size) = settings.face_inset(webcam, output);
    Rect::from_min_size(pos2(x as f32, y as f32), crop::extent(size))
}

fn place_inset(settings: &mut Settings, inset: Rect, webcam: Size, output: Size) {
    let percent = |part: f32| (f64::from(part).clamp(0.0, 1.0) * 1e4).round() / 100.0;
    let width = percent((inset.width() / output.width as f32).max(MIN_INSET));
    let [first, last] = [0.0, 100.0].map(|end| {
        settings.face_place = FacePlace { x: end, y: end, width };
        inset_of(settings, webcam, output).min
    });
    let way = (inset.min - first) / (last - first).max(Vec2::ONE);
    settings.face_place = FacePlace { x: percent(way.x), y: percent(way.y), width };
}

fn paint_inset(ui: &Ui, settings: &Settings, face: Option<&Picture>, place: Rect) {
    let rounding = if settings.face_shape == FaceShape::Round { 0.5 } else { 0.06 };
    let radius = place.size().min_elem() * rounding;
    let Some(face) = face else {
        ui.painter().rect_filled(place, radius, Color32::GRAY);
        return;
    };
    let kept = kept_by(settings.face_crop);
    let scale = (kept.size() * crop::extent(face.full_size) / place.size()).min_elem();
    let mut part = place.size() * scale / crop::extent(face.full_size);
    part.x *= if settings.mirror { -1.0 } else { 1.0 };
    let part = Rect::from_center_size(kept.center(), part);
    Image::new(&face.texture).uv(part).corner_radius(radius).paint_at(ui, place);
}
