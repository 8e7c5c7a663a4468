"""A virtual camera for NumPy arrays, on Windows and Linux.

with panecam.Camera(1280, 720, fps=30) as cam:
    while True:
        cam.send(frame)
        cam.sleep_until_next_frame()
"""

from . import _native
from . import camera as camera
from ._camera import Camera, PixelFormat
from ._errors import ArgumentError, Error
from ._setup import install, uninstall

__all__ = ["ArgumentError", "Camera", "Error", "PixelFormat", "install", "uninstall"]
__version__ = _native.VERSION

# So that tracebacks and pickles hold the public names, and the modules can change.
Camera.__module__ = PixelFormat.__module__ = __name__
ArgumentError.__module__ = Error.__module__ = __name__
