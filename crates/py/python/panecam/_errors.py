class Error(RuntimeError):
    """A camera could not be opened, fed or installed. The message says what to do.

    `kind` is "busy", "unavailable", "permission_denied", "not_found", "io", "closed"
    or "internal". Later versions may add more.
    """

    def __init__(self, message: str, kind: str = "internal") -> None:
        super().__init__(message)
        self.kind = kind


class ArgumentError(ValueError, TypeError, RuntimeError):
    """No camera can be opened with these arguments.

    It is a RuntimeError too, since programs for pyvirtualcam expect one whenever a
    camera does not open.
    """
