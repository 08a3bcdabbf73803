"""Threads, signals, fork, exit and leaks. Most tests run a process of their own."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import assert_close, assert_equal, run_script, whole_numbers

import clgemm

COUNT = """
import ctypes
spy_count = ctypes.CDLL(None).spy_count
spy_count.restype = ctypes.c_long
def count(name): return spy_count(name.encode())
a = np.eye(8, dtype="float32")
"""

HELD_QUEUE = """
import signal, sys, threading, pyopencl as cl, pyopencl.array
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
a = cl.array.to_device(queue, np.eye(8, dtype="float32"))
clgemm.cholesky(a)
gate = cl.UserEvent(queue.context)
a.add_event(gate)
def once_waiting(thread, action):
    def watch():
        while sys._current_frames()[thread.ident].f_code.co_name != "download":
            pass
        action()
    threading.Thread(target=watch).start()
"""


def test_threads_share_the_default_queue():
    def work(seed):
        a = whole_numbers((20 + seed, 20 + seed), seed=seed)
        regular = a + 100 * np.eye(len(a), dtype="float32")
        for _ in range(20):
            assert_equal(clgemm.matmul(a, a), a @ a)
            assert_close(clgemm.solve(regular, a), np.linalg.solve(regular, a))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))


def test_the_gil_is_released_for_compiles_copies_and_waits(spy):
    run_script(
        COUNT
        + """
clgemm.matmul(a, a), clgemm.solve(a, a), clgemm.cholesky(a), clgemm.qr(a)
for name in "clBuildProgram clEnqueueWriteBuffer clEnqueueReadBuffer clFlush".split():
    assert count(name) > 0 and count(name + " with the GIL") == 0, name
assert count("clReleaseMemObject with the GIL") > 0, "the spy cannot see the GIL"
""",
        **spy,
    )


def test_ctrl_c_interrupts_a_wait(cl):
    printed = run_script(
        HELD_QUEUE
        + """
signal.signal(signal.SIGINT, signal.default_int_handler)
once_waiting(threading.main_thread(), lambda: signal.raise_signal(signal.SIGINT))
try:
    clgemm.cholesky(a)
except KeyboardInterrupt:
    gate.set_status(cl.command_execution_status.COMPLETE)
    print(clgemm.cholesky(a).get().sum())
"""
    )
    assert printed == "8.0\n"


def test_ctrl_c_interrupts_a_loop_of_numpy_calls():
    printed = run_script("""
        import os, signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        a = np.eye(200, dtype="float32")
        clgemm.matmul(a, a)
        try:
            threading.Thread(target=os.kill, args=(os.getpid(), signal.SIGINT)).start()
            while True:
                clgemm.matmul(a, a)
        except KeyboardInterrupt:
            print(clgemm.matmul(a, a).sum())
        """)
    assert printed == "200.0\n"


@pytest.mark.parametrize("calls_before_exit", [0, 5], ids=["compiling", "running"])
def test_exit_while_daemon_threads_are_calling(calls_before_exit):
    printed = run_script(f"""
        import threading
        a = np.eye(100, dtype="float32")
        begun = threading.Semaphore(0)
        def work():
            while True:
                begun.release()
                clgemm.matmul(a, a)
        for _ in range(3):
            threading.Thread(target=work, daemon=True).start()
        for _ in range(3 + {calls_before_exit}):
            begun.acquire()
        print("done")
        """)
    assert printed == "done\n"


def test_exit_does_not_wait_for_a_daemon_threads_device(cl):
    printed = run_script(
        HELD_QUEUE
        + """
worker = threading.Thread(target=clgemm.cholesky, args=(a,), daemon=True)
worker.start()
once_waiting(worker, lambda: print("done"))
"""
    )
    assert printed == "done\n"


def test_a_call_from_an_exit_handler():
    printed = run_script("""
        import atexit
        a = np.eye(8, dtype="float32")
        kept = clgemm.Quantized(np.zeros((8, 34), "uint8"), "Q8_0").to_device()
        atexit.register(lambda: print(clgemm.matmul(a, a).sum()))
        """)
    assert printed == "8.0\n"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_fork():
    printed = run_script("""
        import os, sys
        a = np.eye(8, dtype="float32")
        def in_child():
            if os.fork() == 0:
                try:
                    print(clgemm.matmul(a, a).sum(), flush=True)
                except clgemm.DeviceError as error:
                    print(error, flush=True)
                globals().pop("kept", None)
                os._exit(0)
            assert os.wait()[1] == 0
        in_child()
        kept = clgemm.Quantized(np.zeros((8, 34), "uint8"), "Q8_0").to_device()
        in_child()
        print(clgemm.matmul(a, a).sum())
        """)
    early, late, parent = printed.splitlines()
    assert early == parent == "8.0"
    assert late.startswith("matmul: OpenCL cannot run in a process that was forked")


def test_many_calls_leak_no_buffer_or_context(spy):
    run_script(
        COUNT
        + """
def held_after(calls):
    for _ in range(calls):
        clgemm.matmul(a, a, bias=a[0]), clgemm.solve(a, a), clgemm.qr(a)
        try:
            clgemm.cholesky(-a)
        except clgemm.LinAlgError:
            pass
    taken = count("clCreateBuffer") + count("clRetainMemObject")
    return taken - count("clReleaseMemObject"), count("clCreateContext")
assert held_after(3) == held_after(100)
assert count("clCreateBuffer") > 1000
""",
        **spy,
    )


def test_a_device_without_doubles(spy):
    printed = run_script(
        """
        for call in clgemm.matmul, clgemm.solve:
            try:
                call(np.eye(3), np.eye(3))
            except clgemm.DeviceError as error:
                print(error)
        x = np.random.default_rng(0).standard_normal((40, 2)).astype("float32")
        a = np.hstack([x, x])
        result, expected = clgemm.lstsq(a, x[:, 0]), np.linalg.lstsq(a, x[:, 0])
        assert result[2] == 2 and np.allclose(result[0], expected[0], atol=1e-5)
        """,
        SPY_HIDES_DOUBLES="1",
        **spy,
    )
    assert [line.partition(":")[0] for line in printed.splitlines()] == ["matmul", "solve"]
    assert printed.count("has no double precision") == 2


def test_no_such_device(monkeypatch):
    monkeypatch.setenv("CLGEMM_DEVICE", "an abacus")
    with pytest.raises(clgemm.DeviceError, match="an abacus.*matches none of"):
        clgemm.matmul([1.0], [1.0])
