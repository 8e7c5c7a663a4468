from __future__ import annotations

import contextlib
import enum
import math
import operator
import os
import threading
import time
import weakref
from collections import deque
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Self

from . import _native
from ._destination import DEFAULT_NAME, resolve
from ._errors import ArgumentError, Error

if TYPE_CHECKING:
    from numpy.typing import NDArray

# The newest camera on each device, so that a cell that is run again can take over.
_owners: weakref.WeakValueDictionary[str, Camera] = weakref.WeakValueDictionary()
_opening = threading.RLock()


class PixelFormat(enum.Enum):
    """The last axis of a frame. Alpha is ignored, and GRAY needs no such axis.

    A frame of YUV is a contiguous array of any shape, in BT.601 of limited range.
    """

    RGB = "RGB"
    BGR = "BGR"
    RGBA = "RGBA"
    BGRA = "BGRA"
    GRAY = "GRAY"
    I420 = "I420"
    NV12 = "NV12"
    YUYV = "YUYV"
    UYVY = "UYVY"

    def __str__(self) -> str:
        return self.name


class Camera:
    """A virtual camera that shows the arrays that it is sent.

    Apps get the newest frame `fps` times a second, however often one is sent.

    Args:
        width: Up to 7680. If it is odd, apps do not get the last column.
        height: Up to 4320. If it is odd, apps do not get the last row.
        fps: Above 0. Apps get from 1 to 240 frames a second.
        fmt: What the arrays hold.
        device: The name that apps list the camera under, or the path of a
            v4l2loopback device. If this process has it open, that camera is closed.
            "OBS Virtual Camera" and "Unity Video Capture" stand for "panecam", unless
            a camera that panecam can feed is installed under that name.
        backend: "v4l2loopback", "pipewire", "dshow" or "mf". By default, all that work;
            so too with "", "obs" and "unitycapture".
        print_fps: Print `current_fps` once a second.

    Raises:
        ArgumentError: An argument has the wrong type or is out of range.
        Error: The device is busy, or no camera system works.
    """

    def __init__(
        self,
        width: int,
        height: int,
        fps: float = 30,
        *,
        fmt: PixelFormat = PixelFormat.RGB,
        device: str | os.PathLike[str] | None = None,
        backend: str | None = None,
        print_fps: bool = False,
    ) -> None:
        try:
            self._size = _side("width", width), _side("height", height)
            rate, self._periods = _rate(fps)
            self._fmt = PixelFormat(fmt)
            self._device = DEFAULT_NAME if device is None else os.fspath(device)
            place, output = resolve(self._device, backend)
        except (TypeError, ValueError) as error:
            raise ArgumentError(str(error)) from None
        self._fps = fps
        self._backend = backend
        name = DEFAULT_NAME if place.startswith("/") else place
        self._frames_sent = 0
        self._send_times: deque[float] = deque(maxlen=30)
        self._printed_at = time.perf_counter() if print_fps else None

        with _opening:
            if (older := _owners.get(place)) is not None:
                # Whatever went wrong with that one is no concern of this one.
                with contextlib.suppress(Error):
                    older._native.close("a newer Camera has taken over this device")
            self._native: _native.Camera = _native.Camera(
                self._size, rate, self._fmt.name, name, output
            )
            _owners[place] = self
        # Also at exit, so that readers are not left with the last picture.
        weakref.finalize(self, _close_in, os.getpid(), self._native)

    def send(self, frame: NDArray[Any] | memoryview) -> None:
        """Shows a frame from now on.

        It is an array of uint8 with the shape (height, width, channels), or any view
        with that shape; for YUV, see `PixelFormat`. It is read once, where it lies and
        without the GIL, and may be changed as soon as this returns.

        Raises:
            TypeError: It is no array of uint8.
            ValueError: It has another shape.
            Error: The camera is closed, or has failed.
        """
        self._native.send(frame)
        self._frames_sent += 1
        now = time.perf_counter()
        self._send_times.append(now)
        if self._printed_at is not None and now - self._printed_at >= 1:
            self._printed_at = now
            print(f"{self.current_fps:.1f} fps")

    def sleep_until_next_frame(self) -> None:
        """Sleeps until the next frame is due, or not at all if it already is."""
        for _ in range(self._periods):
            self._native.wait_for_next_frame()

    def close(self) -> None:
        """Closes the camera. It does no harm to call this again."""
        self._native.close("the camera is closed; open another")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return (
            f"panecam.Camera({self.width}, {self.height}, fps={self.fps}, "
            f"fmt=PixelFormat.{self.fmt}, device={self.device!r})"
        )

    @property
    def is_being_read(self) -> bool | None:
        """Whether an app is reading the camera; None if that is not known."""
        return self._native.is_being_read()

    @property
    def width(self) -> int:
        """In pixels."""
        return self._size[0]

    @property
    def height(self) -> int:
        """In pixels."""
        return self._size[1]

    @property
    def fps(self) -> float:
        """The rate that was asked for."""
        return self._fps

    @property
    def fmt(self) -> PixelFormat:
        """What the arrays hold."""
        return self._fmt

    @property
    def native_fmt(self) -> PixelFormat | None:
        """None, as in pyvirtualcam when there is no such format: each app chooses."""
        return None

    @property
    def device(self) -> str:
        """The name or the path that was given, or else "panecam"."""
        return self._device

    @property
    def backend(self) -> str:
        """The one that was given, or else the one in use that most apps read."""
        return self._backend or self._native.backend

    @property
    def frames_sent(self) -> int:
        """How many calls of `send` have succeeded."""
        return self._frames_sent

    @property
    def current_fps(self) -> float:
        """The rate of the latest calls of `send`; `fps` until there have been two."""
        times = self._send_times
        elapsed = times[-1] - times[0] if times else 0
        return (len(times) - 1) / elapsed if elapsed else self._fps


def _side(name: str, pixels: int) -> int:
    try:
        pixels = operator.index(pixels)
    except TypeError:
        raise TypeError(f"{name} must be an int, not {pixels!r}") from None
    if not 0 < pixels < 2**32:
        raise ValueError(f"{name} cannot be {pixels}; use a size up to 7680x4320")
    return pixels


def _rate(fps: float) -> tuple[tuple[int, int], int]:
    """The camera's rate, and how many of its frames pass for each of the program's."""
    if not 0 < fps < math.inf:
        raise ValueError(f"fps must be above 0, not {fps}; 30 is usual")
    wanted = Fraction(float(fps))
    periods = math.ceil(1 / wanted)
    rate = min(wanted * periods, Fraction(240))
    return rate.limit_denominator(1001).as_integer_ratio(), periods


def _close_in(process: int, camera: _native.Camera) -> None:
    # A forked child has none of the camera's threads.
    if os.getpid() == process:
        with contextlib.suppress(Error):
            camera.close("the program is ending")
