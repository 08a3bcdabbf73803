import os
import subprocess
from pathlib import Path

import hypothesis
import numpy as np
import pytest

import clgemm

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("CLGEMM_TEST_EXAMPLES", "100")),
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")
pytest.register_assert_rewrite("support")


@pytest.fixture(scope="session")
def cl():
    pytest.importorskip("pyopencl.array")
    return pytest.importorskip("pyopencl")


@pytest.fixture(scope="session")
def queue(cl):
    """On the device that CLGEMM_DEVICE names, or else on a GPU if there is one."""
    devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
    wanted = os.environ.get("CLGEMM_DEVICE", "").lower()
    if wanted.isdigit() and len(wanted) <= 2:
        return cl.CommandQueue(cl.Context([devices[int(wanted)]]))
    named = [each for each in devices if wanted in f"{each.name} ({each.platform.name})".lower()]
    return cl.CommandQueue(cl.Context([max(named, key=lambda x: x.type & cl.device_type.GPU)]))


@pytest.fixture(scope="session", params=["numpy", "pyopencl"])
def place(request):
    """Gives a NumPy array as that kind of array, with the same strides."""
    from support import mirror

    if request.param == "numpy":
        return lambda x: x
    queue = request.getfixturevalue("queue")
    return lambda x: mirror(queue, x)


@pytest.fixture(scope="session")
def bfloat16():
    return np.dtype(pytest.importorskip("ml_dtypes").bfloat16)


@pytest.fixture(scope="session")
def spy(tmp_path_factory):
    """The environment for a process whose OpenCL calls pass through spy.cpp."""
    if not hasattr(os, "uname") or os.uname().sysname != "Linux":
        pytest.skip("the spy needs LD_PRELOAD")
    library = tmp_path_factory.mktemp("spy") / "spy.so"
    source = Path(__file__).with_name("spy.cpp")
    try:
        subprocess.run(["c++", "-shared", "-fPIC", source, "-o", library, "-ldl"], check=True)
    except FileNotFoundError:
        pytest.skip("the spy needs a C++ compiler")
    return {"LD_PRELOAD": f"{library} {os.environ.get('LD_PRELOAD', '')}"}


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except clgemm.DeviceError as error:
        if "has no double precision" not in str(error):
            raise
        pytest.skip("the device has no doubles")
