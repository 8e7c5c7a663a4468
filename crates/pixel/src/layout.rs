use std::ops::Range;

use crate::{Error, Format, Rect, Rows, Size};

/// Where one plane lies in a sample. Bytes between `row_bytes` and `stride` are never written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Plane {
    pub offset: usize,
    pub stride: usize,
    pub row_bytes: usize,
    pub rows: u32,
}

impl Plane {
    pub fn end(&self) -> usize {
        self.offset + self.stride * self.rows as usize
    }
}

/// The place of every byte of a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    format: Format,
    size: Size,
    bottom_up: bool,
    planes: [Plane; 3],
}

impl Layout {
    /// Keeps every offset within 31 bits, for the shaders and for 32-bit programs.
    const MAX_STRIDE: usize = 1 << 17;

    /// A run of this many pixels fills whole words in every plane, and whole cache lines in the first.
    const BLOCK_PIXELS: u32 = 64;

    pub fn tight(format: Format, size: Size) -> Result<Self, Error> {
        let width = size.check_as_output()?.width as usize;
        Self::with_stride(format, size, format.first_row_bytes(width))
    }

    /// `stride` is the first plane's. NV12's chroma has the same, and I420's half of it.
    pub fn with_stride(format: Format, size: Size, stride: usize) -> Result<Self, Error> {
        let row_bytes = format.first_row_bytes(size.check_as_output()?.width as usize);
        if format.is_yuv() && size != size.to_even() {
            return Err(Error::OddSize(size));
        }
        if !(row_bytes..=Self::MAX_STRIDE).contains(&stride) {
            return Err(Error::Stride { stride, row_bytes });
        }
        let mut planes = [Plane::default(); 3];
        planes[0] = Plane { offset: 0, stride, row_bytes, rows: size.height };
        let chroma_planes = format.shape().chroma_planes;
        for index in 1..=chroma_planes {
            planes[index] = Plane {
                offset: planes[index - 1].end(),
                stride: stride.div_ceil(chroma_planes),
                row_bytes: row_bytes / chroma_planes,
                rows: size.height / 2,
            };
        }
        Ok(Self { format, size, bottom_up: format.shape().is_bottom_up, planes })
    }

    /// Sets the row order of every plane. Only `Dib24` is bottom-up unless told.
    pub fn with_bottom_up(self, bottom_up: bool) -> Self {
        Self { bottom_up, ..self }
    }

    /// The same sample with the shortest rows that start on whole words in every plane.
    pub fn word_aligned(&self) -> Self {
        let unit = 4 * self.format.shape().chroma_planes.max(1);
        Self::with_stride(self.format, self.size, self.planes[0].row_bytes.next_multiple_of(unit))
            .expect("only the stride differs, and it fits")
            .with_bottom_up(self.bottom_up)
    }

    /// The same sample with each plane's rows padded to a word, as GStreamer lays it out. Unlike in
    /// [`Self::word_aligned`], I420's chroma may then have more than half of the first stride.
    pub fn with_each_plane_padded(mut self) -> Self {
        let mut offset = 0;
        for plane in &mut self.planes[..self.format.plane_count()] {
            *plane = Plane { offset, stride: plane.row_bytes.next_multiple_of(4), ..*plane };
            offset = plane.end();
        }
        self
    }

    /// Whether every row starts and ends on a whole word.
    pub fn has_whole_words(&self) -> bool {
        self.planes().iter().all(|plane| (plane.stride | plane.row_bytes).is_multiple_of(4))
    }

    pub fn format(&self) -> Format {
        self.format
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn is_bottom_up(&self) -> bool {
        self.bottom_up
    }

    pub fn planes(&self) -> &[Plane] {
        &self.planes[..self.format.plane_count()]
    }

    pub fn byte_len(&self) -> usize {
        self.planes[self.format.plane_count() - 1].end()
    }

    pub fn check_buffer(&self, actual: usize) -> Result<(), Error> {
        let needed = self.byte_len();
        if actual < needed { Err(Error::ShortBuffer { actual, needed }) } else { Ok(()) }
    }

    /// The bytes of a plane's row, counted from the top of the picture.
    #[inline]
    pub fn row(&self, plane: usize, y: u32) -> Range<usize> {
        let plane = &self.planes[plane];
        let stored_row = if self.bottom_up { plane.rows - 1 - y } else { y };
        let start = plane.offset + stored_row as usize * plane.stride;
        start..start + plane.row_bytes
    }

    /// Clips a band to the picture, and widens it so that it splits no chroma row.
    pub fn whole_rows(&self, rows: Rows) -> Rows {
        let rows = rows.intersection(Rows::new(0, self.size.height)).range();
        let unit = if self.planes().len() > 1 { 2 } else { 1 };
        Rows::new(rows.start / unit * unit, rows.end.next_multiple_of(unit))
    }

    /// As [`Self::whole_rows`], and widens it sideways to what an engine can write by itself.
    pub fn whole_blocks(&self, area: Rect) -> Rect {
        let right = area.columns().end.next_multiple_of(Self::BLOCK_PIXELS).min(self.size.width);
        let x = (area.x / Self::BLOCK_PIXELS * Self::BLOCK_PIXELS).min(right);
        let rows = if area.is_empty() { Rows::NONE } else { self.whole_rows(area.rows()) };
        Rect { x, y: 0, size: Size::new(right - x, self.size.height) }.within_rows(rows)
    }

    /// The bytes of a plane's row that an area of whole blocks has.
    #[inline]
    pub fn row_in(&self, area: Rect, plane: usize, y: u32) -> Range<usize> {
        let (row, shape) = (self.row(plane, y), self.format.shape());
        let place = |x: u32| match plane {
            _ if x == self.size.width => row.end,
            0 => row.start + x as usize * shape.pixel_bytes,
            _ => row.start + x as usize / shape.chroma_planes,
        };
        place(area.x)..place(area.columns().end)
    }

    /// The runs of bytes that hold this band. Planes that touch make one, since on a GPU each copy
    /// waits for the last.
    pub fn spans(&self, rows: Rows) -> impl Iterator<Item = Range<usize>> {
        let mut spans = self.span_of_each_plane(rows).peekable();
        std::iter::from_fn(move || {
            let mut span = spans.next()?;
            while let Some(next) = spans.next_if(|next| next.start == span.end) {
                span.end = next.end;
            }
            Some(span)
        })
    }

    fn span_of_each_plane(&self, rows: Rows) -> impl Iterator<Item = Range<usize>> {
        self.rows_of_planes(rows).map(|(plane, rows)| {
            let (first, last) = (self.row(plane, rows.start), self.row(plane, rows.end - 1));
            first.start.min(last.start)..first.start.max(last.start) + self.planes[plane].stride
        })
    }

    /// Copies an area from a sample that differs from this layout in its strides at most, of which
    /// `part` is the bytes from `offset` on.
    pub fn copy_part(
        &self,
        target: &mut [u8],
        from: &Self,
        offset: usize,
        part: &[u8],
        area: Rect,
    ) {
        let area = self.whole_blocks(area);
        let mut copy = |place: usize, bytes: Range<usize>| {
            let (start, end) = (bytes.start.max(offset), bytes.end.min(offset + part.len()));
            if start < end {
                let target = &mut target[place + (start - bytes.start)..][..end - start];
                crate::cpu::copy(target, &part[start - offset..end - offset]);
            }
        };
        let is_tight = self.planes().iter().all(|plane| plane.stride == plane.row_bytes);
        if self == from && is_tight && area.size.width == self.size.width {
            return self.spans(area.rows()).for_each(|span| copy(span.start, span));
        }
        for (plane, rows) in self.rows_of_planes(area.rows()) {
            rows.for_each(|y| copy(self.row_in(area, plane, y).start, from.row_in(area, plane, y)));
        }
    }

    /// Copies a band from a sample that differs from this layout in its strides at most.
    pub fn copy_rows(&self, target: &mut [u8], from: &Self, source: &[u8], rows: Rows) {
        self.copy_part(target, from, 0, source, Rect::from(self.size).within_rows(rows));
    }

    /// Each plane's own rows in this band, unless that is empty.
    fn rows_of_planes(&self, rows: Rows) -> impl Iterator<Item = (usize, Range<u32>)> {
        let rows = self.whole_rows(rows).range();
        let planes = self.planes().iter().map(|plane| self.size.height / plane.rows).enumerate();
        let own_rows = move |(plane, step)| (plane, rows.start / step..rows.end / step);
        planes.map(own_rows).filter(|(_, rows)| !rows.is_empty())
    }
}
