//! What the app keeps for each view.

use std::sync::atomic::{AtomicU64, Ordering};

use panecam::{Crop, Size, Snapshot, Source, Stance, View};

use crate::camera::{self, Choice};
use crate::crop;
use crate::edits::{Edits, Framing};
use crate::errand::Errand;
use crate::previews::Picture;

/// Something that the user is asked once. It stands until they come back to the app and answer.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Question {
    #[default]
    Unasked,
    Standing,
    Answered,
}

impl Question {
    /// True if it had not been asked before.
    pub fn ask(&mut self) -> bool {
        let is_new = *self == Self::Unasked;
        if is_new {
            *self = Self::Standing;
        }
        is_new
    }
}

pub struct Slot {
    /// Unlike its index, it outlasts the removal of other views.
    pub id: u64,
    /// As the user wants it. Nothing but a command of theirs changes it.
    pub wish: View,
    /// The session's source, with its names.
    pub choice: Option<Choice>,
    /// A window that may be the profile's, which is offered but not opened.
    pub guess: Option<Choice>,
    pub edits: Edits,
    /// Whether the desktop may have chosen the source, and the user has yet to agree.
    pub is_unconfirmed: bool,
    /// Whether the source was one window when the view was last shown.
    pub is_window: bool,
    /// Whether the crop is to take the locked shape, once the source's size is known.
    pub must_take_shape: bool,
    pub fullscreen_question: Question,
    pub popup_question: Question,
    /// The last picture that was seen of it.
    pub thumbnail: Option<Picture>,
    /// For a view that has not been shown yet.
    pub first_thumbnail: Errand<Option<Snapshot>>,
}

impl Slot {
    pub fn new(wish: View) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self {
            id: COUNT.fetch_add(1, Ordering::Relaxed),
            wish,
            choice: None,
            guess: None,
            edits: Edits::default(),
            is_unconfirmed: false,
            is_window: false,
            must_take_shape: false,
            fullscreen_question: Question::Unasked,
            popup_question: Question::Unasked,
            thumbnail: None,
            first_thumbnail: Errand::default(),
        }
    }

    /// Whether it has never had a source.
    pub fn is_blank(&self) -> bool {
        self.wish.source == Source::None
    }

    pub fn is_picked(&self) -> bool {
        self.choice.as_ref().is_some_and(|choice| choice.source == Source::Pick)
    }

    /// Whether viewers would get a screen, on which the app's own window may be.
    pub fn may_show_the_app(&self) -> bool {
        let source = self.choice.as_ref().map(|choice| &choice.source);
        source.is_some_and(camera::may_be_a_screen) && !self.is_window && !self.is_unconfirmed
    }

    pub fn crop(&self, stance: Stance) -> Crop {
        Framing::of(&self.wish).crop(stance)
    }

    pub fn put_crop(&mut self, stance: Stance, crop: Crop) {
        Framing::of(&self.wish).with_crop(stance, crop).put_into(&mut self.wish);
    }

    pub fn begin_edit(&mut self) {
        self.edits.begin(&self.wish);
    }

    /// The wish to remember may come before the choice, and is no valid setting until then.
    fn valid_wish(&self) -> View {
        let mut view = self.wish.clone();
        view.remember &= !self.is_blank();
        view
    }

    /// What the session is to show of it.
    pub fn for_viewers(&self, size: Option<Size>, is_veiled: bool) -> View {
        let mut view = self.valid_wish();
        self.edits.for_viewers(&self.wish, size).put_into(&mut view);
        if self.is_unconfirmed || self.may_show_the_app() && !is_veiled {
            crop::leave_nothing(&mut view);
        }
        view
    }

    /// With the margins that the user has not agreed to lose.
    pub fn to_save(&self) -> View {
        let mut view = self.valid_wish();
        self.edits.with_kept_margins(&self.wish).put_into(&mut view);
        view
    }
}
