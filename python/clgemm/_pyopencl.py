"""All that clgemm knows of pyopencl. It is never imported here unless the caller has done so."""

from __future__ import annotations

import contextlib
import sys
from collections import deque
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeGuard

from . import _native
from ._dtypes import BYTE, DType
from ._view import Shape

if TYPE_CHECKING:
    from pyopencl import CommandQueue, Event
    from pyopencl.array import Array


def is_array(x: object) -> TypeGuard[Array]:
    kind = getattr(sys.modules.get("pyopencl.array"), "Array", None)
    return kind is not None and isinstance(x, kind)


def buffer_of(routine: str, name: str, array: Array) -> _native.Buffer | None:
    import pyopencl

    if array.size == 0:
        return None
    if not isinstance(array.base_data, pyopencl.MemoryObjectHolder):
        raise TypeError(
            f"{routine}: {name} lies in a {type(array.base_data).__name__}, "
            "but clgemm takes only OpenCL buffers, not shared virtual memory (SVM)"
        )
    return _native.Buffer.from_int_ptr(array.base_data.int_ptr)


def to_device(queue: CommandQueue, data: Any) -> Array:
    """For a NumPy array in C's order."""
    import pyopencl.array

    if not isinstance(queue, pyopencl.CommandQueue):
        raise TypeError(f"queue must be a pyopencl.CommandQueue, not {type(queue).__name__}")
    flags = pyopencl.mem_flags.READ_ONLY | pyopencl.mem_flags.COPY_HOST_PTR
    host = data.view(BYTE)  # as pyopencl cannot send bfloat16
    buffer = pyopencl.Buffer(queue.context, flags, hostbuf=host) if data.size else None
    return pyopencl.array.Array(queue, data.shape, data.dtype, data=buffer)


class Arrays:
    """The pyopencl arrays of one call, which runs on the queue of the first that has one."""

    def __init__(self, routine: str, arrays: Mapping[str, Array]) -> None:
        import pyopencl

        queued = [(name, x, x.queue) for name, x in arrays.items() if x.queue is not None]
        if not queued:
            raise ValueError(
                f"{routine}: the pyopencl array {next(iter(arrays))} has no queue; "
                "pass array.with_queue(queue)"
            )
        leader, first, self.queue = queued[0]
        for name, x in arrays.items():
            if x.context != first.context:
                raise ValueError(f"{routine}: {leader} and {name} are in different OpenCL contexts")

        # A memory pool lends a buffer again at once, which is safe only within one in-order queue.
        out_of_order = pyopencl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
        is_in_order = not self.queue.properties & out_of_order
        self._allocator = first.allocator if is_in_order else None
        self._unordered = [x for x in arrays.values() if not is_in_order or x.queue != self.queue]
        self.events = [event for x in arrays.values() for event in x.events]

    def submit_events(self) -> None:
        """One queue may wait for another's event only once that queue is flushed."""
        for x in self._unordered:
            if x.events and x.queue is not None:
                x.queue.flush()

    def empty(self, shape: Shape, dtype: DType) -> Array:
        import pyopencl.array

        return pyopencl.array.Array(self.queue, shape, dtype, allocator=self._allocator)

    def record(self, address: int, result: Array) -> None:
        """Makes a result depend on the call's event."""
        import pyopencl

        event = pyopencl.Event.from_int_ptr(address, retain=True)
        # `add_event` blocks once the list is long, and so does dropping a transfer's event. The
        # others can go, as the new event follows them.
        followed = {id(each) for each in self.events if type(each) is pyopencl.Event}
        result.events[:] = [*(each for each in result.events if id(each) not in followed), event]
        _hold(event, [x.base_data for x in self._unordered])


_held: deque[tuple[Event, list[Any]]] = deque()


def _hold(event: Event, buffers: list[Any]) -> None:
    """Keeps pools' buffers from being lent again, until a later call finds their event ended."""
    import pyopencl.tools

    if pooled := [each for each in buffers if isinstance(each, pyopencl.tools.PooledBuffer)]:
        _held.append((event, pooled))
    # Other threads may be doing the same. Each call looks at two, so the list cannot pile up.
    with contextlib.suppress(IndexError):
        for _ in range(2):
            oldest = _held.popleft()
            if oldest[0].command_execution_status > pyopencl.command_execution_status.COMPLETE:
                _held.append(oldest)
