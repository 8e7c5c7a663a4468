import sys
from pathlib import Path

from . import _native
from ._destination import DEFAULT_NAME
from ._errors import Error

_WINDOWS_CAMERA = Path(__file__).with_name("panecam_camera.dll")


def install(name: str = DEFAULT_NAME, *, system: bool = False) -> list[str]:
    """Adds a camera to the system unless it is there, and returns what was changed.

    On Windows it is for this user, or with `system` for all, which needs an
    administrator. On Linux it is a v4l2loopback device, and consent is asked for.
    """
    if sys.platform == "win32" and not _WINDOWS_CAMERA.exists():
        raise Error(
            "this package lacks the camera's DLLs, as one built from source does; "
            "install panecam's Windows wheel in its place, or add the camera with "
            f"panecam {_native.VERSION}'s MSI or zip, and this package can feed it",
            "not_found",
        )
    return _native.set_up(True, name, system)


def uninstall(name: str = DEFAULT_NAME, *, system: bool = False) -> list[str]:
    """Undoes `install`, and returns what was changed."""
    return _native.set_up(False, name, system)
