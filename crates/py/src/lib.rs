//! `panecam._native`. The Python half has the public names, and checks what it can.

mod array;
mod messages;
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(windows), path = "linux/mod.rs")]
mod system;
mod wording;

use std::sync::{Mutex, MutexGuard, PoisonError};

use panecam::{CameraOptions, ErrorKind, Fit, FrameRate, Output, Setup, SetupOptions, Size};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pyo3::import_exception!(panecam._errors, Error);
pyo3::import_exception!(panecam._errors, ArgumentError);

fn raise(error: panecam::Error) -> PyErr {
    let message = error.to_string();
    let kind = match error.kind() {
        ErrorKind::InvalidSettings | ErrorKind::InvalidData => {
            return PyValueError::new_err(message);
        }
        ErrorKind::Unavailable => "unavailable",
        ErrorKind::Busy => "busy",
        ErrorKind::PermissionDenied | ErrorKind::Cancelled => "permission_denied",
        ErrorKind::NotFound => "not_found",
        ErrorKind::Io => "io",
        _ => "internal",
    };
    Error::new_err((message, kind))
}

fn raise_on_opening(error: panecam::Error) -> PyErr {
    match error.kind() {
        ErrorKind::InvalidSettings => ArgumentError::new_err(error.to_string()),
        _ => raise(error),
    }
}

/// Apps want YUV, whose sides are even. Cutting off an odd row or column keeps the rest sharp.
fn options_for(frame: Size) -> CameraOptions {
    let even = |side: u32| (side & !1).max(2);
    let size = Size::new(even(frame.width), even(frame.height));
    let mut options = CameraOptions::new(size);
    options.conversion.crop.right = frame.width.saturating_sub(size.width);
    options.conversion.crop.bottom = frame.height.saturating_sub(size.height);
    // A side of 1 has to grow instead, and must not leave bars.
    if frame.width.min(frame.height) == 1 {
        options.conversion.fit = Fit::Stretch;
    }
    options
}

/// Its lock is taken only without the GIL, so neither ever waits for the other.
#[pyclass(frozen, module = "panecam._native")]
struct Camera {
    /// The camera, or why it was closed.
    state: Mutex<Result<panecam::Camera, String>>,
    size: Size,
    format: array::Format,
    /// The camera system that most apps will read.
    #[pyo3(get)]
    backend: &'static str,
}

impl Camera {
    fn state(&self) -> MutexGuard<'_, Result<panecam::Camera, String>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut panecam::Camera) -> T + Send,
    ) -> PyResult<T> {
        let outcome = py.detach(|| self.state().as_mut().map(work).map_err(|why| why.clone()));
        messages::deliver(py)?;
        outcome.map_err(|why| Error::new_err((why, "closed")))
    }
}

#[pymethods]
impl Camera {
    #[new]
    fn open(
        py: Python<'_>,
        size: (u32, u32),
        rate: (u32, u32),
        format: &str,
        name: String,
        output: &str,
    ) -> PyResult<Self> {
        let (size, format) = (Size::new(size.0, size.1), array::Format::named(format)?);
        format.check(size).map_err(ArgumentError::new_err)?;
        let opened = py.detach(|| {
            let mut options = options_for(size);
            options.name = name;
            options.frame_rate = FrameRate::new(rate.0, rate.1)?;
            system::open(options, Output::parse(output)?)
        });
        messages::deliver(py)?;
        let (camera, output) = opened.map_err(raise_on_opening)?;
        let backend = match output {
            Output::PipeWire => "pipewire",
            Output::DirectShow => "dshow",
            Output::MediaFoundation => "mf",
            _ => "v4l2loopback",
        };
        Ok(Self { state: Mutex::new(Ok(camera)), size, format, backend })
    }

    fn send(&self, py: Python<'_>, frame: &Bound<'_, PyAny>) -> PyResult<()> {
        let array = array::Array::borrow(frame, self.format, self.size)?;
        let frame = array.frame().map_err(raise)?;
        self.with(py, |camera| camera.send(frame))?.map_err(raise)
    }

    fn wait_for_next_frame(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, panecam::Camera::wait_for_next_frame)
    }

    fn is_being_read(&self, py: Python<'_>) -> PyResult<Option<bool>> {
        self.with(py, |camera| camera.is_being_read())
    }

    fn close(&self, py: Python<'_>, why: &str) -> PyResult<()> {
        let outcome = py.detach(|| match &mut *self.state() {
            Err(_) => Ok(()),
            state => {
                std::mem::replace(state, Err(why.into())).map_or(Ok(()), panecam::Camera::close)
            }
        });
        messages::deliver(py)?;
        outcome.map_err(raise)
    }
}

/// Installs or uninstalls, and returns the changes.
#[pyfunction]
fn set_up(py: Python<'_>, adds: bool, name: String, system: bool) -> PyResult<Vec<String>> {
    let mut options = SetupOptions::default();
    (options.name, options.system) = (name, system);
    let changes = py.detach(|| {
        let setup =
            if adds { Setup::plan_install(&options) } else { Setup::plan_uninstall(&options) }?;
        let changes = setup.changes().to_vec();
        setup.apply().map(|()| changes)
    });
    messages::deliver(py)?;
    changes.map_err(raise)
}

/// Whether there is a camera of this name that we can feed.
#[pyfunction]
fn is_installed(name: &str) -> bool {
    system::is_installed(name)
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    panecam::NextStep::set_wording(wording::for_python);
    messages::collect();
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<Camera>()?;
    module.add_function(wrap_pyfunction!(is_installed, module)?)?;
    module.add_function(wrap_pyfunction!(set_up, module)?)
}
