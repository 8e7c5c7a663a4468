use crate::{Bitmap, Frame, Picture, Size, lettering};

/// By language. The first is the fallback.
const NO_SIGNAL: [(&str, &str); 2] = [("en", "No signal"), ("ja", "信号なし")];

/// A message that a camera shows in place of a picture.
pub struct Card(Bitmap);

impl Card {
    /// Red, green, blue.
    pub const BACKGROUND: [u8; 3] = [0x20, 0x24, 0x2C];
    pub const INK: [u8; 3] = [0xD8, 0xDC, 0xE4];
    /// Only the strip that holds the text is stored; the rest of the sample is background.
    const SIZE: Size = Size::new(1920, 200);

    /// In the first of the user's languages that the lettering can write.
    pub fn no_signal() -> Self {
        let known = |tag: String| {
            NO_SIGNAL.into_iter().find(|(code, _)| tag.split(['-', '_']).next() == Some(code))
        };
        Self::new(sys_locale::get_locales().find_map(known).unwrap_or(NO_SIGNAL[0]).1)
    }

    pub fn no_signal_in_every_language() -> impl Iterator<Item = Self> {
        NO_SIGNAL.into_iter().map(|(_, words)| Self::new(words))
    }

    /// That card in the language that these are its words in. It needs no font.
    pub fn saying(words: &str) -> Option<Self> {
        NO_SIGNAL.iter().any(|(_, known)| *known == words).then(|| Self::new(words))
    }

    /// For a camera that is older or newer than the program that feeds it.
    pub fn restart_app() -> Self {
        Self::new("Restart this app")
    }

    fn new(text: &str) -> Self {
        let mut bitmap = Bitmap::filled(Self::SIZE, Self::BACKGROUND).expect("the size is allowed");
        let centre = (Self::SIZE.width as f32 / 2.0, Self::SIZE.height as f32 / 2.0);
        lettering::draw(&mut bitmap, text, centre, 90.0, Self::INK);
        Self(bitmap)
    }

    pub fn frame(&self) -> Frame<'_> {
        self.0.frame()
    }

    /// How to show a card on a camera: whole and readable, in the camera's own colour coding.
    pub fn picture(camera: &Picture) -> Picture {
        let (matrix, range) = (camera.matrix, camera.range);
        Picture { background: Self::BACKGROUND, matrix, range, ..Picture::default() }
    }
}

impl From<Card> for Bitmap {
    fn from(card: Card) -> Self {
        card.0
    }
}
