//! The finished picture in a window of its own, for a call's screen sharing.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use eframe::egui::{Color32, Context, Key, Ui, Vec2, ViewportBuilder, ViewportCommand, ViewportId};
use panecam::{PreviewKind, Session, Showing, Size};

use super::widgets;
use crate::app::App;
use crate::crop;
use crate::previews::{self, LivePreview};
use crate::requests::wake;

/// Shorter than a preview's request lasts, so that a still picture is still watched.
const RENEWAL: Duration = Duration::from_millis(500);
/// The largest picture that a session makes.
const MAX_PIXELS: Vec2 = Vec2::new(7680.0, 4320.0);

pub struct SharedWindow {
    session: Arc<Session>,
    /// With whether viewers got the placeholder when it was last drawn.
    preview: Mutex<(LivePreview, bool)>,
    is_closed: AtomicBool,
}

fn id() -> ViewportId {
    ViewportId::from_hash_of("shared")
}

fn start_preview(context: &Context, session: &Session) -> LivePreview {
    LivePreview::start_in(id(), context, session.preview(PreviewKind::Shared), previews::SMOOTH)
}

impl App {
    pub(super) fn toggle_shared_window(&mut self, context: &Context) {
        if self.interface.shared_window.take().is_none() {
            let session = Arc::clone(&self.camera.session);
            let preview = (start_preview(context, &session), true).into();
            let window = SharedWindow { session, preview, is_closed: false.into() };
            self.interface.shared_window = Some(Arc::new(window));
        }
    }

    /// One that is out of sight would come back with a picture from before a cover.
    pub fn keep_shared_window_current(&self, context: &Context) {
        let is_visible = context.input(|input| input.raw.viewports.get(&id())?.visible());
        if self.interface.has_shared_window() && is_visible == Some(false) {
            context.send_viewport_cmd_to(id(), ViewportCommand::RequestPaintWhileHidden);
        }
    }

    pub(super) fn shared_window(&mut self, context: &Context) {
        self.interface.shared_window.take_if(|it| it.is_closed.load(Ordering::Relaxed));
        let Some(window) = self.interface.shared_window.clone() else { return };
        let builder = ViewportBuilder::default()
            // By this it is known as panecam's, and never offered as a source.
            .with_app_id(crate::APP_ID)
            .with_title(self.words.get("shared-title"))
            .with_inner_size([1280.0, 720.0])
            .with_min_inner_size([320.0, 180.0]);
        context.show_viewport_deferred(id(), builder, move |ui, _| window.show(ui));
    }
}

impl SharedWindow {
    fn show(&self, ui: &Ui) {
        let (context, room) = (ui.ctx(), ui.max_rect());
        ui.painter().rect_filled(room, 0, Color32::BLACK);
        if ui.input(|input| input.viewport().close_requested()) {
            self.is_closed.store(true, Ordering::Relaxed);
            wake(context);
        }
        // Only the main window can take it away, and on Wayland only while that is in sight.
        if self.is_closed.load(Ordering::Relaxed) {
            return;
        }
        let limit = (room.size() * ui.pixels_per_point()).round().clamp(Vec2::ONE, MAX_PIXELS);
        let limit = Size::new(limit.x as u32, limit.y as u32);
        let (preview, was_hidden) =
            &mut *self.preview.lock().unwrap_or_else(PoisonError::into_inner);
        let is_hidden = matches!(self.session.stats().showing, Showing::Placeholder(_));
        if !std::mem::replace(was_hidden, is_hidden) && is_hidden {
            // The picture in hand, and any on its way, are from before.
            *preview = start_preview(context, &self.session);
        }
        if let Some(picture) = preview.picture_within(context, limit) {
            let area = widgets::fitted(ui, crop::extent(picture.full_size), room);
            widgets::picture(ui, &picture.texture, area, 0);
        }
        context.request_repaint_after(RENEWAL);

        let is_pressed = |key| ui.input(|input| input.key_pressed(key));
        let is_full = ui.input(|input| input.viewport().fullscreen == Some(true));
        let is_plain = ui.input(|input| input.modifiers.is_none());
        if is_plain && (is_pressed(Key::F11) || (is_full && is_pressed(Key::Escape))) {
            context.send_viewport_cmd(ViewportCommand::Fullscreen(!is_full));
        }
    }
}
