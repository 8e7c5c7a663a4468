"""What programs import from `pyvirtualcam.camera`."""

from functools import partial

from ._camera import Camera, PixelFormat
from ._destination import BACKENDS_HERE

__all__ = ["BACKENDS", "Camera", "PixelFormat"]

# Programs look up in it which names they may pass as `backend`.
BACKENDS = {name: partial(Camera, backend=name) for name in BACKENDS_HERE}
