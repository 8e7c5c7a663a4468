//! Reads an array where it lies, through the buffer protocol.
#![allow(unsafe_code)]

use panecam::{Frame, PixelFormat, Size};
use pyo3::buffer::{ElementType, PyUntypedBuffer};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

#[derive(Clone, Copy)]
pub(crate) struct Format {
    name: &'static str,
    pixels: PixelFormat,
    /// `None` for YUV, whose bytes may have any shape.
    channels: Option<usize>,
}

impl Format {
    pub(crate) fn named(wanted: &str) -> PyResult<Self> {
        let all = [
            ("RGB", PixelFormat::Rgb, Some(3)),
            ("BGR", PixelFormat::Bgr, Some(3)),
            ("RGBA", PixelFormat::Rgba, Some(4)),
            ("BGRA", PixelFormat::Bgra, Some(4)),
            ("GRAY", PixelFormat::Gray, Some(1)),
            ("I420", PixelFormat::I420, None),
            ("NV12", PixelFormat::Nv12, None),
            ("YUYV", PixelFormat::Yuyv, None),
            ("UYVY", PixelFormat::Uyvy, None),
        ];
        let (name, pixels, channels) = (all.into_iter().find(|(name, ..)| *name == wanted))
            .ok_or_else(|| PyValueError::new_err(format!("{wanted} is no panecam.PixelFormat")))?;
        Ok(Self { name, pixels, channels })
    }

    /// Refuses a size that no frame of this format can have.
    pub(crate) fn check(self, size: Size) -> Result<(), String> {
        let has_planes = matches!(self.pixels, PixelFormat::I420 | PixelFormat::Nv12);
        if self.channels.is_none() && (size.width % 2 == 1 || has_planes && size.height % 2 == 1) {
            let name = self.name;
            return Err(format!(
                "{size} is odd, which {name} cannot be; make it even, or send RGB"
            ));
        }
        Ok(())
    }
}

/// Keeps the array's memory in place, with or without the GIL.
pub(crate) struct Array {
    buffer: PyUntypedBuffer,
    format: Format,
    size: Size,
}

impl Array {
    pub(crate) fn borrow(object: &Bound<'_, PyAny>, format: Format, size: Size) -> PyResult<Self> {
        let byte = ElementType::UnsignedInteger { bytes: 1 };
        let buffer = PyUntypedBuffer::get(object).ok().filter(|buffer| {
            ElementType::from_format(buffer.format()) == byte && buffer.suboffsets().is_none()
        });
        let Some(buffer) = buffer else { return Err(wrong_type(object)?) };

        let Some(channels) = format.channels else {
            let advice = "make it so with numpy.ascontiguousarray";
            let scattered = || format!("a frame of {} must be contiguous; {advice}", format.name);
            let array = buffer.is_c_contiguous().then_some(Self { buffer, format, size });
            return array.ok_or_else(|| PyValueError::new_err(scattered()));
        };
        let full = [size.height as usize, size.width as usize, channels];
        let usual = &full[..if channels == 1 { 2 } else { 3 }];
        if buffer.shape() != full && buffer.shape() != usual {
            let tuple = |shape: &[usize]| format!("{shape:?}").replace('[', "(").replace(']', ")");
            let (name, usual, actual) = (format.name, tuple(usual), tuple(buffer.shape()));
            return Err(PyValueError::new_err(format!(
                "a frame of this {size} {name} camera has the shape {usual}, not {actual}; \
                 resize the frame, or open the camera with its size and fmt"
            )));
        }
        Ok(Self { buffer, format, size })
    }

    pub(crate) fn frame(&self) -> panecam::Result<Frame<'_>> {
        let (mut strides, mut lowest, mut len) = ([0; 3], 0, 1);
        if self.format.channels.is_none() {
            len = self.buffer.len_bytes();
        } else {
            let axes = self.buffer.strides().iter().zip(self.buffer.shape());
            for (axis, (&stride, &count)) in axes.enumerate() {
                let reach = stride * (count as isize - 1);
                (strides[axis], lowest, len) =
                    (stride, lowest + reach.min(0), len + reach.unsigned_abs());
            }
        }
        if len == 0 {
            return Frame::new(&[], self.format.pixels, self.size);
        }
        // SAFETY: the array has elements at both ends of this span, and they are parts of one
        // allocation, which stays while the buffer is held. Another thread that writes to it
        // meanwhile can garble the picture, but pixels never steer an address.
        let bytes = unsafe {
            std::slice::from_raw_parts(self.buffer.buf_ptr().cast::<u8>().offset(lowest), len)
        };
        match self.format.channels {
            Some(_) => Frame::with_strides(bytes, self.format.pixels, self.size, strides),
            None => Frame::new(bytes, self.format.pixels, self.size),
        }
    }
}

fn wrong_type(object: &Bound<'_, PyAny>) -> PyResult<PyErr> {
    let kind = object.get_type().name()?;
    let problem = match object.getattr("dtype") {
        Ok(dtype) if kind == "ndarray" => {
            format!("one of {dtype}; scale it to 0..255 and call .astype(numpy.uint8)")
        }
        _ => format!("{kind}; convert it with numpy.asarray"),
    };
    Ok(PyTypeError::new_err(format!("a frame must be an array of uint8, not {problem}")))
}
