//! The windows and monitors on offer, with thumbnails. It works only while it is on show.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use eframe::egui::{Context, TextureHandle, Vec2};
use panecam::{Size, Snapshot, SourceInfo};

use crate::camera::Choice;
use crate::previews::{self, Picture};
use crate::requests::wake;

const LISTING_INTERVAL: Duration = Duration::from_millis(1500);
const THUMBNAIL_SIZE: Vec2 = Vec2::new(288.0, 162.0);

pub struct Catalog {
    /// `None` until the first listing.
    pub sources: Option<Vec<SourceInfo>>,
    /// `None` for a source that has been asked for one, and has none so far.
    thumbnails: HashMap<String, Option<TextureHandle>>,
    /// Whether those are from an earlier visit, and so are to be taken again.
    is_stale: bool,
    is_watching: bool,
    requests: Sender<Request>,
    news: Receiver<News>,
}

enum Request {
    /// Lists until that gives something else, or another request comes.
    Watch(Option<Vec<SourceInfo>>),
    Thumbnails(Vec<SourceInfo>, Size),
    Rest,
}

enum News {
    Listing(Vec<SourceInfo>),
    Thumbnail(String, Snapshot),
}

impl Catalog {
    pub fn start(context: &Context) -> Self {
        let ((requests, inbox), (outbox, news)) = (mpsc::channel(), mpsc::channel());
        let context = context.clone();
        std::thread::spawn(move || {
            serve(&inbox, |news| outbox.send(news).ok().map(|()| wake(&context)))
        });
        let thumbnails = HashMap::new();
        Self { sources: None, thumbnails, is_stale: false, is_watching: false, requests, news }
    }

    /// Thumbnails are taken once a visit, since Windows draws a border around what is captured.
    pub fn revisit(&mut self) {
        (self.is_stale, self.is_watching) = (true, false);
    }

    pub fn rest(&mut self) {
        if std::mem::take(&mut self.is_watching) {
            let _ = self.requests.send(Request::Rest);
        }
    }

    pub fn refresh(&mut self, context: &Context) {
        while let Ok(news) = self.news.try_recv() {
            match news {
                News::Listing(sources) => {
                    self.thumbnails.retain(|id, _| sources.iter().any(|info| info.id == *id));
                    let is_stale = std::mem::take(&mut self.is_stale);
                    let mut wanted = sources.clone();
                    wanted.retain(|info| is_stale || !self.thumbnails.contains_key(&info.id));
                    for info in &wanted {
                        self.thumbnails.entry(info.id.clone()).or_default();
                    }
                    let size = previews::pixels(context, THUMBNAIL_SIZE);
                    let _ = self.requests.send(Request::Thumbnails(wanted, size));
                    (self.sources, self.is_watching) = (Some(sources), false);
                }
                News::Thumbnail(id, snapshot) => {
                    self.thumbnails.insert(id, Some(Picture::of(context, &snapshot).texture));
                }
            }
        }
        if !std::mem::replace(&mut self.is_watching, true) {
            let known = self.sources.clone().filter(|_| !self.is_stale);
            let _ = self.requests.send(Request::Watch(known));
        }
    }

    pub fn thumbnail(&self, info: &SourceInfo) -> Option<&TextureHandle> {
        self.thumbnails.get(&info.id)?.as_ref()
    }
}

/// It tells only of changes, since each has the window drawn anew. It ends with the catalog.
fn serve(inbox: &Receiver<Request>, tell: impl Fn(News) -> Option<()>) -> Option<()> {
    let mut request = Request::Rest;
    loop {
        match &request {
            Request::Watch(known) => {
                if known.is_some() {
                    match inbox.recv_timeout(LISTING_INTERVAL) {
                        Err(RecvTimeoutError::Timeout) => {}
                        next => {
                            request = next.ok()?;
                            continue;
                        }
                    }
                }
                // XWayland's windows stutter while they are covered, unlike the dialog's.
                let sources = (!panecam::is_wayland())
                    .then(panecam::list_sources)
                    .and_then(Result::ok)
                    .unwrap_or_default();
                if known.as_ref() == Some(&sources) {
                    continue;
                }
                tell(News::Listing(sources))?;
            }
            Request::Thumbnails(sources, size) => {
                for info in sources {
                    if let Ok(snapshot) = panecam::thumbnail(&info.source, *size) {
                        tell(News::Thumbnail(info.id.clone(), snapshot))?;
                    }
                }
            }
            Request::Rest => {}
        }
        request = inbox.recv().ok()?;
    }
}

impl From<&SourceInfo> for Choice {
    fn from(info: &SourceInfo) -> Self {
        Self {
            source: info.source.clone(),
            lasting_source: info.lasting_source(),
            title: info.title.clone(),
            app: info.app.clone(),
        }
    }
}

pub fn is_in_any(text: &str, names: &[&str]) -> bool {
    let text = text.trim().to_lowercase();
    names.iter().any(|name| name.to_lowercase().contains(&text))
}
