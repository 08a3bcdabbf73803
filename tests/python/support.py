"""Makes operands in many layouts, moves them to pyopencl and back, and runs scripts."""

import os
import subprocess
import sys
import textwrap

import numpy as np
from hypothesis import strategies as st

PLAIN_TYPES = ["float32", "float64", "complex64", "complex128"]


def whole_numbers(shape, dtype="float32", seed=0):
    """Small enough for products to be exact."""
    rng = np.random.default_rng(seed)
    low = 0 if np.dtype(dtype).kind in "bu" else -3
    x = rng.integers(low, 4, shape)
    if np.dtype(dtype).kind == "c":
        x = x + 1j * rng.integers(-3, 4, shape)
    return np.asarray(x).astype(dtype)


def normal(shape, dtype="float32", seed=0):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal(shape)
    if np.dtype(dtype).kind == "c":
        x = x + 1j * rng.standard_normal(shape)
    return np.asarray(x).astype(dtype)


@st.composite
def relaid(draw, x):
    """The same values with the axes in any order, and with gaps, offsets and negative strides."""
    order = draw(st.permutations(range(x.ndim)))
    steps = [draw(st.sampled_from([1, 1, 1, 2, -1])) for _ in order]
    margins = [draw(st.integers(0, 1)) for _ in order]
    sizes = [
        n * abs(step) + margin for n, step, margin in zip(x.shape, steps, margins, strict=True)
    ]
    room = np.full([sizes[axis] for axis in order], 99, x.dtype).transpose(np.argsort(order))
    view = room[(*(slice(margin, None) for margin in margins), ...)]
    view = view[(*(slice(None, None, step) for step in steps), ...)]
    view[...] = x
    return view


def unaligned(x):
    records = np.zeros(x.shape, [("pad", "u1"), ("x", x.dtype)])
    records["x"] = x
    return records["x"]


def big_endian(x):
    return x.astype(x.dtype.newbyteorder(">"))


def mirror(queue, x):
    """A pyopencl array with the strides of x, in a copy of all the memory around it."""
    import pyopencl
    import pyopencl.array

    if x.size == 0:
        return pyopencl.array.empty(queue, x.shape, x.dtype)
    whole = x
    while isinstance(whole.base, np.ndarray):
        whole = whole.base
    flags = pyopencl.mem_flags.COPY_HOST_PTR
    buffer = pyopencl.Buffer(queue.context, flags, hostbuf=whole.ravel("K").view(np.uint8))
    offset = x.ctypes.data - whole.ctypes.data
    return pyopencl.array.Array(
        queue, x.shape, x.dtype, data=buffer, offset=offset, strides=x.strides
    )


def fetch(x):
    """Either kind of array as NumPy's. It relies on the array's events alone, not on its queue."""
    if isinstance(x, np.ndarray | np.generic):
        return x
    import pyopencl

    if x.size == 0:
        return np.empty(x.shape, x.dtype)
    memory = np.empty(x.base_data.size, np.uint8)
    other_queue = pyopencl.CommandQueue(x.context)
    pyopencl.enqueue_copy(other_queue, memory, x.base_data, wait_for=x.events)
    return np.ndarray(x.shape, x.dtype, memory, x.offset, x.strides)


def assert_equal(result, expected):
    np.testing.assert_array_equal(fetch(result), expected, strict=True)


def assert_close(result, expected, ulps=500):
    """Relative to the largest element."""
    result = fetch(result)
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    tolerance = ulps * np.finfo(expected.dtype).eps * np.abs(expected).max(initial=0)
    np.testing.assert_allclose(result, expected, rtol=0, atol=tolerance)


def run_script(script, **environment):
    """Returns what it prints. It must end cleanly."""
    done = subprocess.run(
        [sys.executable, "-c", "import numpy as np, clgemm\n" + textwrap.dedent(script)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stdout + done.stderr
    return done.stdout
