//! Geometry that is finer than a pixel, in whole numbers so that plans compare exactly.

use crate::{Rect, Size};

/// A position or a length, in steps of 1/256 pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fixed(pub i32);

impl Fixed {
    pub const STEPS_PER_PIXEL: u32 = 256;

    /// The nearest step.
    pub fn from_pixels(pixels: f64) -> Self {
        Self((pixels * f64::from(Self::STEPS_PER_PIXEL)).round() as i32)
    }

    pub fn pixels(self) -> f64 {
        f64::from(self.0) / f64::from(Self::STEPS_PER_PIXEL)
    }
}

/// A part of a picture whose edges may lie inside pixels. A pixel's own edges are whole numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    pub x: Fixed,
    pub y: Fixed,
    pub width: Fixed,
    pub height: Fixed,
}

impl Area {
    /// In pixels.
    pub fn new(x: f64, y: f64, width: f64, height: f64) -> Self {
        let [x, y, width, height] = [x, y, width, height].map(Fixed::from_pixels);
        Self { x, y, width, height }
    }

    /// The nearest area that lies inside `bounds` and is at least a pixel wide and high.
    pub(crate) fn moved_into(self, bounds: Rect) -> Self {
        let (bounds, pixel) = (Self::from(bounds), Fixed::from_pixels(1.0));
        let width = self.width.clamp(pixel, bounds.width);
        let height = self.height.clamp(pixel, bounds.height);
        let x = self.x.clamp(bounds.x, Fixed(bounds.x.0 + bounds.width.0 - width.0));
        let y = self.y.clamp(bounds.y, Fixed(bounds.y.0 + bounds.height.0 - height.0));
        Self { x, y, width, height }
    }

    /// Its middle, with the proportions of `shape`.
    pub(crate) fn trimmed_to(self, shape: Size) -> Self {
        let kept = shape.largest_centred_in(self.size_in_steps());
        Self {
            x: Fixed(self.x.0 + kept.x as i32),
            y: Fixed(self.y.0 + kept.y as i32),
            width: Fixed(kept.size.width as i32),
            height: Fixed(kept.size.height as i32),
        }
    }

    pub(crate) fn size_in_steps(self) -> Size {
        Size::new(self.width.0.unsigned_abs(), self.height.0.unsigned_abs())
    }
}

impl From<Rect> for Area {
    fn from(Rect { x, y, size }: Rect) -> Self {
        Self::new(x.into(), y.into(), size.width.into(), size.height.into())
    }
}
