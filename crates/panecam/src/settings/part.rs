//! The groups of settings that a running session can change apart from each other.

/// Settings that take effect together. See [`Session::update_part`](crate::Session::update_part).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Part {
    /// What the first view shows. Opening it can take as long as the user leaves a dialog open.
    Source,
    /// The views after the first. Those whose sources differ are opened.
    Views,
    /// The crop, the masks and the look of the picture. These never wait for anything to open.
    Picture,
    /// The pointer and the background colour, for which some sources have to be opened again.
    Capture,
    /// The image and the words that are shown in place of the source.
    Placeholder,
    /// The frame rate.
    Rate,
    /// What a camera keeps while an app is reading it.
    Outputs,
}

impl Part {
    /// Every setting is in exactly one of these.
    pub const ALL: &[Self] = &[
        Self::Source,
        Self::Views,
        Self::Picture,
        Self::Capture,
        Self::Placeholder,
        Self::Rate,
        Self::Outputs,
    ];
}
