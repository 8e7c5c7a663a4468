//! Fetches a preview on a thread of its own, and only while the interface keeps drawing it.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use eframe::egui::{ColorImage, Context, TextureHandle, TextureOptions, Vec2, ViewportId};
use panecam::{Preview, Size, Snapshot, Stance};

pub const SMOOTH: Duration = Duration::from_millis(33);
/// How long one request lasts while the picture stands still. A hidden window makes no more.
const REQUEST_LIFETIME: Duration = Duration::from_millis(1200);
const MAX_PIXELS: Vec2 = Vec2::new(2560.0, 1600.0);

#[derive(Clone)]
pub struct Picture {
    pub texture: TextureHandle,
    /// The size of what it shows, before it was shrunk.
    pub full_size: Size,
    /// As [`Snapshot::origin`].
    pub origin: Option<(usize, Stance)>,
}

impl Picture {
    pub fn of(context: &Context, snapshot: &Snapshot) -> Self {
        Self {
            texture: context.load_texture("preview", image_of(snapshot), TextureOptions::LINEAR),
            full_size: snapshot.full_size,
            origin: snapshot.origin,
        }
    }

    /// Whether it shows the window that this view shows while it stands so.
    pub fn is_of(&self, view: usize, stance: Stance) -> bool {
        self.origin.is_some_and(|(own_view, own_stance)| {
            own_view == view && own_stance.is_guest() == stance.is_guest()
        })
    }
}

pub struct LivePreview {
    requests: Sender<Size>,
    snapshots: Receiver<Snapshot>,
    picture: Option<Picture>,
}

impl LivePreview {
    pub fn start(context: &Context, preview: Preview, interval: Duration) -> Self {
        Self::start_in(ViewportId::ROOT, context, preview, interval)
    }

    pub fn start_in(
        window: ViewportId,
        context: &Context,
        mut preview: Preview,
        interval: Duration,
    ) -> Self {
        let ((requests, inbox), (outbox, snapshots)) = (mpsc::channel(), mpsc::channel());
        let context = context.clone();
        std::thread::spawn(move || {
            while let Ok(mut limit) = inbox.recv() {
                let mut asked_at = Instant::now();
                while asked_at.elapsed() < REQUEST_LIFETIME {
                    if let Some(newer) = inbox.try_iter().last() {
                        (limit, asked_at) = (newer, Instant::now());
                    }
                    let due = Instant::now() + interval;
                    let snapshot = preview.poll(limit).ok().flatten();
                    let has_sent = snapshot.is_some_and(|snapshot| outbox.send(snapshot).is_ok());
                    if has_sent {
                        context.request_repaint_of(window);
                    }
                    std::thread::sleep(due.saturating_duration_since(Instant::now()));
                    // The next waits until this one has been drawn.
                    if has_sent {
                        break;
                    }
                }
            }
        });
        Self { requests, snapshots, picture: None }
    }

    /// The newest picture. Asks for the next, at the sharpness that `room` has on this screen.
    pub fn picture(&mut self, context: &Context, room: Vec2) -> Option<&Picture> {
        self.picture_within(context, pixels(context, room))
    }

    pub fn picture_within(&mut self, context: &Context, limit: Size) -> Option<&Picture> {
        if let Some(snapshot) = self.snapshots.try_iter().last() {
            match &mut self.picture {
                Some(picture) if picture.origin == snapshot.origin => {
                    picture.texture.set(image_of(&snapshot), TextureOptions::LINEAR);
                    picture.full_size = snapshot.full_size;
                }
                // Whoever has kept the last view's picture goes on having that.
                other => *other = Some(Picture::of(context, &snapshot)),
            }
        }
        let _ = self.requests.send(limit);
        self.picture.as_ref()
    }
}

pub fn pixels(context: &Context, points: Vec2) -> Size {
    let pixels = (points * context.pixels_per_point()).round().clamp(Vec2::splat(1.0), MAX_PIXELS);
    Size::new(pixels.x as u32, pixels.y as u32)
}

fn image_of(snapshot: &Snapshot) -> ColorImage {
    let size = [snapshot.size.width as usize, snapshot.size.height as usize];
    ColorImage::from_rgba_premultiplied(size, &snapshot.rgba)
}
