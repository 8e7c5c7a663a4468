//! The user's own words on the placeholder, in the system's fonts.

use panecam_base::{Error, ErrorKind, Result};
use panecam_pixel::{Bitmap, Card, Size};
use parley::{
    Alignment, FontContext, FontFamilyName, GenericFamily, Layout, LayoutContext, OverflowWrap,
    PositionedLayoutItem, StyleProperty,
};
use vello_cpu::color::AlphaColor;
use vello_cpu::kurbo::{Affine, Rect};
use vello_cpu::{Glyph, Pixmap, RenderContext, Resources};

const CARD: Size = Size::new(1920, 1080);
/// A font's size to begin with, in widths of the picture. It is as large as "No signal".
const FONT_SIZE: f32 = 1.0 / 16.0;
const LINE_WIDTH: f32 = 0.9;

/// In the middle of a plain card, or on a band at the foot of an image.
pub fn draw(text: &str, image: Option<Bitmap>) -> Result<Bitmap> {
    let has_image = image.is_some();
    let mut bitmap =
        image.map_or_else(|| Bitmap::filled(CARD, Card::BACKGROUND).map_err(Error::plan), Ok)?;
    let size = bitmap.size();
    let room = size.height as f32 * if has_image { 0.25 } else { 0.8 };
    let mut fonts = FontContext::new();
    let mut families = vec![GenericFamily::SansSerif.into()];
    let mut layout = lay_out(text, &mut fonts, &families, size.width as f32, room);
    if check_fonts(text, &layout).is_err() {
        // The system names one font for each script, which need not have all of it.
        let names = fonts.collection.family_names();
        families.extend(names.map(|name| FontFamilyName::Named(name.to_owned().into())));
        layout = lay_out(text, &mut fonts, &families, size.width as f32, room);
        check_fonts(text, &layout)?;
    }
    let height = ((layout.height() + size.height as f32 / 20.0) as u32).clamp(1, size.height);
    let band = paint(&layout, Size::new(size.width, height));
    let top = (size.height - height) / if has_image { 1 } else { 2 };
    for (y, row) in (top..).zip(band.data().chunks(size.width as usize)) {
        for (to, from) in bitmap.row_mut(y).iter_mut().zip(row) {
            *to = [from.b, from.g, from.r, u8::MAX];
        }
    }
    Ok(bitmap)
}

/// As large as fits.
fn lay_out(
    text: &str,
    fonts: &mut FontContext,
    families: &[FontFamilyName<'_>],
    width: f32,
    room: f32,
) -> Layout<()> {
    let mut context = LayoutContext::new();
    let mut font_size = width * FONT_SIZE;
    loop {
        let mut builder = context.ranged_builder(fonts, text, 1.0, true);
        builder.push_default(families);
        builder.push_default(StyleProperty::FontSize(font_size));
        builder.push_default(StyleProperty::OverflowWrap(OverflowWrap::Anywhere));
        let mut layout = builder.build(text);
        layout.set_alignment(Alignment::Center, Default::default());
        layout.break_all_lines(Some(width * LINE_WIDTH));
        if layout.height() <= room || font_size < 1.0 {
            return layout;
        }
        font_size *= 0.85;
    }
}

/// Viewers would get an empty box for a character that no font has.
fn check_fonts(text: &str, layout: &Layout<()>) -> Result<()> {
    let mut is_drawn = vec![false; text.len()];
    for run in layout.lines().flat_map(|line| line.runs()) {
        for cluster in run.clusters() {
            is_drawn[cluster.text_range()].fill(cluster.glyphs().all(|glyph| glyph.id != 0));
        }
    }
    let missing = text.char_indices().find(|(at, it)| !is_drawn[*at] && !it.is_whitespace());
    missing.map_or(Ok(()), |(_, character)| {
        let message = format!(
            "no installed font has {character:?}, which is in the placeholder's words; install \
             one that has it, or change the words"
        );
        Err(Error::new(ErrorKind::NotFound, message))
    })
}

fn paint(layout: &Layout<()>, band: Size) -> Pixmap {
    let (width, height) = (band.width as u16, band.height as u16);
    let color = |[red, green, blue]: [u8; 3]| AlphaColor::from_rgb8(red, green, blue);
    let (mut canvas, mut resources) = (RenderContext::new(width, height), Resources::new());
    canvas.set_paint(color(Card::BACKGROUND));
    canvas.fill_rect(&Rect::new(0.0, 0.0, width.into(), height.into()));
    canvas.set_paint(color(Card::INK));
    let margins = [f32::from(width) * (1.0 - LINE_WIDTH), f32::from(height) - layout.height()];
    let [left, top] = margins.map(|both| f64::from(both / 2.0).round());
    canvas.set_transform(Affine::translate((left, top)));
    for item in layout.lines().flat_map(|line| line.items()) {
        let PositionedLayoutItem::GlyphRun(glyphs) = item else { continue };
        let run = glyphs.run();
        let variations: Vec<_> = run.normalized_coords().iter().map(|it| it.to_bits()).collect();
        let drawn = (canvas.glyph_run(&mut resources, run.font()))
            .font_size(run.font_size())
            .hint(false)
            .normalized_coords(&variations)
            .fill_glyphs(glyphs.positioned_glyphs().map(|it| Glyph {
                id: it.id,
                x: it.x,
                y: it.y,
            }));
        if let Err(error) = drawn {
            log::warn!("some of the placeholder's words are left blank: {error:?}");
        }
    }
    canvas.flush();
    let mut pixmap = Pixmap::new(width, height);
    canvas.render(&mut pixmap, &mut resources);
    pixmap
}
