//! Asks the user for a file, in the system's dialog.

use std::path::PathBuf;

use panecam::{Error, Size, Source};

use crate::words::Words;

const IMAGES: &[&str] = &["png", "jpg", "jpeg", "bmp", "gif", "webp"];

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Placeholder,
    /// For the slot with this id.
    Source(u64),
    NewView,
    Profile,
}

/// `None` if the dialog was dismissed.
pub type Answer = Option<(Purpose, Result<PathBuf, Error>)>;

/// Work that waits for the dialog. It reads an image too, since a profile that named a damaged one
/// would stop `panecam run`.
pub fn question(purpose: Purpose, words: &Words) -> impl FnOnce() -> Answer + use<> {
    let (title, kind, extensions) = match purpose {
        Purpose::Placeholder => ("placeholder-title", "images", IMAGES),
        Purpose::Source(_) | Purpose::NewView => ("choose-image-title", "images", IMAGES),
        Purpose::Profile => ("profile-title", "profiles", &["toml"][..]),
    };
    // GTK's filters tell capitals apart, and cameras write IMG.JPG.
    let extensions: Vec<_> =
        extensions.iter().flat_map(|it| [it.to_string(), it.to_uppercase()]).collect();
    let dialog =
        rfd::FileDialog::new().set_title(words.get(title)).add_filter(words.get(kind), &extensions);
    move || {
        let path = dialog.pick_file()?;
        let check = || panecam::thumbnail(&Source::Image(path.clone()), Size::new(16, 16));
        let error = (purpose != Purpose::Profile).then(check).and_then(Result::err);
        Some((purpose, error.map_or(Ok(path), Err)))
    }
}
