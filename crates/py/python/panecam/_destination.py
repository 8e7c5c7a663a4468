"""What `device` and `backend` stand for, with pyvirtualcam's names among them."""

import logging
import sys

from . import _native

DEFAULT_NAME = "panecam"

# Each backend's output, as the command would take it.
_OWN = {"v4l2loopback": "v4l2", "pipewire": "pipewire", "dshow": "dshow", "mf": "mf"}
# A program that names one of these only wants a camera, so it gets all that work.
_FOREIGN_BACKENDS = ("obs", "unitycapture")
_FOREIGN_DEVICES = ("OBS Virtual Camera", "Unity Video Capture")

BACKENDS_HERE = (
    *(("dshow", "mf") if sys.platform == "win32" else ("v4l2loopback", "pipewire")),
    *_FOREIGN_BACKENDS,
)


def resolve(device: str, backend: str | None) -> tuple[str, str]:
    """The name that apps list or the device's path, and the output."""
    if not backend or backend in _FOREIGN_BACKENDS:
        output = "camera"
    elif backend in _OWN:
        output = _OWN[backend]
    else:
        known = ", ".join(map(repr, BACKENDS_HERE))
        raise ValueError(f"backend must be None or one of {known}, not {backend!r}")
    if device.startswith("/"):
        if output not in ("camera", "v4l2"):
            raise ValueError(f"{backend} takes a name as its device, not a path")
        return device, f"v4l2:{device}"
    # PipeWire shows any name with nothing installed.
    is_foreign = device in _FOREIGN_DEVICES and output != "pipewire"
    if is_foreign and not _native.is_installed(device):
        logging.getLogger("panecam").warning(
            "apps list this camera as %r; to have it listed as %r, "
            "call panecam.install with that name",
            DEFAULT_NAME,
            device,
        )
        return DEFAULT_NAME, output
    return device, output
