"""The installed package on a machine that has v4l2loopback, and lacks PipeWire.

`test_camera.py` starts this inside `rigs/v4l2`. NumPy would be slow to load there.
"""

import contextlib
import importlib
import os
import subprocess
import sys
import time
import unittest
from pathlib import Path

WIDTH, HEIGHT = 64, 48
PATIENCE = 60
LIBRARY = Path("/usr/lib/x86_64-linux-gnu/libpipewire-0.3.so.0")


@contextlib.contextmanager
def without_the_library():
    # Only there do changes to files stay in memory.
    if "guest / overlay" not in Path("/proc/mounts").read_text():
        sys.exit("run this inside rigs/v4l2")
    target = LIBRARY.readlink()
    LIBRARY.unlink()
    try:
        yield
    finally:
        LIBRARY.symlink_to(target)


def is_library_loaded():
    return "libpipewire" in Path("/proc/self/maps").read_text()


def chequers(width, height):
    """Black and white in turn, which any scaling would blur."""
    levels = bytes(255 * ((x + y) % 2) for y in range(height) for x in range(width))
    return memoryview(levels).cast("B", (height, width))


class WithoutPipeWire(unittest.TestCase):
    def assert_feeds(self, panecam, device, path):
        # In YUYV of limited range.
        luma = chequers(WIDTH, HEIGHT).tobytes()
        wanted = b"".join(b"\xeb\x80" if level else b"\x10\x80" for level in luma)
        odd = WIDTH + 1, HEIGHT + 1
        with panecam.Camera(*odd, fmt=panecam.PixelFormat.GRAY, device=device) as cam:
            self.assertEqual(cam.backend, "v4l2loopback")
            cam.send(chequers(*odd))
            deadline = time.monotonic() + PATIENCE
            with open(path, "rb", buffering=0) as reader:
                while reader.read(2 * len(wanted)) != wanted:
                    self.assertLess(time.monotonic(), deadline, device)

    def assert_unavailable(self, panecam, backend, words):
        with self.assertRaisesRegex(panecam.Error, words) as failure:
            panecam.Camera(WIDTH, HEIGHT, backend=backend)
        self.assertEqual(failure.exception.kind, "unavailable")

    # One test, since a library that has been loaded stays so.
    def test_a_device_is_fed_before_and_after_the_library_is_installed(self):
        with without_the_library():
            panecam = importlib.import_module("panecam")
            missing = r"libpipewire-0\.3\.so\.0: .*No such file.*apt install pipewire"
            no_device = "no v4l2loopback device.*python -m panecam install"
            self.assert_unavailable(panecam, None, f"{no_device}.*{missing}")
            self.assert_unavailable(panecam, "pipewire", f"{missing}.*another backend")

            module = os.environ["V4L2LOOPBACK_MODULE"]
            labels = 'card_label="panecam,Unity Video Capture"'
            options = ["video_nr=0,1", "exclusive_caps=1,1", labels]
            subprocess.run(["insmod", module, *options], check=True)
            self.assert_feeds(panecam, "OBS Virtual Camera", "/dev/video0")
            self.assert_feeds(panecam, "Unity Video Capture", "/dev/video1")
            self.assert_feeds(panecam, "/dev/video1", "/dev/video1")
            self.assertFalse(is_library_loaded())

        # There is still no server.
        self.assert_feeds(panecam, None, "/dev/video0")
        self.assertTrue(is_library_loaded())


if __name__ == "__main__":
    unittest.main()
