"""The library's errors that have no counterpart in Python or NumPy."""


class DeviceError(RuntimeError):
    """There is no device, or it cannot run this precision or these parameters."""

    __module__ = "clgemm"


class OpenClError(RuntimeError):
    """An OpenCL function failed, and returned `status`."""

    __module__ = "clgemm"

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status
