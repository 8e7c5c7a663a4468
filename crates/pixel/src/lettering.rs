//! A tiny stroke font, so that cards and the test pattern need no font file.
//!
//! It has the digits and only those letters that the cards use. Units are a tenth of a capital's
//! height, with y rising from the baseline.

use crate::Bitmap;

type Point = (f32, f32);

enum Stroke {
    Line(Point, Point),
    /// Centre, radii, and the first and last angle in degrees, anticlockwise from the right.
    Arc(Point, Point, f32, f32),
}
use Stroke::{Arc, Line};

const HALF_THICKNESS: f32 = 0.6;
const SPACING: f32 = 2.8;
const BOWL: Stroke = Arc((3.2, 3.4), (3.2, 3.5), 0.0, 360.0);
const SHOULDER: Stroke = Arc((2.7, 4.1), (2.7, 2.8), 0.0, 180.0);

/// A character's width and strokes.
#[rustfmt::skip]
fn glyph(character: char) -> (f32, &'static [Stroke]) {
    match character {
        'N' => (7.2, &[Line((0., 0.), (0., 10.)), Line((0., 10.), (7.2, 0.)), Line((7.2, 0.), (7.2, 10.))]),
        'R' => (6., &[Line((0., 0.), (0., 10.)), Line((0., 10.), (3., 10.)), Arc((3., 7.3), (2.8, 2.7), -90., 90.),
            Line((0., 4.6), (3., 4.6)), Line((3., 4.6), (6., 0.))]),
        'a' => (6.4, &[BOWL, Line((6.4, 0.), (6.4, 6.8))]),
        'e' => (6.4, &[Arc((3.2, 3.4), (3.2, 3.5), 0., 320.), Line((0., 3.4), (6.4, 3.4))]),
        'g' => (6.4, &[BOWL, Line((6.4, 6.8), (6.4, -0.6)), Arc((3.3, -0.6), (3.1, 2.8), 210., 360.)]),
        'h' => (5.4, &[Line((0., 0.), (0., 10.4)), SHOULDER, Line((5.4, 0.), (5.4, 4.1))]),
        'i' => (0., &[Line((0., 0.), (0., 6.8)), Arc((0., 9.7), (0.2, 0.2), 0., 360.)]),
        'l' => (0., &[Line((0., 0.), (0., 10.4))]),
        'n' => (5.4, &[Line((0., 0.), (0., 6.8)), SHOULDER, Line((5.4, 0.), (5.4, 4.1))]),
        'o' => (6.4, &[BOWL]),
        'p' => (6.4, &[BOWL, Line((0., 6.8), (0., -3.4))]),
        'r' => (3., &[Line((0., 0.), (0., 6.8)), Arc((2.7, 4.1), (2.7, 2.8), 80., 180.)]),
        's' => (4.4, &[Arc((2.3, 5.2), (2.1, 1.7), 30., 260.), Arc((2.1, 1.7), (2.3, 1.8), -155., 85.)]),
        't' => (3.4, &[Line((1.4, 0.), (1.4, 9.2)), Line((-0.2, 6.8), (3.4, 6.8))]),
        '信' => (12., &[Line((2.8, 11.4), (0., 5.6)), Line((1.8, 8.4), (1.8, -1.4)), Line((5.6, 11.2), (10.6, 11.2)),
            Line((4.2, 8.9), (12., 8.9)), Line((5.4, 6.6), (10.8, 6.6)), Line((5.4, 4.3), (10.8, 4.3)), Line((5.4, 2.), (10.8, 2.)),
            Line((5.4, 2.), (5.4, -1.4)), Line((10.8, 2.), (10.8, -1.4)), Line((5.4, -0.8), (10.8, -0.8))]),
        '号' => (12., &[Line((2.4, 11.), (9.6, 11.)), Line((2.4, 11.), (2.4, 7.8)), Line((9.6, 11.), (9.6, 7.8)),
            Line((2.4, 7.8), (9.6, 7.8)), Line((0., 5.3), (12., 5.3)), Line((3.6, 5.3), (2.8, 2.6)), Line((2.8, 2.6), (9.8, 2.6)),
            Line((9.8, 2.6), (9.6, 0.4)), Arc((7.9, 0.4), (1.7, 1.7), -90., 0.), Line((7.9, -1.3), (5.8, -1.3))]),
        'な' => (11., &[Line((0., 8.4), (5.8, 8.8)), Line((3.8, 11.), (2.8, 7.2)), Line((2.8, 7.2), (0.4, 2.8)),
            Line((8.2, 8.4), (11., 6.6)), Line((7.4, 5.8), (7.6, 0.8)), Arc((5.3, 0.8), (2.3, 1.7), 70., 360.),
            Line((6.1, 2.4), (8.4, 1.7)), Line((8.4, 1.7), (10.8, 0.))]),
        'し' => (8.4, &[Line((0.8, 10.6), (0.6, 2.4)), Arc((3.6, 2.4), (3., 3.2), 180., 270.), Arc((3.6, 4.6), (5.2, 5.4), 270., 338.)]),
        '0' => (6., &[Arc((3., 5.), (3., 5.), 0., 360.)]),
        '1' => (6., &[Line((3.6, 0.), (3.6, 10.)), Line((3.6, 10.), (1., 8.))]),
        '2' => (6., &[Arc((3., 7.2), (2.8, 2.8), -40., 165.), Line((5.15, 5.4), (0., 0.)), Line((0., 0.), (6., 0.))]),
        '3' => (6., &[Arc((2.9, 7.65), (2.6, 2.35), -90., 155.), Arc((2.9, 2.65), (3., 2.65), -155., 90.)]),
        '4' => (6., &[Line((4.6, 0.), (4.6, 10.)), Line((4.6, 10.), (0., 2.8)), Line((0., 2.8), (6., 2.8))]),
        '5' => (6., &[Line((5.4, 10.), (1.2, 10.)), Line((1.2, 10.), (0.7, 5.5)), Arc((2.8, 3.2), (3.2, 3.2), -145., 131.)]),
        '6' => (6., &[Arc((3., 3.), (3., 3.), 0., 360.), Line((0.4, 4.5), (3.8, 10.))]),
        '7' => (6., &[Line((0., 10.), (6., 10.)), Line((6., 10.), (1.8, 0.))]),
        '8' => (6., &[Arc((3., 7.7), (2.5, 2.3), 0., 360.), Arc((3., 2.7), (3., 2.7), 0., 360.)]),
        '9' => (6., &[Arc((3., 7.), (3., 3.), 0., 360.), Line((5.6, 5.5), (2.2, 0.))]),
        _ => (2.5, &[]),
    }
}

/// Draws one line of text around `centre`, with capitals `height` pixels tall.
pub fn draw(bitmap: &mut Bitmap, text: &str, centre: Point, height: f32, color: [u8; 3]) {
    const ARC_SEGMENTS: u8 = 24;
    let unit = height / 10.0;
    let width = text.chars().map(|character| glyph(character).0 + SPACING).sum::<f32>() - SPACING;
    let mut left = -width / 2.0;
    for (advance, strokes) in text.chars().map(glyph) {
        let place = |(x, y): Point| (centre.0 + (left + x) * unit, centre.1 + (5.0 - y) * unit);
        let mut line =
            |from, to| segment(bitmap, place(from), place(to), HALF_THICKNESS * unit, color);
        for stroke in strokes {
            match *stroke {
                Line(from, to) => line(from, to),
                Arc((x, y), radii, first, last) => {
                    let point = |step: u8| {
                        let degrees =
                            first + (last - first) * f32::from(step) / f32::from(ARC_SEGMENTS);
                        let (sin, cos) = degrees.to_radians().sin_cos();
                        (x + radii.0 * cos, y + radii.1 * sin)
                    };
                    (0..ARC_SEGMENTS).for_each(|step| line(point(step), point(step + 1)));
                }
            }
        }
        left += advance + SPACING;
    }
}

/// Only ever lightens, so that overlapping strokes keep smooth edges.
fn segment(bitmap: &mut Bitmap, from: Point, to: Point, radius: f32, [red, green, blue]: [u8; 3]) {
    let span = |a: f32, b: f32, limit: u32| {
        (a.min(b) - radius - 1.0) as u32..((a.max(b) + radius + 2.0) as u32).min(limit)
    };
    let (size, along) = (bitmap.size(), (to.0 - from.0, to.1 - from.1));
    let length_squared = along.0 * along.0 + along.1 * along.1;
    for y in span(from.1, to.1, size.height) {
        let row = bitmap.row_mut(y);
        for x in span(from.0, to.0, size.width) {
            let offset = (x as f32 + 0.5 - from.0, y as f32 + 0.5 - from.1);
            let nearest =
                ((offset.0 * along.0 + offset.1 * along.1) / length_squared).clamp(0.0, 1.0);
            let (dx, dy) = (offset.0 - nearest * along.0, offset.1 - nearest * along.1);
            let coverage = (radius + 0.5 - (dx * dx + dy * dy).sqrt()).clamp(0.0, 1.0);
            for (value, ink) in row[x as usize].iter_mut().zip([blue, green, red]) {
                *value = (*value).max((f32::from(ink) * coverage) as u8);
            }
        }
    }
}
