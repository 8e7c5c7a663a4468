"""The installed package, read by another program.

These run inside `rigs/desktop` or `rigs/windows`; `cargo xtask test --all` starts them.
"""

import contextlib
import importlib.metadata
import io
import os
import pickle
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import time
import tracemalloc
import unittest
from pathlib import Path
from unittest import mock

import numpy as np

import panecam
from panecam import Camera, PixelFormat

NAME = "from-python"
WIDTH, HEIGHT = 64, 48
IS_WINDOWS = sys.platform == "win32"
BACKEND = "dshow" if IS_WINDOWS else "pipewire"
PATIENCE = 60


def setUpModule():
    if IS_WINDOWS:
        # Wine shows apps only the cameras of all users.
        command = [
            sys.executable,
            *f"-m panecam install --system --name {NAME}".split(),
        ]
        subprocess.run(command, check=True, capture_output=True, input=b"")
        assert panecam.install(NAME, system=True) == []


def tearDownModule():
    if IS_WINDOWS:
        assert panecam.uninstall(NAME, system=True)


@contextlib.contextmanager
def installed(name):
    """On Linux, PipeWire needs nothing installed."""
    if IS_WINDOWS:
        panecam.install(name, system=True)
    try:
        yield
    finally:
        if IS_WINDOWS:
            panecam.uninstall(name, system=True)


def camera(**options):
    return Camera(WIDTH, HEIGHT, device=NAME, backend=BACKEND, **options)


def noise(*shape):
    return np.random.default_rng().integers(256, size=shape, dtype=np.uint8)


def read(count=3, name=NAME, height=HEIGHT):
    """The RGB frames that an app gets."""
    with tempfile.TemporaryDirectory() as folder:
        if IS_WINDOWS:
            command = [os.environ["WINDOWS_FFMPEG_64"]]
            words = f"""-nostdin -f dshow -pixel_format bgr24 -i "video={name}"
                -frames:v {count} -f rawvideo frames.raw"""
        else:
            command = ["gst-launch-1.0"]
            words = f"""pipewiresrc target-object="{name}" num-buffers={count}
                ! video/x-raw,format=BGRA,width={WIDTH},height={height}
                ! videoconvert ! video/x-raw,format=BGR ! filesink location=frames.raw"""
        quiet = {"capture_output": True, "input": b"", "timeout": PATIENCE}
        subprocess.run(command + shlex.split(words), cwd=folder, check=True, **quiet)
        frames = np.fromfile(Path(folder, "frames.raw"), np.uint8)
    return frames.reshape(count, height, WIDTH, 3)[..., ::-1]


def wait_until(is_true):
    deadline = time.monotonic() + PATIENCE
    while not is_true():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Sending(unittest.TestCase):
    def assert_shows(self, rgb):
        np.testing.assert_array_equal(read()[-1], rgb)

    def test_every_format_arrives_exactly(self):
        rgba = noise(HEIGHT, WIDTH, 4)
        for fmt, channels in [
            (PixelFormat.RGB, [0, 1, 2]),
            (PixelFormat.BGR, [2, 1, 0]),
            (PixelFormat.RGBA, [0, 1, 2, 3]),
            (PixelFormat.BGRA, [2, 1, 0, 3]),
            (PixelFormat.GRAY, 0),
        ]:
            with self.subTest(fmt), camera(fmt=fmt) as cam:
                cam.send(np.ascontiguousarray(rgba[..., channels]))
                self.assert_shows(rgba[..., [0, 0, 0] if channels == 0 else [0, 1, 2]])

    def test_yuv_of_any_shape_gives_its_colour(self):
        (y, u, v), blocks = (123, 91, 175), WIDTH * HEIGHT // 4
        for fmt, values, shape in [
            (PixelFormat.I420, [y] * 4 * blocks + [u] * blocks + [v] * blocks, -1),
            (PixelFormat.NV12, [y] * 4 * blocks + [u, v] * blocks, (-1, WIDTH)),
            (PixelFormat.YUYV, [y, u, y, v] * 2 * blocks, (HEIGHT, WIDTH, 2)),
            (PixelFormat.UYVY, [u, y, v, y] * 2 * blocks, (HEIGHT, -1)),
        ]:
            with self.subTest(fmt), camera(fmt=fmt) as cam:
                frame = np.array(values, np.uint8).reshape(shape)
                cam.send(frame)
                self.assertLessEqual(np.abs(read()[-1] - [200, 100, 50]).max(), 1)
                self.assertRaisesRegex(ValueError, "contiguous", cam.send, frame[::-1])
                self.assertRaisesRegex(ValueError, "bytes", cam.send, frame[1:])

    def test_views_arrive_exactly(self):
        views = {
            "crop without alpha": noise(99, 99, 4)[5 : 5 + HEIGHT, 7 : 7 + WIDTH, :3],
            "reversed": noise(HEIGHT, WIDTH, 3)[::-1, ::-1, ::-1],
            "stepped": noise(2 * HEIGHT, 3 * WIDTH, 3)[::2, ::3],
            "transposed": noise(3, WIDTH, HEIGHT).T,
            "broadcast": np.broadcast_to(noise(WIDTH, 1), (HEIGHT, WIDTH, 3)),
            "memoryview": noise(HEIGHT, WIDTH, 3).data,
        }
        with camera() as cam:
            for name, view in views.items():
                with self.subTest(name):
                    cam.send(view)
                    self.assert_shows(np.asarray(view))
            self.assertEqual(cam.frames_sent, len(views))

    def test_the_last_frame_is_repeated_whatever_becomes_of_its_array(self):
        frame = noise(HEIGHT, WIDTH, 3)
        sent = frame.copy()
        with camera() as cam:
            cam.send(frame)
            frame[:] = 0
            self.assertTrue((read(10)[2:] == sent).all())

    def test_a_view_is_not_copied_and_other_threads_run_meanwhile(self):
        view = noise(3, 1920, 1080).T
        has_run, may_run = threading.Event(), threading.Event()
        threading.Thread(target=lambda: may_run.wait() and has_run.set()).start()
        self.addCleanup(may_run.set)
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        with Camera(1920, 1080, device=NAME, backend=BACKEND) as cam:
            tracemalloc.start()
            cam.send(view)
            self.assertLess(tracemalloc.get_traced_memory()[1], 100_000)
            tracemalloc.stop()
            # From here, the other thread gets the GIL only if `send` gives it up.
            sys.setswitchinterval(10 * PATIENCE)
            may_run.set()
            deadline = time.monotonic() + PATIENCE
            while not has_run.is_set():
                self.assertLess(time.monotonic(), deadline)
                cam.send(view)

    def test_wrong_frames_are_explained_and_change_nothing(self):
        frame = noise(HEIGHT, WIDTH, 3)
        with camera() as cam:
            cam.send(frame)
            for wrong, error, cause in [
                (frame / 255, TypeError, "uint8, not one of float64"),
                (frame.view(np.int8), TypeError, "int8"),
                (frame.tolist(), TypeError, "not list"),
                (None, TypeError, "not NoneType"),
                (frame.swapaxes(0, 1), ValueError, r"\(48, 64, 3\), not \(64, 48, 3\)"),
                (frame[..., 0], ValueError, r"not \(48, 64\)"),
                (frame[:0], ValueError, "shape"),
                (frame.tobytes(), ValueError, "shape"),
            ]:
                self.assertRaisesRegex(error, cause, cam.send, wrong)
            self.assertEqual(cam.frames_sent, 1)
            self.assert_shows(frame)


class Lifetime(unittest.TestCase):
    def test_wrong_arguments_are_explained(self):
        for arguments, options, error, cause in [
            ((-2, 2), {}, ValueError, "width"),
            ((2, 2.0), {}, TypeError, "height"),
            ((641, 480), {"fmt": PixelFormat.YUYV}, ValueError, "odd"),
            ((640, 481), {"fmt": PixelFormat.NV12}, ValueError, "odd"),
            ((2, 2, 0), {}, ValueError, "fps"),
            ((8000, 2), {}, ValueError, "7680x4320"),
            ((2, 2, float("nan")), {}, ValueError, "fps"),
            ((2, 2), {"fmt": "YUV"}, ValueError, "PixelFormat"),
            ((2, 2), {"backend": "other"}, ValueError, BACKEND),
            ((2, 2), {"device": ""}, ValueError, "name"),
        ]:
            self.assertRaisesRegex(error, cause, Camera, *arguments, **options)

    def test_sleeping_never_runs_ahead_of_the_rate(self):
        with camera(fps=29.97) as cam:
            started = time.perf_counter()
            for _ in range(7):
                cam.sleep_until_next_frame()
            self.assertGreaterEqual(time.perf_counter() - started, 0.2)

    def test_it_tells_whether_an_app_reads_and_logs_its_start(self):
        with self.assertLogs("panecam") as logs, camera() as cam:
            wait_until(lambda: cam.is_being_read is False)
            reader = threading.Thread(target=read, args=[45])
            reader.start()
            wait_until(lambda: cam.is_being_read)
            reader.join()
            wait_until(lambda: cam.is_being_read is False)
        self.assertIn("is ready", "".join(logs.output))

    def test_running_a_cell_again_takes_over_the_camera(self):
        cameras = [camera() for _ in range(3)]
        frame = noise(HEIGHT, WIDTH, 3)
        self.assertRaisesRegex(panecam.Error, "taken over", cameras[0].send, frame)
        cameras[0].close()
        cameras[2].send(frame)
        np.testing.assert_array_equal(read()[-1], frame)
        cameras[2].close()
        with self.assertRaises(panecam.Error) as closed:
            cameras[2].send(frame)
        self.assertEqual(closed.exception.kind, "closed")

    def test_another_process_is_busy_until_ctrl_c_ends_it(self):
        script = f"""if True:
            import _thread, signal, sys, threading, panecam
            signal.signal(signal.SIGINT, signal.default_int_handler)
            cam = panecam.Camera(2, 2, 1, device={NAME!r}, backend={BACKEND!r})
            # Windows cannot send Ctrl-C to one process alone.
            on_input = lambda: sys.stdin.buffer.raw.read(1) and _thread.interrupt_main()
            threading.Thread(target=on_input, daemon=True).start()
            print(flush=True)
            while True:
                cam.sleep_until_next_frame()"""
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        with subprocess.Popen([sys.executable, "-c", script], **pipes) as other:
            try:
                other.stdout.readline()
                with self.assertRaisesRegex(panecam.Error, "device=") as busy:
                    camera()
                self.assertEqual(busy.exception.kind, "busy")
                if not IS_WINDOWS:
                    other.send_signal(signal.SIGINT)
                key = b"c" if IS_WINDOWS else b""
                _, errors = other.communicate(key, timeout=PATIENCE)
            finally:
                other.kill()
        self.assertTrue(errors.strip().endswith(b"KeyboardInterrupt"), errors)
        camera().close()


class ProgramsForPyvirtualcam(unittest.TestCase):
    def assert_opens(self, name, **options):
        frame = noise(HEIGHT, WIDTH, 3)
        with Camera(width=WIDTH, height=HEIGHT, fps=20, **options) as cam:
            cam.send(frame)
            np.testing.assert_array_equal(read(name=name)[-1], frame)
        return cam

    def test_its_backends_give_a_camera_and_backend_is_never_empty(self):
        for given, told in [
            ("obs", "obs"),
            ("unitycapture", "unitycapture"),
            ("", BACKEND),
            (None, BACKEND),
        ]:
            with self.subTest(given):
                cam = self.assert_opens(NAME, device=NAME, backend=given)
                self.assertEqual(cam.backend, told)

    def test_its_devices_stand_for_the_usual_camera_and_the_log_says_so(self):
        with installed("panecam"):
            for device, backend in [
                ("OBS Virtual Camera", None),
                ("Unity Video Capture", "unitycapture"),
            ]:
                with self.subTest(device), self.assertLogs("panecam") as logs:
                    # It is the same device, and so is taken over.
                    older = Camera(WIDTH, HEIGHT)
                    cam = self.assert_opens("panecam", device=device, backend=backend)
                    self.assertEqual(cam.device, device)
                    self.assertIn("this camera as 'panecam'", "".join(logs.output))
                    self.assertRaises(panecam.Error, older.sleep_until_next_frame)

    def test_a_camera_that_does_have_such_a_name_keeps_it(self):
        name = "OBS Virtual Camera"
        # On Linux the default needs a device, so `without_pipewire.py` tests it.
        backend = "obs" if IS_WINDOWS else "pipewire"
        with installed(name):
            self.assert_opens(name, device=name, backend=backend)

    def test_an_odd_size_loses_only_its_last_column_or_row(self):
        for columns, rows in [(1, 0), (0, 1), (1, 1)]:
            width, height = WIDTH + columns, HEIGHT + rows
            frame = noise(height, width, 3)
            with Camera(width, height, device=NAME) as cam:
                self.assertEqual((cam.width, cam.height), (width, height))
                cam.send(frame)
                np.testing.assert_array_equal(read()[-1], frame[:HEIGHT, :WIDTH])

    def test_a_single_row_fills_the_picture(self):
        with Camera(WIDTH, 1, device=NAME) as cam:
            cam.send(np.full((1, WIDTH, 3), (200, 100, 50), np.uint8))
            shown = read(height=2)[-1]
        np.testing.assert_array_equal(shown, np.full((2, WIDTH, 3), (200, 100, 50)))

    def test_any_positive_rate_is_taken_and_a_slow_one_is_kept(self):
        # OpenCV reports this for some network streams.
        with camera(fps=90000) as cam:
            self.assertEqual(cam.fps, 90000)
        with camera(fps=0.8) as cam:
            started = time.perf_counter()
            cam.sleep_until_next_frame()
            cam.sleep_until_next_frame()
            # The first sleep may be short by one of the camera's frames, at 1.6 fps.
            self.assertGreaterEqual(time.perf_counter() - started, 3 / 1.6)

    def test_a_camera_that_does_not_open_raises_a_runtime_error(self):
        other_system = "v4l2loopback" if IS_WINDOWS else "dshow"
        for arguments, options in [
            # What OpenCV reports without a webcam.
            ((0, 0, 30), {}),
            ((2, 2, 0), {}),
            # OpenCV's sizes are floats.
            ((640.0, 480.0, 30), {}),
            ((2, 2, None), {}),
            ((8000, 2), {}),
            ((3, 2), {"fmt": PixelFormat.I420}),
            ((2, 2), {"fmt": "YUV"}),
            ((2, 2), {"device": 0}),
            ((2, 2), {"backend": "other"}),
            ((2, 2), {"backend": other_system}),
            ((2, 2), {"device": ""}),
            ((2, 2), {"device": "/dev/null"}),
        ]:
            self.assertRaises(RuntimeError, Camera, *arguments, **options)

    def test_the_camera_module_has_what_they_import(self):
        self.assertIs(panecam.camera.PixelFormat, PixelFormat)
        self.assertIs(panecam.camera.Camera, Camera)
        self.assertLess({BACKEND, "obs", "unitycapture"}, set(panecam.camera.BACKENDS))


@unittest.skipIf(IS_WINDOWS, "it is about the Linux wheel")
class Manylinux(unittest.TestCase):
    def test_it_has_the_tag_and_no_link_to_pipewire(self):
        about = importlib.metadata.distribution("panecam").read_text("WHEEL")
        self.assertRegex(about, "Tag: cp311-abi3-manylinux_2_")
        command = ["readelf", "--dynamic", "--dyn-syms", panecam._native.__file__]
        links = subprocess.check_output(command, text=True)
        self.assertIn("libc.so.6", links)
        self.assertNotRegex(links, r"pipewire|\bpw_")

    def test_it_works_on_a_machine_without_pipewire(self):
        folder = Path(__file__).resolve().parent
        rig = folder.parents[2] / "rigs/v4l2"
        subprocess.run([rig, "setup"], check=True)
        tests = [sys.executable, "-B", folder / "without_pipewire.py"]
        subprocess.run([rig, "run", "0.15.0", *tests], cwd=folder, check=True)


class Package(unittest.TestCase):
    def test_pyvirtualcams_properties_are_there(self):
        with camera(fps=20, fmt=PixelFormat.BGR) as cam:
            names = "width height fps fmt native_fmt device backend frames_sent"
            self.assertEqual(
                [getattr(cam, name) for name in names.split()],
                [WIDTH, HEIGHT, 20, PixelFormat.BGR, None, NAME, BACKEND, 0],
            )

    def test_print_fps_prints_the_current_rate(self):
        printed = io.StringIO()
        with camera(print_fps=True) as cam, contextlib.redirect_stdout(printed):
            self.assertEqual(cam.current_fps, 30)
            frame = noise(HEIGHT, WIDTH, 3)
            wait_until(lambda: cam.send(frame) or printed.getvalue())
        self.assertEqual(printed.getvalue(), f"{cam.current_fps:.1f} fps\n")

    def test_the_backends_of_the_other_system_are_known_but_refused(self):
        for backend in ["v4l2loopback", "pipewire"] if IS_WINDOWS else ["dshow", "mf"]:
            with self.assertRaisesRegex(ValueError, "does not exist here"):
                Camera(WIDTH, HEIGHT, device=NAME, backend=backend)

    def test_a_missing_camera_system_is_unavailable(self):
        # Wine has no Media Foundation cameras.
        backend = "mf" if IS_WINDOWS else "pipewire"
        with (
            mock.patch.dict(os.environ, PIPEWIRE_REMOTE="missing"),
            self.assertRaises(RuntimeError) as missing,
        ):
            Camera(WIDTH, HEIGHT, device=NAME, backend=backend)
        self.assertIsInstance(missing.exception, panecam.Error)
        self.assertEqual(missing.exception.kind, "unavailable")

    def test_errors_and_formats_cross_processes_under_their_public_names(self):
        pickled = pickle.dumps((panecam.Error("taken", "busy"), PixelFormat.BGR))
        self.assertNotIn(b"panecam._", pickled)
        error, fmt = pickle.loads(pickled)
        self.assertEqual((str(error), error.kind), ("taken", "busy"))
        self.assertIs(fmt, PixelFormat.BGR)

    def test_a_windows_build_from_source_says_how_to_get_the_camera(self):
        with (
            mock.patch("sys.platform", "win32"),
            mock.patch("panecam._setup._WINDOWS_CAMERA", Path("missing.dll")),
            mock.patch("panecam._native.set_up") as set_up,
            self.assertRaisesRegex(panecam.Error, "Windows wheel") as missing,
        ):
            panecam.install()
        self.assertEqual((missing.exception.kind, set_up.called), ("not_found", False))


if __name__ == "__main__":
    unittest.main()
